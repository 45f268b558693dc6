"""The history of models."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, numbered, owner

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
    sa.UniqueConstraint("taxonomy_pk", "version"),
)
