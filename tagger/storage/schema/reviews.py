"""The tables of what was proposed, and of what was decided."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, link, metadata, numbered, owner

proposals = numbered(
    "proposals",
    owner("document_pk", "documents", index=True),
    owner("taxonomy_pk", "taxonomies"),
    column("model_version", sa.Integer),
    column("suggestions", sa.JSON),
    column("evidence", sa.JSON, server_default="[]"),
)

reviews = numbered(
    "reviews",
    owner("document_pk", "documents", index=True),
    owner("taxonomy_pk", "taxonomies"),
    column("author", sa.Text),
    column("imported", sa.Boolean),
    column("revision", sa.Integer),
    link("proposal_pk", "proposals"),
    column("automatic", sa.Boolean, server_default=sa.false()),  # nobody read the document
    column("note", sa.Text, server_default=""),
    column("annotation", sa.Text, nullable=True),  # in Label Studio, that it was pulled from
    column("annotation_digest", sa.Text, nullable=True),  # of what that said
)

decisions = sa.Table(
    "decisions",
    metadata,
    owner("review_pk", "reviews", primary_key=True),
    column("concept", sa.Text, primary_key=True),
    column("source", sa.Text),
    column("confidence", sa.Float, nullable=True),
)
