"""Finds the documents at the head of the review queue."""

import json
from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from tagger.domain.queue import Subjects, View
from tagger.storage import filings
from tagger.storage.schema.documents import documents
from tagger.storage.schema.reviews import proposals
from tagger.storage.schema.taggings import taggings
from tagger.storage.taggings import TO_REVIEW

_KEY = taggings.c.document_pk
_BLIND = taggings.c.audit & taggings.c.review_pk.is_(None)


@dataclass(frozen=True)
class Queue:
    """The queued documents that pass some filters. Its methods return their keys."""

    connection: sa.Connection
    query: sa.Select[int]

    @classmethod
    def of(
        cls, connection: sa.Connection, taxonomy_pk: int, view: View, branch: Collection[str] = ()
    ) -> "Queue":
        """`branch` holds the concepts of the view's branch."""
        query = sa.select(_KEY).join(documents)
        query = query.where(taggings.c.taxonomy_pk == taxonomy_pk, TO_REVIEW)
        if view.branch is not None:
            # Finding a document under a branch would tell its blind reviewer the answer.
            query = query.where(filings.under(taxonomy_pk, branch), ~_BLIND)
        if view.batch_pk is not None:
            query = query.where(documents.c.batch_pk == view.batch_pk)
        if view.language is not None:
            query = query.where(documents.c.language == view.language)
        return cls(connection, query)

    def without(self, pks: Collection[int], ids: Collection[str]) -> "Queue":
        listed = sa.func.json_each(json.dumps(list(ids))).table_valued("value")
        others = _KEY.not_in(list(pks)), documents.c.id.not_in(sa.select(listed.c.value))
        return Queue(self.connection, self.query.where(*others))

    def _first(self, query: sa.Select[int], limit: int) -> list[int]:
        return list(self.connection.scalars(query.order_by(_KEY).limit(limit)))

    def with_id(self, id_: str) -> list[int]:
        return self._first(self.query.where(documents.c.id == id_), 1)

    def oldest(self, limit: int) -> list[int]:
        return self._first(self.query, limit)

    def oldest_audit(self) -> list[int]:
        return self._first(self.query.where(_BLIND), 1)

    def oldest_unscored(self, limit: int) -> list[int]:
        return self._first(self.query.where(taggings.c.certainty.is_(None)), limit)

    def by_certainty(self, limit: int, *, highest: bool) -> list[int]:
        certainty = taggings.c.certainty
        scored = self.query.where(certainty.is_not(None))
        return self._first(scored.order_by(certainty.desc() if highest else certainty), limit)


def last_reviewed(connection: sa.Connection, taxonomy_pk: int, limit: int) -> list[int]:
    """The newest first."""
    reviewed = (taggings.c.taxonomy_pk == taxonomy_pk) & taggings.c.review_pk.is_not(None)
    query = sa.select(_KEY).where(reviewed).order_by(taggings.c.review_pk.desc())
    return list(connection.scalars(query.limit(limit)))


def any_audit(connection: sa.Connection, taxonomy_pk: int, pks: Collection[int]) -> bool:
    among = (taggings.c.taxonomy_pk == taxonomy_pk) & _KEY.in_(list(pks))
    return any(connection.scalars(sa.select(taggings.c.audit).where(among)).all())


def proposed_subjects(
    connection: sa.Connection, taxonomy_pk: int, pks: Collection[int]
) -> dict[int, Subjects]:
    """In the order of the keys. A document without a proposal is left out."""
    query = sa.select(_KEY, proposals.c.suggestions).where(
        taggings.c.taxonomy_pk == taxonomy_pk,
        _KEY.in_(list(pks)),
        proposals.c.pk == taggings.c.proposal_pk,
    )
    found = {row.document_pk: row.suggestions for row in connection.execute(query)}
    return {pk: {s["id"]: s["confidence"] for s in found[pk]} for pk in pks if pk in found}


def id_of(connection: sa.Connection, pk: int) -> str:
    id_: str = connection.scalars(sa.select(documents.c.id).where(documents.c.pk == pk)).one()
    return id_
