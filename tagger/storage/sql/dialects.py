"""What SQLite and PostgreSQL both do, but spell differently."""

from importlib import import_module
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import GenericFunction


def is_sqlite(connection: sa.Connection) -> bool:
    return connection.dialect.name == "sqlite"


def upsert(connection: sa.Connection, table: sa.Table) -> Any:
    """Builds an insert that has the `on_conflict` methods."""
    return import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)


def _function(in_sqlite: str, in_postgresql: str) -> type[GenericFunction[Any]]:
    traits = {"name": in_sqlite, "type": sa.JSON(), "inherit_cache": True, "_register": False}
    function = type(in_postgresql, (GenericFunction,), traits)

    @compiles(function, "postgresql")
    def spell(call: GenericFunction[Any], compiler: Any, **options: Any) -> str:
        return f"{in_postgresql}({compiler.process(call.clauses, **options)})"

    return function


# Of no rows, PostgreSQL's aggregates are null.
json_array_of = _function("json_group_array", "json_agg")
json_object_of = _function("json_group_object", "json_object_agg")
json_items = _function("json_each", "json_array_elements")
json_scalars = _function("json_each", "json_array_elements_text")
