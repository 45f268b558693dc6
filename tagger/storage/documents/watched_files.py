"""The files that were taken from the watched folder."""

import sqlalchemy as sa

from tagger.storage.schema.watched import watched_files


def signatures(connection: sa.Connection) -> set[str]:
    return set(connection.scalars(sa.select(watched_files.c.signature)))


def add(connection: sa.Connection, signature: str) -> None:
    connection.execute(watched_files.insert().values(signature=signature))
