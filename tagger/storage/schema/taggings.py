"""The tables of where each document stands in a taxonomy, with claims and sweeps."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, computed, link, metadata, owner

_QUEUED = "(review_pk IS NULL AND (automatic_pk IS NULL OR sampled)) OR dispute_pk IS NOT NULL"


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
    link("automatic_pk", "reviews"),  # tags that nobody read; a review overrules them
    column("sampled", sa.Boolean, server_default=sa.false()),  # they are checked by a blind review
    computed("queued", sa.Boolean, _QUEUED),
    column("certainty", sa.Float, nullable=True),  # of the proposal; it orders the queue
    sa.Index("ix_taggings_certainty", "taxonomy_pk", "queued", "certainty", "document_pk"),
    sa.Index(
        "ix_taggings_sampled",
        "taxonomy_pk",
        "queued",
        "sampled",
        "document_pk",
        sqlite_where=sa.text("sampled = 1"),
    ),
    sa.Index("ix_taggings_queued", "taxonomy_pk", "queued", "document_pk"),
    sa.Index(
        "ix_taggings_stale", "taxonomy_pk", "turn", "document_pk", sqlite_where=sa.text("stale > 0")
    ),
    sa.Index("ix_taggings_queue", "taxonomy_pk", "review_pk", "document_pk"),
)

# Derived: the tags that each document stands under. See tagger.storage.tagging.tag_index.
filings = sa.Table(
    "filings",
    metadata,
    owner("document_pk", "documents", primary_key=True),
    owner("taxonomy_pk", "taxonomies", primary_key=True),
    column("concept", sa.Text, primary_key=True),
    sa.Index("ix_filings_concept", "taxonomy_pk", "concept"),
    sqlite_with_rowid=False,
)

claims = sa.Table(
    "claims",
    metadata,
    owner("document_pk", "documents", primary_key=True),
    owner("taxonomy_pk", "taxonomies", primary_key=True),
    column("desk", sa.Text, unique=True),  # a random token of the browser tab
    column("holder", sa.Text),
    column("expires", sa.DateTime),
)

sweeps = sa.Table(
    "sweeps",
    metadata,
    owner("taxonomy_pk", "taxonomies", primary_key=True),
    column("started", sa.DateTime),
    column("last_review_pk", sa.Integer),
)
