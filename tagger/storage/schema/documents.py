"""The tables of documents, with their batches, texts, sources, corrections and sketches."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, link, metadata, numbered, owner

# One upload, or one `tagger add`.
batches = numbered(
    "batches",
    column("name", sa.Text),
    column("added_by", sa.Text),
    column("token", sa.Text, nullable=True, index=True),  # joins the requests of an upload
)

documents = numbered(
    "documents",
    column("id", sa.Text, unique=True),
    column("name", sa.Text),
    column("added_by", sa.Text),
    column("original", sa.Text, nullable=True),  # the file's SHA-256; none for a record
    column("state", sa.Text, index=True),
    column("remark", sa.Text, default=""),  # why it failed, or a warning
    column("title", sa.Text, default=""),
    column("language", sa.Text, default=""),
    column("pages", sa.Integer, default=0),
    column("side", sa.Text, nullable=True),  # of the held-out split; fixed when it is read
    link("batch_pk", "batches"),
    column("edition", sa.Integer, server_default="0"),  # how often its text was corrected
    column("held", sa.Boolean, server_default=sa.false()),  # it failed for want of an OCR language
    # Of a scan that is too long to be read among the other files. They are 0 once it is read.
    column("ocr_pages", sa.Integer, server_default="0"),
    column("ocr_done", sa.Integer, server_default="0"),
    sa.Index("ix_documents_language", "language"),
)

# Apart from the documents, so that listing and counting those never pages through text.
texts = sa.Table(
    "texts",
    metadata,
    owner("document_pk", "documents", primary_key=True),
    column("body", sa.Text),
)

# What its catalogue said of a record, so that an export can give that back.
sources = sa.Table(
    "sources",
    metadata,
    owner("document_pk", "documents", primary_key=True),
    column("kind", sa.Text, primary_key=True),
    column("packed", sa.LargeBinary),  # JSON, compressed with zlib
)

# What a document said before each correction. A part that was left alone is null.
corrections = numbered(
    "corrections",
    owner("document_pk", "documents", index=True),
    column("author", sa.Text),
    column("title", sa.Text, nullable=True),
    column("body", sa.Text, nullable=True),
)

# Derived from the texts. A revision that empties both has them made again.
sketches = sa.Table(
    "sketches",
    metadata,
    owner("document_pk", "documents", primary_key=True),
    column("hashes", sa.LargeBinary),  # 32 bits each, little-endian
)

sketch_keys = sa.Table(
    "sketch_keys",
    metadata,
    column("hash", sa.Integer, primary_key=True),
    owner("document_pk", "documents", primary_key=True, index=True),
    sqlite_with_rowid=False,
)
