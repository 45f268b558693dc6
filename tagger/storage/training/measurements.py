"""What each model made of the judging reviews."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.domain.tagging.ticking import Rated
from tagger.domain.training.runs import Selection
from tagger.storage.schema.documents import documents
from tagger.storage.schema.models import measurements, ratings
from tagger.storage.schema.taggings import taggings
from tagger.storage.taxonomy.taxonomies import TaxonomyEntry

KEPT = 12  # for a taxonomy. Every run measures the live model again, so that is among them.


@dataclass(frozen=True)
class Measurement:
    """The last time that a model version rated the judging reviews."""

    pk: int
    created: datetime
    revision: int
    selection: Selection
    examples: dict[str, int]


def put(
    connection: sa.Connection,
    entry: TaxonomyEntry,
    version: int,
    selection: Selection,
    examples: Mapping[str, int],
    rated: Mapping[str, Sequence[Rated]],
) -> None:
    """Stores a model version's ratings, and keeps only the taxonomy's newest measurements.

    `rated` is keyed by the documents' ids. One that was erased meanwhile is passed over.
    """
    own = measurements.c.taxonomy_pk == entry.pk
    connection.execute(measurements.delete().where(own, measurements.c.version == version))
    row = {"taxonomy_pk": entry.pk, "version": version, "revision": entry.revision}
    insert = measurements.insert().values(row | {"selection": selection, "examples": examples})
    pk = connection.execute(insert.returning(measurements.c.pk)).scalar_one()
    stored = sa.select(documents.c.pk, documents.c.id).where(documents.c.id.in_(list(rated)))
    if rows := [
        {"measurement_pk": pk, "document_pk": document_pk, "rated": rated[id_]}
        for document_pk, id_ in connection.execute(stored)
    ]:
        connection.execute(ratings.insert(), rows)
    newest = sa.select(measurements.c.pk).where(own).order_by(measurements.c.pk.desc()).limit(KEPT)
    connection.execute(measurements.delete().where(own, measurements.c.pk.not_in(newest)))


def find(connection: sa.Connection, taxonomy_pk: int, version: int) -> Measurement | None:
    query = measurements.select().filter_by(taxonomy_pk=taxonomy_pk, version=version)
    row = connection.execute(query).first()
    if row is None:
        return None
    return Measurement(row.pk, row.created, row.revision, Selection(row.selection), row.examples)


def by_review(connection: sa.Connection, taxonomy_pk: int, pk: int) -> dict[int, list[Rated]]:
    """Loads the ratings, keyed by the review that counts for each document outside the bin."""
    query = (
        sa.select(taggings.c.review_pk, ratings.c.rated)
        .select_from(ratings.join(documents).join(taggings))
        .where(ratings.c.measurement_pk == pk, taggings.c.taxonomy_pk == taxonomy_pk)
        .where(documents.c.state == ReadState.READ, taggings.c.review_pk.is_not(None))
        .order_by(ratings.c.document_pk)
    )
    return {review: [Rated(*each) for each in rated] for review, rated in connection.execute(query)}
