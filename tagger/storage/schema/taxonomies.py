"""Taxonomies and their concepts."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, metadata, numbered, owner

taxonomies = numbered(
    "taxonomies",
    column("name", sa.Text, unique=True),
    column("revision", sa.Integer, default=1),
    column("live_version", sa.Integer, default=0),  # 0 is the starter model
)

concepts = sa.Table(
    "concepts",
    metadata,
    owner("taxonomy_pk", "taxonomies", primary_key=True),
    column("id", sa.Text, primary_key=True),
    column("position", sa.Integer),
    column("label", sa.Text),
    column("parents", sa.JSON),
    column("labels", sa.JSON),
    column("synonyms", sa.JSON),
    column("notes", sa.JSON),
    column("notation", sa.Text),
    column("retired", sa.Boolean),
    column("since", sa.Integer),
    column("muted", sa.Text, server_default=""),
    column("merged_into", sa.Text, server_default=""),
)
