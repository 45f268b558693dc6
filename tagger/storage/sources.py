"""What a document's catalogue said of it."""

from collections.abc import Collection

import sqlalchemy as sa

from tagger.domain.subjects import Source, SourceKind
from tagger.storage.key_lists import among
from tagger.storage.schema.documents import sources


def add(connection: sa.Connection, pk: int, source: Source) -> None:
    connection.execute(sources.insert(), {"document_pk": pk, **source._asdict()})


def refresh(connection: sa.Connection, pk: int, source: Source) -> None:
    if of_documents(connection, [pk], source.kind).get(pk) != source:
        own = (sources.c.document_pk == pk) & (sources.c.kind == source.kind)
        connection.execute(sources.delete().where(own))
        add(connection, pk, source)


def of_documents(
    connection: sa.Connection, pks: Collection[int], kind: SourceKind
) -> dict[int, Source]:
    query = sources.select().where(among(sources.c.document_pk, pks), sources.c.kind == kind)
    return {row.document_pk: Source(kind, row.packed) for row in connection.execute(query)}
