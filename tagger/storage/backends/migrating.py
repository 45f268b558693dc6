"""Tells whether a database has the newest schema, and has Alembic bring it there."""

import sqlalchemy as sa

from tagger.errors import TaggerError
from tagger.resources import MIGRATIONS


def current(connection: sa.Connection) -> str | None:
    """Reads the revision of the database's schema. None if it has no schema yet."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return found


def is_newest(revision: str | None, database: str) -> bool:
    """Says whether the revision is the newest, and refuses one that a newer release wrote."""
    # A revision's id starts its file name. Checking that spares most runs Alembic's import.
    known = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/*.py"))
    if revision is not None and revision not in known:
        raise TaggerError(f"{database} was written by a newer release. Upgrade Tagger.")
    return revision == known[-1]


def run(command_name: str, connection: sa.Connection) -> None:
    """Runs Alembic's `upgrade` or `stamp` in the open transaction."""
    from alembic import command, config

    settings = config.Config()
    settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    settings.attributes["connection"] = connection
    getattr(command, command_name)(settings, "head")
