"""The table of small values, by key."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, metadata

options = sa.Table(
    "options", metadata, column("key", sa.Text, primary_key=True), column("value", sa.JSON)
)
