"""Sorts documents by their status, and counts them."""

from dataclasses import dataclass

import sqlalchemy as sa

from tagger.domain.documents import KEPT, ReadState
from tagger.domain.library import Shelf
from tagger.storage.schema import search
from tagger.storage.schema.documents import documents
from tagger.storage.schema.taggings import taggings
from tagger.storage.tagging.taggings import AUTOMATIC


@dataclass(frozen=True)
class StatusCounts:
    documents: int  # outside the bin
    reviewed: int
    pending: int  # not yet read or scored
    failed: int
    unread: int
    to_review: int
    automatic: int
    binned: int


Condition = sa.ColumnElement[bool]
_Rule = tuple[tuple[ReadState, ...], Condition]  # the states, and a condition on taggings

_RULES: dict[Shelf, _Rule] = {
    Shelf.ALL: (KEPT, sa.true()),
    Shelf.TO_REVIEW: ((ReadState.READ,), taggings.c.queued == sa.true()),
    Shelf.REVIEWED: (KEPT, taggings.c.review_pk.is_not(None)),
    Shelf.AUTOMATIC: (KEPT, AUTOMATIC),
    Shelf.FAILED: ((ReadState.FAILED,), sa.true()),
    Shelf.BIN: ((ReadState.BINNED,), sa.true()),
}
_UNSCORED: _Rule = ((ReadState.READ,), sa.literal_column(search.UNSCORED))


def _other_than(states: tuple[ReadState, ...]) -> list[ReadState]:
    return [state for state in ReadState if state not in states]


def on_shelf(shelf: Shelf) -> Condition:
    """Builds the condition that a document is on the shelf, for documents joined with taggings."""
    states, condition = _RULES[shelf]
    if ReadState.READ not in states:
        return documents.c.state.in_(states)
    # Nearly all documents are read, so the index of states would only mislead the planner.
    return documents.c.state.not_in(_other_than(states)) & condition


def counts(connection: sa.Connection, taxonomy_pk: int | None) -> StatusCounts:
    """Counts the documents by status. Without a taxonomy, every readable document is pending."""
    by_state = sa.select(documents.c.state, sa.func.count()).group_by(documents.c.state)
    states = dict.fromkeys(ReadState, 0) | dict(connection.execute(by_state).all())

    def count(rule: _Rule) -> int:
        """Counts a rule's documents in an index, and then takes off the few in other states.

        That is quick, which matters because pages poll it.
        """
        wanted, condition = rule
        met = (taggings.c.taxonomy_pk == taxonomy_pk) & condition
        barred = sa.select(documents.c.pk).where(documents.c.state.in_(_other_than(wanted)))
        query = sa.select(sa.func.count()).where(met)
        too_many = connection.scalars(query.where(taggings.c.document_pk.in_(barred))).one()
        return connection.scalars(query).one() - too_many

    unscored = states[ReadState.READ] if taxonomy_pk is None else count(_UNSCORED)
    return StatusCounts(
        documents=sum(states[state] for state in KEPT),
        reviewed=count(_RULES[Shelf.REVIEWED]),
        pending=states[ReadState.WAITING] + unscored,
        failed=states[ReadState.FAILED],
        unread=states[ReadState.WAITING],
        to_review=count(_RULES[Shelf.TO_REVIEW]),
        automatic=count(_RULES[Shelf.AUTOMATIC]),
        binned=states[ReadState.BINNED],
    )
