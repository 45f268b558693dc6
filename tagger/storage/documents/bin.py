"""Moves documents to the bin, and tells which are there."""

from collections.abc import Collection, Set

import sqlalchemy as sa

from tagger.domain.documents import KEPT, ReadState
from tagger.storage.documents.documents import COLUMNS, Document, from_row
from tagger.storage.schema.documents import documents
from tagger.storage.sql.key_lists import among


def in_states(
    connection: sa.Connection, keys: Collection[int], states: Collection[ReadState]
) -> list[Document]:
    """Loads those of the documents that are in one of the states."""
    query = sa.select(*COLUMNS).where(among(documents.c.pk, keys))
    return [from_row(row) for row in connection.execute(query) if row.state in states]


def put(connection: sa.Connection, keys: Collection[int]) -> list[int]:
    """Moves documents to the bin, and returns the keys of those that were not there yet."""
    moved = [document.pk for document in in_states(connection, keys, KEPT)]
    connection.execute(
        documents.update().where(documents.c.pk.in_(moved)).values(state=ReadState.BINNED)
    )
    return moved


def any_gone(connection: sa.Connection, ids: Set[str]) -> bool:
    """Says whether one of the documents is in the bin, or erased."""
    states = connection.scalars(sa.select(documents.c.state).where(among(documents.c.id, ids)))
    return sum(state in KEPT for state in states) < len(ids)
