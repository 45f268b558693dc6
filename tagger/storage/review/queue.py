"""Finds the documents at the head of the review queue."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import sqlalchemy as sa

from tagger.domain.queue import (
    QueueOrder,
    QueueView,
)
from tagger.storage.schema.documents import documents
from tagger.storage.schema.reviews import proposals, reviews
from tagger.storage.schema.taggings import taggings
from tagger.storage.sql.key_lists import among
from tagger.storage.tagging import tag_index
from tagger.storage.tagging.taggings import BLIND, TO_REVIEW

_KEY, _CERTAINTY = taggings.c.document_pk, taggings.c.certainty


@dataclass(frozen=True)
class Queue:
    """The queued documents that a view shows. Its methods return their keys."""

    connection: sa.Connection
    taxonomy_pk: int
    view: QueueView
    query: sa.Select[int]

    @classmethod
    def of(
        cls,
        connection: sa.Connection,
        taxonomy_pk: int,
        view: QueueView,
        branch: Collection[str] = (),
    ) -> Queue:
        """Makes the queue that a view shows. `branch` holds the concepts of the view's branch."""
        query = sa.select(_KEY).join(documents)
        query = query.where(taggings.c.taxonomy_pk == taxonomy_pk, TO_REVIEW)
        if view.branch is not None:
            # Finding a document under a branch would tell its blind reviewer the answer.
            query = query.where(tag_index.under(taxonomy_pk, branch), ~BLIND)
        # As sets, so that walking an order's index never opens a document only to turn it down.
        for column, wanted in (
            (documents.c.batch_pk, view.batch_pk),
            (documents.c.language, view.language),
        ):
            if wanted is not None:
                passing = sa.select(documents.c.pk).where(column == wanted).correlate(None)
                query = query.where(_KEY.in_(passing))
        return cls(connection, taxonomy_pk, view, query)

    def without(self, pks: Collection[int], ids: Collection[str]) -> Queue:
        others = _KEY.not_in(list(pks)), ~among(documents.c.id, ids)
        return replace(self, query=self.query.where(*others))

    def with_id(self, id_: str) -> list[int]:
        return self._first(self.query.where(documents.c.id == id_), 1)

    def oldest_blind(self) -> list[int]:
        """Finds the oldest document that awaits a blind review. A view of a branch has none."""
        return self._first(self.query.where(BLIND), 1) if self.view.branch is None else []

    def head(self, count: int) -> list[int]:
        if self.view.order is QueueOrder.OLDEST:
            return self._first(self.query, count)
        scored = self.query.where(_CERTAINTY.is_not(None)).order_by(_CERTAINTY.desc())
        unscored = self.query.where(_CERTAINTY.is_(None))
        return self._first(scored, count) or self._first(unscored, count)

    def _first(self, query: sa.Select[int], limit: int) -> list[int]:
        return list(self.connection.scalars(query.order_by(_KEY).limit(limit)))


def _among(taxonomy_pk: int, pks: Collection[int]) -> sa.ColumnElement[bool]:
    return (taggings.c.taxonomy_pk == taxonomy_pk) & _KEY.in_(list(pks))


def last_reviewed(connection: sa.Connection, taxonomy_pk: int, limit: int) -> list[int]:
    """Lists the keys of the documents that were reviewed last, newest first."""
    reviewed = (taggings.c.taxonomy_pk == taxonomy_pk) & taggings.c.review_pk.is_not(None)
    query = sa.select(_KEY).where(reviewed).order_by(taggings.c.review_pk.desc())
    return list(connection.scalars(query.limit(limit)))


def any_sampled(connection: sa.Connection, taxonomy_pk: int, pks: Collection[int]) -> bool:
    """Says whether one of the documents was drawn for a blind review."""
    return any(
        connection.scalars(sa.select(taggings.c.sampled).where(_among(taxonomy_pk, pks))).all()
    )


def outdated(connection: sa.Connection, taxonomy_pk: int, pks: Collection[int]) -> list[int]:
    """Picks the documents that wait for a proposal, or whose proposal predates the last review."""
    last = sa.select(sa.func.max(taggings.c.review_pk)).where(taggings.c.taxonomy_pk == taxonomy_pk)
    reviewed = sa.select(reviews.c.created).where(
        reviews.c.pk == last.correlate(None).scalar_subquery()
    )
    older = sa.exists().where(
        proposals.c.pk == taggings.c.proposal_pk, proposals.c.created < reviewed.scalar_subquery()
    )
    query = sa.select(_KEY).where(_among(taxonomy_pk, pks), (taggings.c.stale > 0) | older)
    return list(connection.scalars(query))


def id_of(connection: sa.Connection, pk: int) -> str:
    id_: str = connection.scalars(sa.select(documents.c.id).where(documents.c.pk == pk)).one()
    return id_
