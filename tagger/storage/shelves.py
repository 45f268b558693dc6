"""The library's lists and counts."""

from dataclasses import dataclass
from enum import StrEnum

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.storage.schema.documents import documents
from tagger.storage.schema.taggings import taggings
from tagger.storage.taggings import IN_TAXONOMY, SELECT, TO_REVIEW, Tagging, fetch


@dataclass(frozen=True)
class Counts:
    documents: int
    reviewed: int
    pending: int  # not yet read or scored
    failed: int
    unread: int
    to_review: int


class Shelf(StrEnum):
    ALL = "All"
    TO_REVIEW = "To review"
    REVIEWED = "Reviewed"
    FAILED = "Failed"


_READ = documents.c.state == ReadState.READ
_UNREAD = documents.c.state == ReadState.WAITING
_UNSCORED = taggings.c.proposal_pk.is_(None)
_SHELVES: dict[Shelf, sa.ColumnElement[bool]] = {
    Shelf.ALL: documents.c.state != ReadState.BINNED,
    Shelf.TO_REVIEW: TO_REVIEW,
    Shelf.REVIEWED: taggings.c.review_pk.is_not(None) & (documents.c.state != ReadState.BINNED),
    Shelf.FAILED: documents.c.state == ReadState.FAILED,
}


def page(
    connection: sa.Connection, taxonomy_pk: int, shelf: Shelf, search: str, rows: range
) -> tuple[list[Tagging], int]:
    """Some rows of a shelf, newest first, and how many it has in all."""
    query = SELECT.where(IN_TAXONOMY, _SHELVES[shelf])
    for word in search.lower().split():
        names = sa.func.lower(documents.c.title + " " + documents.c.name)
        query = query.where(names.contains(word, autoescape=True))
    count = sa.select(sa.func.count()).select_from(query.subquery())
    total = connection.execute(count, {"taxonomy": taxonomy_pk}).scalar_one()
    query = query.order_by(taggings.c.document_pk.desc()).slice(rows.start, rows.stop)
    return fetch(connection, query, taxonomy=taxonomy_pk), total


def counts(connection: sa.Connection, taxonomy_pk: int | None) -> Counts:
    """Without a taxonomy, every readable document is pending."""
    unscored = _READ & _UNSCORED & (sa.func.coalesce(taggings.c.stale, 1) > 0)
    conditions = [
        _SHELVES[Shelf.ALL],
        _SHELVES[Shelf.REVIEWED],
        _UNREAD | unscored,
        _SHELVES[Shelf.FAILED],
        _UNREAD,
        _SHELVES[Shelf.TO_REVIEW] & taggings.c.taxonomy_pk.is_not(None),
    ]
    joined = documents.outerjoin(taggings, (taggings.c.document_pk == documents.c.pk) & IN_TAXONOMY)
    query = sa.select(*(sa.func.count().filter(each) for each in conditions)).select_from(joined)
    return Counts(*map(int, connection.execute(query, {"taxonomy": taxonomy_pk}).one()))
