"""What the tables are built from."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


# PostgreSQL's nearest to SQLite's types: 64 bits, and an order that no locale changes.
_TYPES: dict[Any, Any] = {
    sa.Integer: sa.Integer().with_variant(sa.BigInteger(), "postgresql"),
    sa.Text: sa.Text().with_variant(sa.Text(collation="C"), "postgresql"),
}
INTEGER = _TYPES[sa.Integer]


def now() -> datetime:
    """Times are stored in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def column(name: str, kind: Any, nullable: bool = False, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, _TYPES.get(kind, kind), nullable=nullable, **options)


def owner(name: str, table: str, nullable: bool = False, **options: Any) -> sa.Column[int]:
    owner = sa.ForeignKey(f"{table}.pk", ondelete="CASCADE")
    return sa.Column(name, INTEGER, owner, nullable=nullable, **options)


def link(name: str, table: str) -> sa.Column[int]:
    return sa.Column(name, INTEGER, sa.ForeignKey(f"{table}.pk"), index=True)


def computed(name: str, kind: Any, expression: str) -> sa.Column[Any]:
    return sa.Column(name, _TYPES.get(kind, kind), sa.Computed(expression, persisted=False))


@compiles(sa.Computed, "postgresql")
def _stored(computed: sa.Computed, compiler: Any, **options: Any) -> str:
    """PostgreSQL indexes a computed column only if it is stored."""
    return f"GENERATED ALWAYS AS ({compiler.sql_compiler.process(computed.sqltext)}) STORED"


def numbered(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    """A table whose keys rise and are never used twice."""
    key = column("pk", sa.Integer, primary_key=True)
    created = column("created", sa.DateTime, default=now)
    return sa.Table(name, metadata, key, created, *items, sqlite_autoincrement=True)
