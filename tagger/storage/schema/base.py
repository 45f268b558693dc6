"""What the tables are built from."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def now() -> datetime:
    """Times are stored in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def column(name: str, kind: Any, nullable: bool = False, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=nullable, **options)


def owner(name: str, table: str, **options: Any) -> sa.Column[int]:
    owner = sa.ForeignKey(f"{table}.pk", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, owner, nullable=False, **options)


def link(name: str, table: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.pk"), index=True)


def numbered(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    """A table whose keys rise and are never used twice."""
    key = column("pk", sa.Integer, primary_key=True)
    created = column("created", sa.DateTime, default=now)
    return sa.Table(name, metadata, key, created, *items, sqlite_autoincrement=True)
