"""Counts what reviewers did with the proposals that they saw."""

from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.domain.reviews import Source
from tagger.storage.schema.documents import documents
from tagger.storage.schema.reviews import decisions, reviews


@dataclass(frozen=True)
class Day:
    """One day's reviews, and how many left the proposal unchanged, or removed nothing from it."""

    date: date
    reviews: int
    unchanged: int
    none_removed: int


def by_day(connection: sa.Connection, taxonomy_pk: int) -> list[Day]:
    """Counts, for each day, the reviews that answered a proposal and those that kept to it.

    Only a document's first review counts, as a later one starts from that, not the proposal.
    Imports and blind reviews name no proposal.
    """
    earlier = reviews.alias()
    is_first = ~sa.exists().where(
        earlier.c.document_pk == reviews.c.document_pk,
        earlier.c.taxonomy_pk == reviews.c.taxonomy_pk,
        earlier.c.pk < reviews.c.pk,
        ~earlier.c.automatic,
    )

    def without(*sources: Source) -> sa.ColumnElement[int]:
        own = decisions.c.review_pk == reviews.c.pk
        return sa.func.count().filter(~sa.exists().where(own, decisions.c.source.in_(sources)))

    day = sa.func.date(reviews.c.created, type_=sa.Date)
    counts = sa.func.count(), without(Source.REJECTED, Source.ADDED), without(Source.REJECTED)
    query = (
        sa.select(day, *counts)
        .join_from(reviews, documents)
        .where(reviews.c.taxonomy_pk == taxonomy_pk, reviews.c.proposal_pk.is_not(None))
        .where(~reviews.c.automatic, is_first, documents.c.state != ReadState.BINNED)
    )
    return [Day(*row) for row in connection.execute(query.group_by(day).order_by(day))]
