"""Copies every row from one kind of database to the other."""

from typing import Any

import sqlalchemy as sa

from tagger.storage.documents import word_sets
from tagger.storage.schema.base import metadata
from tagger.storage.schema.documents import documents
from tagger.storage.schema.search import title_keys
from tagger.storage.sql.dialects import is_sqlite

ROWS_AT_ONCE = 200  # some are books
_COUNTERS = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


def copy_rows(source: sa.Connection, target: sa.Connection) -> None:
    """Copies every row into an empty target of the same schema, and makes its search index anew."""
    for table in metadata.sorted_tables:
        if table is title_keys:
            continue
        query = sa.select(*(each for each in table.c if not each.computed))
        query = query.order_by(*table.primary_key).execution_options(yield_per=ROWS_AT_ONCE)
        for rows in source.execute(query).mappings().partitions():
            target.execute(table.insert(), [{k: _held(v) for k, v in r.items()} for r in rows])
        if table.kwargs.get("sqlite_autoincrement"):
            _continue_from(target, table, _last_key(source, table))
    word_sets.refresh(target, target.scalars(sa.select(documents.c.pk)).all())


def _held(value: Any) -> Any:
    return value.replace("\0", "") if isinstance(value, str) else value  # PostgreSQL has no NUL


def _sequence(table: sa.Table) -> sa.ColumnElement[Any]:
    return sa.func.pg_get_serial_sequence(table.name, "pk")


def _last_key(connection: sa.Connection, table: sa.Table) -> int:
    """Finds the last key that a table gave out, even to a deleted row: no key is used twice."""
    if is_sqlite(connection):
        query = sa.select(_COUNTERS.c.seq).where(_COUNTERS.c.name == table.name)
    else:
        query = sa.select(sa.func.pg_sequence_last_value(_sequence(table)))
    return int(connection.scalar(query) or 0)


def _continue_from(connection: sa.Connection, table: sa.Table, key: int) -> None:
    if is_sqlite(connection):
        connection.execute(_COUNTERS.delete().where(_COUNTERS.c.name == table.name))
        connection.execute(_COUNTERS.insert().values(name=table.name, seq=key))
    elif key:
        connection.execute(sa.select(sa.func.setval(_sequence(table), key)))
