"""The files that were taken from the watched folder."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, metadata

watched_files = sa.Table("watched_files", metadata, column("signature", sa.Text, primary_key=True))
