"""The history of models, and how they did on held-out reviews."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, metadata, numbered, owner

models = numbered(
    "models",
    owner("taxonomy_pk", "taxonomies"),
    column("version", sa.Integer),
    column("manifest", sa.Text),
    column("method", sa.Text),
    column("encoder", sa.Text),
    column("reviews", sa.Integer),
    column("rival_version", sa.Integer),
    column("verdict", sa.JSON),
    column("effort", sa.JSON, nullable=True),
    column("lean", sa.Integer, server_default="0"),
    column("moved_from", sa.Integer, nullable=True),
    column("f1", sa.JSON, nullable=True),
    sa.UniqueConstraint("taxonomy_pk", "version"),
)

# The last time that a model version rated the judging reviews.
measurements = numbered(
    "measurements",
    owner("taxonomy_pk", "taxonomies"),
    column("version", sa.Integer),
    column("revision", sa.Integer),  # of the taxonomy
    column("selection", sa.Text),
    column("examples", sa.JSON),
    sa.UniqueConstraint("taxonomy_pk", "version"),
)

ratings = sa.Table(
    "ratings",
    metadata,
    owner("measurement_pk", "measurements", primary_key=True),
    owner("document_pk", "documents", primary_key=True, index=True),
    column("rated", sa.JSON),
)
