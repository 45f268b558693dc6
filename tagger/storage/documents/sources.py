"""What a document's catalogue said of it."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from tagger.domain.catalogues.subjects import CatalogueSource, SourceKind
from tagger.storage.schema.documents import sources
from tagger.storage.sql.key_lists import among


def put(connection: sa.Connection, given: Mapping[int, CatalogueSource]) -> None:
    """Stores a source for each document's key, in place of a different one of its kind."""
    for kind in {source.kind for source in given.values()}:
        own = {pk: source for pk, source in given.items() if source.kind is kind}
        stored = of_documents(connection, own, kind)
        if changed := [pk for pk, source in own.items() if source != stored.get(pk)]:
            connection.execute(sources.delete().where(_of(changed, kind)))
            rows = [{"document_pk": pk, "kind": kind, "packed": own[pk].packed} for pk in changed]
            connection.execute(sources.insert(), rows)


def _of(pks: Collection[int], kind: SourceKind) -> sa.ColumnElement[bool]:
    return among(sources.c.document_pk, pks) & (sources.c.kind == kind)


def of_documents(
    connection: sa.Connection, pks: Collection[int], kind: SourceKind
) -> dict[int, CatalogueSource]:
    query = sa.select(sources.c.document_pk, sources.c.packed).where(_of(pks, kind))
    return {pk: CatalogueSource(kind, packed) for pk, packed in connection.execute(query).all()}
