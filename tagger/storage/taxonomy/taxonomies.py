"""Taxonomies and their concepts."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields

import sqlalchemy as sa

from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.storage.schema.documents import documents
from tagger.storage.schema.taggings import taggings
from tagger.storage.schema.taxonomies import DELETED, concepts, taxonomies
from tagger.storage.sql.dialects import upsert

_CONCEPT_FIELDS = [field.name for field in fields(Concept)]
_ENTRIES = taxonomies.select().where(taxonomies.c.revision != DELETED).order_by(taxonomies.c.pk)


@dataclass(frozen=True)
class TaxonomyEntry:
    """A taxonomy without its concepts: its name, its revision and its live model's version."""

    pk: int
    name: str
    revision: int
    live_version: int


def entries(connection: sa.Connection) -> list[TaxonomyEntry]:
    rows = connection.execute(_ENTRIES)
    return [TaxonomyEntry(row.pk, row.name, row.revision, row.live_version) for row in rows]


def create(connection: sa.Connection, name: str) -> TaxonomyEntry:
    """Creates an empty taxonomy. Every stored document then waits for suggestions from it."""
    insert = taxonomies.insert().values(name=name).returning(taxonomies.c.pk)
    pk = connection.execute(insert).scalar_one()
    waiting = sa.select(sa.literal(pk), documents.c.pk, sa.literal(1))
    connection.execute(
        taggings.insert().from_select(["taxonomy_pk", "document_pk", "stale"], waiting)
    )
    return TaxonomyEntry(pk, name, 1, 0)


def put_concepts(connection: sa.Connection, pk: int, new: Iterable[Concept]) -> None:
    """Replaces all the concepts of a taxonomy."""
    connection.execute(concepts.delete().where(concepts.c.taxonomy_pk == pk))
    rows = [vars(c) | {"taxonomy_pk": pk, "position": number} for number, c in enumerate(new)]
    connection.execute(concepts.insert(), rows)


def update_concepts(
    connection: sa.Connection, pk: int, changed: Iterable[Concept], next_position: int
) -> None:
    """Stores changed concepts. Those that exist keep their positions, and at most one is new."""
    insert = upsert(connection, concepts).values(taxonomy_pk=pk, position=next_position)
    values = {name: insert.excluded[name] for name in _CONCEPT_FIELDS if name != "id"}
    statement = insert.on_conflict_do_update(index_elements=concepts.primary_key, set_=values)
    connection.execute(statement, list(map(vars, changed)))


def update(connection: sa.Connection, pk: int, **values: int | str) -> None:
    connection.execute(taxonomies.update().where(taxonomies.c.pk == pk).values(values))


def load(connection: sa.Connection, pk: int) -> Taxonomy:
    """Loads a taxonomy's concepts.

    It parses each column of JSON in one call, which is several times as quick as row by row.
    """
    is_json = {name: isinstance(concepts.c[name].type, sa.JSON) for name in _CONCEPT_FIELDS}
    wanted = (sa.cast(concepts.c[n], sa.Text) if is_json[n] else concepts.c[n] for n in is_json)
    query = sa.select(*wanted).where(concepts.c.taxonomy_pk == pk).order_by(concepts.c.position)
    if not (rows := connection.execute(query).all()):
        return Taxonomy(())
    ids, labels, parents, *rest = (
        json.loads(f"[{','.join(column)}]") if parsed else column
        for column, parsed in zip(zip(*rows, strict=True), is_json.values(), strict=True)
    )
    return Taxonomy(map(Concept, ids, labels, map(tuple, parents), *rest, strict=True))
