"""The helpers that the tables are built from, and the time as it is stored."""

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
    """Returns the present time as it is stored: in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def column(name: str, kind: Any, nullable: bool = False, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, _TYPES.get(kind, kind), nullable=nullable, **options)


def owner(name: str, table: str, nullable: bool = False, **options: Any) -> sa.Column[int]:
    """Declares a foreign key to the row that owns this one, and whose deletion takes it along."""
    owner = sa.ForeignKey(f"{table}.pk", ondelete="CASCADE")
    return sa.Column(name, INTEGER, owner, nullable=nullable, **options)


def link(name: str, table: str) -> sa.Column[int]:
    """Declares an optional, indexed foreign key to a row that does not own this one."""
    return sa.Column(name, INTEGER, sa.ForeignKey(f"{table}.pk"), index=True)


def computed(name: str, kind: Any, expression: str) -> sa.Column[Any]:
    return sa.Column(name, _TYPES.get(kind, kind), sa.Computed(expression, persisted=False))


@compiles(sa.Computed, "postgresql")
def _stored(computed: sa.Computed, compiler: Any, **options: Any) -> str:
    """Spells a computed column as a stored one, since PostgreSQL indexes no other kind."""
    return f"GENERATED ALWAYS AS ({compiler.sql_compiler.process(computed.sqltext)}) STORED"


def numbered(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    """Declares a table with a time of creation, and keys that rise and are never used twice."""
    key = column("pk", sa.Integer, primary_key=True)
    created = column("created", sa.DateTime, default=now)
    return sa.Table(name, metadata, key, created, *items, sqlite_autoincrement=True)
