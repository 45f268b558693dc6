"""What admins promised of automatic acceptance, and what was accepted under each promise."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, metadata, numbered, owner

# Each time that automatic acceptance was switched on. The newest of a taxonomy counts.
promises = numbered(
    "promises",
    owner("taxonomy_pk", "taxonomies"),
    column("author", sa.Text),
    column("precision", sa.Integer),
    column("sample", sa.Integer),
    column("state", sa.Text),
)
# The automatic tags that were given under each promise.
acceptances = sa.Table(
    "acceptances",
    metadata,
    owner("review_pk", "reviews", primary_key=True),
    owner("promise_pk", "promises"),
    column("sampled", sa.Boolean),  # for a blind review
    sa.Index("ix_acceptances_promise", "promise_pk", "sampled"),
)
