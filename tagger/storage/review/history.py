"""Everything that happened to a document in a taxonomy."""

from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from tagger.domain.reviews import Decision, Happening
from tagger.storage.review.reviews import decisions_of
from tagger.storage.schema.documents import corrections, documents
from tagger.storage.schema.reviews import proposals, reviews


@dataclass(frozen=True)
class HistoryEvent:
    kind: Happening
    time: datetime
    author: str
    decisions: list[Decision] = field(default_factory=list)
    note: str = ""
    model_version: int | None = None  # of the proposal that was answered
    earlier_title: str | None = None
    earlier_text: str | None = None


def _reviews(connection: sa.Connection, taxonomy_pk: int, document_pk: int) -> list[HistoryEvent]:
    own = (reviews.c.document_pk == document_pk) & (reviews.c.taxonomy_pk == taxonomy_pk)
    query = sa.select(reviews, proposals.c.model_version).outerjoin(proposals).where(own)
    events = []
    for row in connection.execute(query.order_by(reviews.c.pk)):
        by_person = Happening.IMPORTED if row.imported else Happening.REVIEWED
        kind = Happening.AUTOMATIC if row.automatic else by_person
        decided = decisions_of(connection, row.pk)
        events.append(
            HistoryEvent(kind, row.created, row.author, decided, row.note, row.model_version)
        )
    return events


def events(
    connection: sa.Connection, taxonomy_pk: int, document_pk: int, characters: int
) -> list[HistoryEvent]:
    """Lists what happened to a document, newest first. Earlier texts are cut to `characters`."""
    added = connection.execute(documents.select().where(documents.c.pk == document_pk)).one()
    found = [HistoryEvent(Happening.ADDED, added.created, added.added_by)]
    earlier = corrections.c
    query = sa.select(
        earlier.created, earlier.author, earlier.title, sa.func.substr(earlier.body, 1, characters)
    )
    for time, author, title, text in connection.execute(
        query.where(earlier.document_pk == document_pk)
    ):
        found.append(
            HistoryEvent(Happening.CORRECTED, time, author, earlier_title=title, earlier_text=text)
        )
    found += _reviews(connection, taxonomy_pk, document_pk)
    return sorted(found, key=lambda event: event.time)[::-1]
