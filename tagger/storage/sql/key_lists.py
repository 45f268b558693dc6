"""Passes long lists of keys as JSON, which is far quicker than row by row."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from tagger.storage.sql.dialects import is_sqlite, json_array_of, json_scalars


class _KeyList(sa.TypeDecorator[list[Any]]):
    impl, cache_ok = sa.JSON, True

    def process_bind_param(self, keys: Any, dialect: sa.Dialect) -> Any:
        # No stored key has a NUL, and PostgreSQL would refuse to look for one.
        return [key for key in keys if not (isinstance(key, str) and "\0" in key)]


Keys = Iterable[int | str] | sa.BindParameter[Any]
GIVEN_KEYS = sa.bindparam("keys", type_=_KeyList)  # for a statement that is built once; a list


def key_table(keys: Keys) -> sa.TableValuedAlias:
    """Turns a list of keys into a table, whose one column is `value`."""
    given = keys if isinstance(keys, sa.BindParameter) else sa.literal(list(keys), _KeyList)
    return json_scalars(given).table_valued("value")


def numbers(table: sa.TableValuedAlias) -> sa.ColumnElement[int]:
    """Reads the column of a `key_table` as integers."""
    return sa.cast(table.c.value, sa.BigInteger)


def among(column: sa.ColumnElement[Any], keys: Keys) -> sa.ColumnElement[bool]:
    """Builds the condition that the column's value is one of the keys, however many they are."""
    table = key_table(keys)
    is_text = isinstance(column.type, sa.String)
    return column.in_(sa.select(table.c.value if is_text else numbers(table)))


def fetch_keys(connection: sa.Connection, query: sa.Select[Any]) -> list[int]:
    """Fetches the query's one column as a list, in the query's order."""
    if not is_sqlite(connection):
        return list(connection.scalars(query).all())
    (column,) = query.subquery().c
    keys: list[int] = connection.scalars(sa.select(json_array_of(column))).one()
    return keys
