"""Where each document stands in a taxonomy: the review queue, the library list and the counts."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.storage import sweeps
from tagger.storage.documents import Document, from_row
from tagger.storage.schema.documents import documents
from tagger.storage.schema.taggings import taggings


@dataclass(frozen=True)
class Tagging:
    taxonomy_pk: int
    document: Document
    proposal_pk: int | None
    review_pk: int | None
    dispute_pk: int | None
    stale: int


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


class _Turn(IntEnum):
    URGENT = -1
    UNSCORED = 0
    BACKLOG = 2


_READ = documents.c.state == ReadState.READ
_UNREAD = documents.c.state == ReadState.WAITING
_UNSCORED = taggings.c.proposal_pk.is_(None)
_UNREVIEWED = taggings.c.review_pk.is_(None)
_SHELVES: dict[Shelf, sa.ColumnElement[bool]] = {
    Shelf.ALL: sa.true(),
    Shelf.TO_REVIEW: _READ & (_UNREVIEWED | taggings.c.dispute_pk.is_not(None)),
    Shelf.REVIEWED: ~_UNREVIEWED,
    Shelf.FAILED: documents.c.state == ReadState.FAILED,
}
_SELECT = sa.select(documents, taggings).join(taggings)
_IN_TAXONOMY = taggings.c.taxonomy_pk == sa.bindparam("taxonomy")
_BY_ID = _SELECT.where(_IN_TAXONOMY, documents.c.id == sa.bindparam("id"))
_IS_STALE = taggings.c.stale > sa.literal_column("0")  # spelt as in the partial index
_STALE = _SELECT.where(_IN_TAXONOMY, _IS_STALE, _READ).order_by(
    taggings.c.turn, taggings.c.document_pk
)
_WAITING = _UNREVIEWED & sa.exists().where(documents.c.pk == taggings.c.document_pk, _READ)
_MARK = taggings.update().where(_IN_TAXONOMY, _WAITING).values(stale=taggings.c.stale + 1)
_UPDATE = taggings.update().where(_IN_TAXONOMY, taggings.c.document_pk == sa.bindparam("document"))


def _fetch(connection: sa.Connection, query: sa.Executable, **values: Any) -> list[Tagging]:
    return [
        Tagging(r.taxonomy_pk, from_row(r), r.proposal_pk, r.review_pk, r.dispute_pk, r.stale)
        for r in connection.execute(query, values)
    ]


def find(connection: sa.Connection, taxonomy_pk: int, id_: str) -> Tagging | None:
    return next(iter(_fetch(connection, _BY_ID, taxonomy=taxonomy_pk, id=id_)), None)


def update(connection: sa.Connection, tagging: Tagging, **values: int | None) -> None:
    key = {"taxonomy": tagging.taxonomy_pk, "document": tagging.document.pk}
    connection.execute(_UPDATE, key | values)


def next_to_review(
    connection: sa.Connection, taxonomy_pk: int, skipped: Collection[str], held: str | None
) -> Tagging | None:
    waiting = _SELECT.where(_IN_TAXONOMY, _SHELVES[Shelf.TO_REVIEW], documents.c.id.not_in(skipped))
    for query in (waiting.where(documents.c.id == held), waiting.order_by(taggings.c.document_pk)):
        if found := _fetch(connection, query.limit(1), taxonomy=taxonomy_pk):
            return found[0]
    return None


def page(
    connection: sa.Connection, taxonomy_pk: int, shelf: Shelf, search: str, rows: range
) -> tuple[list[Tagging], int]:
    """Some rows of a shelf, newest first, and how many it has in all."""
    query = _SELECT.where(_IN_TAXONOMY, _SHELVES[shelf])
    for word in search.lower().split():
        names = sa.func.lower(documents.c.title + " " + documents.c.name)
        query = query.where(names.contains(word, autoescape=True))
    count = sa.select(sa.func.count()).select_from(query.subquery())
    total = connection.execute(count, {"taxonomy": taxonomy_pk}).scalar_one()
    query = query.order_by(taggings.c.document_pk.desc()).slice(rows.start, rows.stop)
    return _fetch(connection, query, taxonomy=taxonomy_pk), total


def counts(connection: sa.Connection, taxonomy_pk: int | None) -> Counts:
    """Without a taxonomy, every readable document is pending."""
    unscored = _READ & _UNSCORED & (sa.func.coalesce(taggings.c.stale, 1) > 0)
    conditions = [
        sa.true(),
        _SHELVES[Shelf.REVIEWED],
        _UNREAD | unscored,
        _SHELVES[Shelf.FAILED],
        _UNREAD,
        _SHELVES[Shelf.TO_REVIEW] & taggings.c.taxonomy_pk.is_not(None),
    ]
    joined = documents.outerjoin(
        taggings, (taggings.c.document_pk == documents.c.pk) & _IN_TAXONOMY
    )
    query = sa.select(*(sa.func.count().filter(each) for each in conditions)).select_from(joined)
    return Counts(*map(int, connection.execute(query, {"taxonomy": taxonomy_pk}).one()))


def any_stale(connection: sa.Connection, taxonomy_pk: int) -> bool:
    return bool(_fetch(connection, _STALE.limit(1), taxonomy=taxonomy_pk))


def has_backlog(connection: sa.Connection, taxonomy_pk: int) -> bool:
    query = _STALE.where(taggings.c.turn == _Turn.BACKLOG).limit(1)
    return bool(_fetch(connection, query, taxonomy=taxonomy_pk))


def stale(connection: sa.Connection, taxonomy_pk: int, limit: int) -> list[Tagging]:
    """Those that need a proposal: first the urgent ones, then those that never had any."""
    return _fetch(connection, _STALE.limit(limit), taxonomy=taxonomy_pk)


def count_unreviewed(connection: sa.Connection, taxonomy_pk: int) -> int:
    query = sa.select(sa.func.count()).where(_IN_TAXONOMY, _UNREVIEWED)
    return connection.execute(query, {"taxonomy": taxonomy_pk}).scalar_one()


def head_of_queue(
    connection: sa.Connection, taxonomy_pk: int, limit: int, after: int = 0
) -> list[int]:
    """The keys of the oldest documents that are read and not reviewed."""
    query = sa.select(taggings.c.document_pk).where(
        _IN_TAXONOMY, _WAITING, taggings.c.document_pk > after
    )
    query = query.order_by(taggings.c.document_pk).limit(limit)
    return list(connection.scalars(query, {"taxonomy": taxonomy_pk}))


def mark_urgent(connection: sa.Connection, taxonomy_pk: int, document_pks: Collection[int]) -> None:
    """Asks for new proposals, ahead of any backlog, for those of the documents that are waiting."""
    marked = _MARK.where(taggings.c.document_pk.in_(list(document_pks))).values(turn=_Turn.URGENT)
    connection.execute(marked, {"taxonomy": taxonomy_pk})


def mark_stale(connection: sa.Connection, taxonomy_pk: int) -> None:
    """Starts a sweep: asks for new proposals for all the waiting documents."""
    urgent = _IS_STALE & (taggings.c.turn == _Turn.URGENT)
    turn = sa.case((urgent, _Turn.URGENT), (_UNSCORED, _Turn.UNSCORED), else_=_Turn.BACKLOG)
    connection.execute(_MARK.values(turn=turn), {"taxonomy": taxonomy_pk})
    sweeps.record(connection, taxonomy_pk)
