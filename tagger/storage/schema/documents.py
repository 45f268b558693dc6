"""Documents and their text."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, metadata, numbered, owner

documents = numbered(
    "documents",
    column("id", sa.Text, unique=True),
    column("name", sa.Text),
    column("added_by", sa.Text),
    column("original", sa.Text, nullable=True),  # the file's SHA-256; none for a record
    column("state", sa.Text, index=True),
    column("problem", sa.Text, default=""),  # why it failed, or a warning
    column("title", sa.Text, default=""),
    column("language", sa.Text, default=""),
    column("pages", sa.Integer, default=0),
    column("side", sa.Text, nullable=True),  # of the held-out split; fixed when it is read
)

# Apart from the documents, so that listing and counting those never pages through text.
texts = sa.Table(
    "texts",
    metadata,
    owner("document_pk", "documents", primary_key=True),
    column("body", sa.Text),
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
