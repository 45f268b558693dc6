"""Where each document stands in a taxonomy, and which need a new proposal."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.storage.documents.documents import COLUMNS, Document, from_row
from tagger.storage.schema.documents import documents
from tagger.storage.schema.taggings import taggings
from tagger.storage.sql.key_lists import GIVEN_KEYS, among
from tagger.storage.tagging import sweeps, tag_index


@dataclass(frozen=True)
class Tagging:
    """Where one document stands in one taxonomy: its proposal, review and automatic tags."""

    taxonomy_pk: int
    document: Document
    proposal_pk: int | None
    review_pk: int | None
    dispute_pk: int | None
    stale: int
    automatic_pk: int | None
    sampled: bool

    @property
    def is_blind(self) -> bool:
        """Whether it awaits a blind review, so that no proposal or automatic tag may be shown."""
        return self.sampled and self.review_pk is None

    @property
    def is_automatic(self) -> bool:
        """Whether it has left the queue unread, with automatic tags."""
        return self.automatic_pk is not None and not (self.review_pk or self.sampled)


class _Turn(IntEnum):
    URGENT = -1
    UNSCORED = 0
    BACKLOG = 2


_READ = documents.c.state == ReadState.READ
_UNSCORED = taggings.c.proposal_pk.is_(None)
_UNREVIEWED = taggings.c.review_pk.is_(None)
BLIND = taggings.c.sampled & _UNREVIEWED
AUTOMATIC = taggings.c.automatic_pk.is_not(None) & _UNREVIEWED & (taggings.c.sampled == sa.false())
NOT_BINNED = taggings.c.document_pk.not_in(
    sa.select(documents.c.pk).where(documents.c.state == ReadState.BINNED).correlate(None)
)
TO_REVIEW = _READ & taggings.c.queued
_OWN = len(COLUMNS)  # where its own columns start in a row
_OWN_COLUMNS = [taggings.c[field.name] for field in fields(Tagging) if field.name != "document"]
SELECT = sa.select(*COLUMNS, *_OWN_COLUMNS).select_from(documents.join(taggings))
IN_TAXONOMY = taggings.c.taxonomy_pk == sa.bindparam("taxonomy")
_WITH_IDS = sa.select(documents.c.pk).where(among(documents.c.id, GIVEN_KEYS)).correlate(None)
_BY_IDS = SELECT.where(IN_TAXONOMY, taggings.c.document_pk.in_(_WITH_IDS))
_IS_STALE = taggings.c.stale > sa.literal_column("0")  # spelt as in the partial index
_STALE = SELECT.where(IN_TAXONOMY, _IS_STALE, _READ).order_by(
    taggings.c.turn, taggings.c.document_pk
)
OPEN = _UNREVIEWED & taggings.c.automatic_pk.is_(None)
_WAITING = OPEN & sa.exists().where(documents.c.pk == taggings.c.document_pk, _READ)
_MARK = taggings.update().where(IN_TAXONOMY, _WAITING).values(stale=taggings.c.stale + 1)
_UPDATE = taggings.update().where(IN_TAXONOMY, taggings.c.document_pk == sa.bindparam("document"))


def fetch(connection: sa.Connection, query: sa.Executable, **values: Any) -> list[Tagging]:
    """Runs a query that starts from `SELECT`, and returns its rows as taggings."""
    return [
        Tagging(row[_OWN], from_row(row), *row[_OWN + 1 : _OWN + len(_OWN_COLUMNS)])
        for row in connection.execute(query, values).all()
    ]


def by_id(connection: sa.Connection, taxonomy_pk: int, ids: Iterable[str]) -> dict[str, Tagging]:
    found = fetch(connection, _BY_IDS, taxonomy=taxonomy_pk, keys=list(ids))
    return {tagging.document.id: tagging for tagging in found}


def find(connection: sa.Connection, taxonomy_pk: int, id_: str) -> Tagging | None:
    return by_id(connection, taxonomy_pk, [id_]).get(id_)


def update_all(
    connection: sa.Connection, taxonomy_pk: int, changes: Mapping[int, Mapping[str, float | None]]
) -> None:
    """Sets new values by document, in the same columns for all, and keeps the tag index right."""
    if rows := [{"taxonomy": taxonomy_pk, "document": pk, **new} for pk, new in changes.items()]:
        connection.execute(_UPDATE, rows)
        if rows[0].keys() & {"proposal_pk", "review_pk", "automatic_pk"}:
            tag_index.refile(connection, taxonomy_pk, changes)


def update(connection: sa.Connection, tagging: Tagging, **values: float | None) -> None:
    update_all(connection, tagging.taxonomy_pk, {tagging.document.pk: values})


def withdraw_automatic(connection: sa.Connection, tagging: Tagging) -> None:
    # Sweeps passed it over meanwhile, so its proposal may be old.
    update(connection, tagging, automatic_pk=None, stale=tagging.stale + 1)


def any_stale(connection: sa.Connection, taxonomy_pk: int) -> bool:
    """Says whether any document needs a new proposal."""
    return bool(fetch(connection, _STALE.limit(1), taxonomy=taxonomy_pk))


def has_backlog(connection: sa.Connection, taxonomy_pk: int) -> bool:
    """Says whether a sweep still has proposals to replace."""
    query = _STALE.where(taggings.c.turn == _Turn.BACKLOG).limit(1)
    return bool(fetch(connection, query, taxonomy=taxonomy_pk))


def stale(
    connection: sa.Connection, taxonomy_pk: int, limit: int, keys: Collection[int] | None = None
) -> list[Tagging]:
    """Lists the taggings that need a proposal: first the urgent, then those that never had any."""
    query = _STALE if keys is None else _STALE.where(among(taggings.c.document_pk, keys))
    return fetch(connection, query.limit(limit), taxonomy=taxonomy_pk)


def stale_keys(connection: sa.Connection, taxonomy_pk: int, limit: int) -> list[int]:
    query = _STALE.with_only_columns(taggings.c.document_pk).limit(limit)
    return list(connection.scalars(query, {"taxonomy": taxonomy_pk}).all())


def any_waiting(connection: sa.Connection, taxonomy_pk: int) -> bool:
    """Says whether any document that is read has neither a review nor automatic tags."""
    query = sa.select(taggings.c.document_pk).where(IN_TAXONOMY, _WAITING).limit(1)
    return connection.scalar(query, {"taxonomy": taxonomy_pk}) is not None


def count_unreviewed(connection: sa.Connection, taxonomy_pk: int) -> int:
    query = sa.select(sa.func.count()).where(IN_TAXONOMY, OPEN)
    return connection.execute(query, {"taxonomy": taxonomy_pk}).scalar_one()


def mark_urgent(connection: sa.Connection, taxonomy_pk: int, document_pks: Collection[int]) -> None:
    """Asks for new proposals, ahead of any backlog, for those of the documents that are waiting."""
    marked = _MARK.where(among(taggings.c.document_pk, document_pks)).values(turn=_Turn.URGENT)
    connection.execute(marked, {"taxonomy": taxonomy_pk})


def mark_stale(connection: sa.Connection, taxonomy_pk: int) -> None:
    """Starts a sweep: asks for new proposals for all the waiting documents."""
    urgent = _IS_STALE & (taggings.c.turn == _Turn.URGENT)
    turn = sa.case((urgent, _Turn.URGENT), (_UNSCORED, _Turn.UNSCORED), else_=_Turn.BACKLOG)
    connection.execute(_MARK.values(turn=turn), {"taxonomy": taxonomy_pk})
    sweeps.record(connection, taxonomy_pk)
