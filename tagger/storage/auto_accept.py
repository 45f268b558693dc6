"""Admins' promises of a precision, and the documents that were accepted under them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.storage.schema.auto_accept import acceptances, promises
from tagger.storage.schema.documents import documents
from tagger.storage.schema.reviews import proposals, reviews
from tagger.storage.schema.taggings import taggings
from tagger.storage.sql.key_lists import fetch_keys
from tagger.storage.tagging.taggings import (
    AUTOMATIC,
    BLIND,
    NOT_BINNED,
    OPEN,
    SELECT,
    TO_REVIEW,
    Tagging,
    fetch,
)
from tagger.storage.taxonomy.taxonomies import TaxonomyEntry


class PromiseState(StrEnum):
    ON = "on"
    ENDED = "ended"
    BROKEN = "broken"


@dataclass(frozen=True)
class Promise:
    """The precision that an admin promised on switching automatic acceptance on."""

    pk: int
    created: datetime
    author: str
    precision: int  # percent
    sample: int  # percent of the accepted documents that go to blind review
    state: PromiseState


_READ = documents.c.state == ReadState.READ
_ACCEPTED = acceptances.join(taggings, taggings.c.automatic_pk == acceptances.c.review_pk)


def history(connection: sa.Connection, taxonomy_pk: int) -> list[Promise]:
    """Lists the taxonomy's promises, newest first. Only the newest can be on."""
    query = promises.select().filter_by(taxonomy_pk=taxonomy_pk).order_by(promises.c.pk.desc())
    return [
        Promise(r.pk, r.created, r.author, r.precision, r.sample, PromiseState(r.state))
        for r in connection.execute(query)
    ]


def in_force(connection: sa.Connection, taxonomy_pk: int) -> Promise | None:
    return next((p for p in history(connection, taxonomy_pk) if p.state is PromiseState.ON), None)


def add(
    connection: sa.Connection, taxonomy_pk: int, author: str, precision: int, sample: int
) -> None:
    """Stores a new promise, and ends the one before it."""
    end(connection, taxonomy_pk, PromiseState.ENDED)
    row = {"taxonomy_pk": taxonomy_pk, "author": author, "precision": precision, "sample": sample}
    connection.execute(promises.insert(), row | {"state": PromiseState.ON})


def end(connection: sa.Connection, taxonomy_pk: int, state: PromiseState) -> None:
    """Puts the taxonomy's promise into the state, unless it has ended already."""
    going = promises.c.taxonomy_pk == taxonomy_pk, promises.c.state != PromiseState.ENDED
    connection.execute(promises.update().where(*going).values(state=state))


def _certain(entry: TaxonomyEntry, certainty: float) -> sa.ColumnElement[bool]:
    live = sa.exists().where(
        proposals.c.pk == taggings.c.proposal_pk, proposals.c.model_version == entry.live_version
    )
    return sa.and_(
        taggings.c.taxonomy_pk == entry.pk,
        TO_REVIEW,
        taggings.c.certainty >= certainty,
        OPEN,
        taggings.c.stale == 0,
        live,
    )


def keys_certain_enough(
    connection: sa.Connection, entry: TaxonomyEntry, certainty: float
) -> list[int]:
    """Lists the keys of the waiting documents whose proposal is at least that certain.

    The proposal must be fresh, and the live model's.
    """
    query = sa.select(taggings.c.document_pk).join(documents).where(_certain(entry, certainty))
    return sorted(fetch_keys(connection, query))


def acceptable(
    connection: sa.Connection,
    entry: TaxonomyEntry,
    certainty: float,
    pks: list[int],
) -> list[Tagging]:
    """Picks the documents that are still certain, and were never sent back to the queue."""
    sent_back = sa.exists().where(
        reviews.c.document_pk == taggings.c.document_pk,
        reviews.c.taxonomy_pk == entry.pk,
    )
    query = SELECT.where(taggings.c.document_pk.in_(pks), _certain(entry, certainty), ~sent_back)
    return fetch(connection, query.order_by(taggings.c.document_pk))


def record(connection: sa.Connection, promise: Promise, tagging: Tagging, sampled: bool) -> None:
    """Records that the document's automatic tags were given under the promise."""
    own = sa.select(taggings.c.automatic_pk, sa.literal(promise.pk), sa.literal(sampled))
    own = own.filter_by(taxonomy_pk=tagging.taxonomy_pk, document_pk=tagging.document.pk)
    connection.execute(acceptances.insert().from_select(list(acceptances.c), own))


def count_accepted(connection: sa.Connection, promise: Promise) -> int:
    query = sa.select(sa.func.count()).where(acceptances.c.promise_pk == promise.pk)
    return connection.execute(query).scalar_one()


def count_awaited(connection: sa.Connection, taxonomy_pk: int) -> int:
    """Counts the blind reviews that are still to be done, under any promise."""
    query = sa.select(sa.func.count()).select_from(_ACCEPTED.join(promises).join(documents))
    own = promises.c.taxonomy_pk == taxonomy_pk
    query = query.where(own, acceptances.c.sampled, BLIND, _READ)
    return connection.execute(query).scalar_one()


def unread(connection: sa.Connection, promise: Promise) -> list[int]:
    """Lists the keys of the documents that left the queue under the promise, and stayed out."""
    query = sa.select(taggings.c.document_pk).select_from(_ACCEPTED)
    own = acceptances.c.promise_pk == promise.pk
    return fetch_keys(connection, query.where(own, AUTOMATIC, NOT_BINNED))


def blind_pairs(connection: sa.Connection, promise: Promise, most: int) -> list[tuple[int, int]]:
    """Lists the keys of automatic tags, each with that of its blind review, newest first.

    The blind review is the first review after them: a later correction was not blind, and an import
    may be the automatic tags come back. Nor is one blind that answered a proposal.
    """
    first = reviews.alias()
    after = sa.select(sa.func.min(reviews.c.pk)).where(
        reviews.c.document_pk == taggings.c.document_pk,
        reviews.c.taxonomy_pk == taggings.c.taxonomy_pk,
        reviews.c.pk > acceptances.c.review_pk,
    )
    query = (
        sa.select(acceptances.c.review_pk, first.c.pk)
        .select_from(_ACCEPTED.join(documents).join(first, first.c.pk == after.scalar_subquery()))
        .where(acceptances.c.promise_pk == promise.pk, acceptances.c.sampled)
        .where(taggings.c.sampled, _READ, ~first.c.imported, first.c.proposal_pk.is_(None))
    )
    rows = connection.execute(query.order_by(first.c.pk.desc()).limit(most))
    return [(automatic, blind) for automatic, blind in rows]
