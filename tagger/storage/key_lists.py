"""Passes long lists of keys to and from SQLite as JSON, which is far quicker than row by row."""

import json
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa


def among(column: sa.ColumnElement[Any], keys: Iterable[int | str]) -> sa.ColumnElement[bool]:
    listed = sa.func.json_each(json.dumps(list(keys))).table_valued("value")
    return column.in_(sa.select(listed.c.value))


def fetch_keys(connection: sa.Connection, query: sa.Select[Any]) -> list[int]:
    """The query's one column, in the query's order."""
    (column,) = query.subquery().c
    keys: list[int] = json.loads(
        connection.scalars(sa.select(sa.func.json_group_array(column))).one()
    )
    return keys
