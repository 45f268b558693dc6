"""The record of long jobs: what was asked for, how far it is, and how it ended."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, numbered, owner

jobs = numbered(
    "jobs",
    owner("taxonomy_pk", "taxonomies", nullable=True),  # none if it is about the whole home
    column("kind", sa.Text),
    column("request", sa.JSON),
    column("requested_by", sa.Text),
    column("last_review_pk", sa.Integer),
    column("state", sa.Text, index=True),
    column("stage", sa.Text, default=""),
    column("fraction", sa.Float, default=0),
    column("error", sa.Text, default=""),
    column("model_version", sa.Integer, nullable=True),
    column("started", sa.DateTime, nullable=True),
    column("ended", sa.DateTime, nullable=True),
    column("device", sa.Text, server_default=""),
    column("seconds_left", sa.Float, nullable=True),
    column("curve", sa.JSON, nullable=True),
    column("requester_kind", sa.Text, server_default="account"),
    column("fine_tuning", sa.Boolean, server_default=sa.false()),  # in its present stage
    column("bookmark", sa.JSON, nullable=True),  # where it goes on after an interruption
)
