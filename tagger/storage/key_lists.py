"""Passes long lists of keys to and from SQLite as JSON, which is far quicker than row by row."""

import json
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

Keys = Iterable[int | str] | sa.BindParameter[Any]
GIVEN_KEYS = sa.bindparam("keys", type_=sa.JSON)  # for a statement that is built once; a list


def listed(keys: Keys) -> sa.ColumnElement[Any]:
    """The column of a table that holds the keys."""
    given = keys if isinstance(keys, sa.BindParameter) else json.dumps(list(keys))
    return sa.func.json_each(given).table_valued("value").c.value


def among(column: sa.ColumnElement[Any], keys: Keys) -> sa.ColumnElement[bool]:
    return column.in_(sa.select(listed(keys)))


def fetch_keys(connection: sa.Connection, query: sa.Select[Any]) -> list[int]:
    """The query's one column, in the query's order."""
    (column,) = query.subquery().c
    keys: list[int] = json.loads(
        connection.scalars(sa.select(sa.func.json_group_array(column))).one()
    )
    return keys
