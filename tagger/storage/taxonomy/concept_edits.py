"""Who changed which concept, and what the last release said of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from tagger.domain.taxonomy.concepts import Concept
from tagger.domain.taxonomy.releases import Released
from tagger.storage.schema.taxonomies import concept_edits, concepts, released_concepts
from tagger.storage.sql.dialects import upsert

_CONCEPTS = sa.select(concept_edits.c.concept)


@dataclass(frozen=True)
class LoggedEdit:
    revision: int
    created: datetime
    author: str
    concept: str  # empty for an import as a whole
    summary: str


def log(
    connection: sa.Connection,
    taxonomy_pk: int,
    revision: int,
    author: str,
    summaries: Mapping[str, str],
    moved: Collection[str] = (),
) -> None:
    """Logs a revision's changes. `summaries` are by concept id, and the first stands for it all."""
    shared = {"taxonomy_pk": taxonomy_pk, "revision": revision, "author": author}
    rows = [
        shared
        | {"concept": id_, "summary": summary, "headline": number == 0, "moved": id_ in moved}
        for number, (id_, summary) in enumerate(summaries.items())
    ]
    connection.execute(concept_edits.insert(), rows)


def history(
    connection: sa.Connection, taxonomy_pk: int, concept: str | None, limit: int, offset: int = 0
) -> list[LoggedEdit]:
    """Lists every change to the concept, or without one, a row for each revision, newest first."""
    about = concept_edits.c.headline if concept is None else concept_edits.c.concept == concept
    query = concept_edits.select().where(concept_edits.c.taxonomy_pk == taxonomy_pk, about)
    rows = connection.execute(query.order_by(concept_edits.c.pk.desc()).limit(limit).offset(offset))
    return [LoggedEdit(r.revision, r.created, r.author, r.concept, r.summary) for r in rows]


def changed_concepts(connection: sa.Connection, taxonomy_pk: int) -> set[str]:
    return set(connection.scalars(_CONCEPTS.filter_by(taxonomy_pk=taxonomy_pk)))


def moved_concepts(connection: sa.Connection, taxonomy_pk: int) -> set[str]:
    """Finds the concepts that may once have had other parents."""
    return set(connection.scalars(_CONCEPTS.filter_by(taxonomy_pk=taxonomy_pk, moved=True)))


def released(connection: sa.Connection, taxonomy_pk: int) -> Released:
    """Loads what the last release said of each concept that differs from it here."""
    query = released_concepts.select().where(released_concepts.c.taxonomy_pk == taxonomy_pk)
    own = concepts.c.taxonomy_pk == taxonomy_pk, concepts.c.id == released_concepts.c.id
    position = sa.select(concepts.c.position).where(*own).scalar_subquery()
    return {
        row.id: row.concept and Concept(**row.concept | {"parents": tuple(row.concept["parents"])})
        for row in connection.execute(query.order_by(position))
    }


def keep_released(connection: sa.Connection, taxonomy_pk: int, concepts: Released) -> None:
    """Keeps what the last release said of the concepts.

    Only a concept's first edit finds it as the release left it, so later ones are ignored.
    """
    rows = [
        {"taxonomy_pk": taxonomy_pk, "id": id_, "concept": concept and vars(concept)}
        for id_, concept in concepts.items()
    ]
    if rows:
        connection.execute(upsert(connection, released_concepts).on_conflict_do_nothing(), rows)


def replace_released(connection: sa.Connection, taxonomy_pk: int, concepts: Released) -> None:
    own = released_concepts.c.taxonomy_pk == taxonomy_pk
    connection.execute(released_concepts.delete().where(own))
    keep_released(connection, taxonomy_pk, concepts)


def revision_times(connection: sa.Connection, taxonomy_pk: int) -> dict[int, datetime]:
    query = sa.select(concept_edits.c.revision, sa.func.min(concept_edits.c.created))
    query = query.where(concept_edits.c.taxonomy_pk == taxonomy_pk)
    return dict(connection.execute(query.group_by(concept_edits.c.revision)).all())
