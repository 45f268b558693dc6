"""Where documents stand, and what waits."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, link, metadata, owner

# Where each document stands in each taxonomy. Proposals and reviews are only ever appended.
taggings = sa.Table(
    "taggings",
    metadata,
    owner("taxonomy_pk", "taxonomies", primary_key=True),
    owner("document_pk", "documents", primary_key=True, index=True),
    link("proposal_pk", "proposals"),
    link("review_pk", "reviews"),
    link("dispute_pk", "reviews"),  # an import that differs from the review made here
    column("stale", sa.Integer),  # requests for a new proposal since the last one
    column("turn", sa.Integer, server_default="0"),  # while it is stale; the lowest goes first
    sa.Index(
        "ix_taggings_stale", "taxonomy_pk", "turn", "document_pk", sqlite_where=sa.text("stale > 0")
    ),
    sa.Index("ix_taggings_queue", "taxonomy_pk", "review_pk", "document_pk"),
)

sweeps = sa.Table(
    "sweeps",
    metadata,
    owner("taxonomy_pk", "taxonomies", primary_key=True),
    column("started", sa.DateTime),
    column("last_review_pk", sa.Integer),
)
