"""Stores small values by key, such as the schedule, the worker's report and the OCR languages."""

from typing import Any

import sqlalchemy as sa

from tagger.storage.schema.options import options


def get(connection: sa.Connection, key: str) -> Any:
    return connection.scalar(sa.select(options.c.value).where(options.c.key == key))


def put(connection: sa.Connection, key: str, value: Any) -> None:
    """Stores a value under the key. None removes the key."""
    connection.execute(options.delete().where(options.c.key == key))
    if value is not None:
        connection.execute(options.insert().values(key=key, value=value))
