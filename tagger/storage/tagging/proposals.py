"""The suggestions that a model version made for a document."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from tagger.domain.queue import certainty
from tagger.domain.tagging.suggestions import (
    Evidence,
    NameMatch,
    SimilarDocument,
    Suggestion,
    WeightedSentence,
)
from tagger.storage.schema.base import now
from tagger.storage.schema.reviews import proposals, reviews
from tagger.storage.schema.taggings import taggings
from tagger.storage.sql.key_lists import among
from tagger.storage.tagging.taggings import Tagging, by_id, update, update_all

# A replaced proposal may still be on a reviewer's screen. By how many times it was replaced:
KEPT_AFTER_REPLACEMENTS = {1: timedelta(days=7), 2: timedelta(hours=2)}
_INSERT = proposals.insert().returning(proposals.c.document_pk, proposals.c.pk)


@dataclass(frozen=True)
class Proposal:
    pk: int
    document_pk: int
    taxonomy_pk: int
    model_version: int
    suggestions: list[Suggestion]
    evidence: list[WeightedSentence]


class NewProposal(NamedTuple):
    tagging: Tagging  # as it was when its text was read
    suggestions: list[Suggestion]
    evidence: Sequence[WeightedSentence] = ()


def _stored(suggestion: Suggestion) -> dict[str, Any]:
    """Turns a suggestion into the dictionary that `asdict` would give, in a tenth of the time."""
    if (evidence := suggestion.evidence) is None:
        return vars(suggestion)
    names, similar = list(map(vars, evidence.names)), list(map(vars, evidence.similar))
    return vars(suggestion) | {"evidence": vars(evidence) | {"names": names, "similar": similar}}


def _insert(connection: sa.Connection, version: int, made: Sequence[NewProposal]) -> dict[int, int]:
    """Inserts proposals, and returns their keys, by document."""
    rows = [
        {
            "document_pk": tagging.document.pk,
            "taxonomy_pk": tagging.taxonomy_pk,
            "model_version": version,
            "suggestions": list(map(_stored, suggestions)),
            "evidence": list(map(vars, evidence)),
        }
        for tagging, suggestions, evidence in made
    ]
    return dict(connection.execute(_INSERT, rows).all()) if rows else {}


def add(
    connection: sa.Connection,
    tagging: Tagging,
    model_version: int,
    suggestions: list[Suggestion],
    evidence: Sequence[WeightedSentence] = (),
) -> int:
    """Stores a proposal and returns its key. The document takes its place in the queue from it."""
    update(connection, tagging, certainty=certainty(suggestions))
    pks = _insert(connection, model_version, [NewProposal(tagging, suggestions, evidence)])
    return pks[tagging.document.pk]


def put_all(
    connection: sa.Connection, taxonomy_pk: int, model_version: int, made: Sequence[NewProposal]
) -> None:
    """Stores proposals as the newest of their documents.

    A document that was reviewed meanwhile keeps the proposal that its reviewer saw, and one that
    was marked again meanwhile stays stale.
    """
    found = by_id(connection, taxonomy_pk, (each.tagging.document.id for each in made))
    stale = {tagging.document.pk: tagging.stale for tagging in found.values()}
    wanted = [each for each in made if stale.get(each.tagging.document.pk)]
    pks, changes = _insert(connection, model_version, wanted), {}
    for before, suggestions, _ in wanted:
        key = before.document.pk
        changes[key] = {
            "proposal_pk": pks[key],
            "certainty": certainty(suggestions),
            "stale": max(0, stale[key] - before.stale),
        }
    update_all(connection, taxonomy_pk, changes)


def _suggestion(stored: dict[str, Any]) -> Suggestion:
    evidence = None
    if found := stored.get("evidence"):  # older releases stored no such key
        names = [NameMatch(**each) for each in found["names"]]
        similar = [SimilarDocument(**each) for each in found["similar"]]
        evidence = Evidence(found["passage"], found["page"], names, similar)
    return Suggestion(
        stored["id"], stored["label"], stored["confidence"], stored["selected"], evidence
    )


def find(connection: sa.Connection, pk: int | None) -> Proposal | None:
    row = connection.execute(proposals.select().where(proposals.c.pk == pk)).first()
    if row is None:
        return None
    suggestions = [_suggestion(each) for each in row.suggestions]
    evidence = [WeightedSentence(**each) for each in row.evidence]
    return Proposal(
        row.pk, row.document_pk, row.taxonomy_pk, row.model_version, suggestions, evidence
    )


def _is_replaced() -> sa.ColumnElement[bool]:
    newer = proposals.alias()
    successors = sa.select(sa.func.count()).where(
        newer.c.document_pk == proposals.c.document_pk,
        newer.c.taxonomy_pk == proposals.c.taxonomy_pk,
        newer.c.pk > proposals.c.pk,
    )
    long_ago = sa.or_(
        *(
            successors.where(newer.c.created < now() - kept).scalar_subquery() >= times
            for times, kept in KEPT_AFTER_REPLACEMENTS.items()
        )
    )
    used = (
        sa.exists().where(table.c.proposal_pk == proposals.c.pk) for table in (reviews, taggings)
    )
    return ~sa.or_(*used) & long_ago


def replaced(connection: sa.Connection) -> list[int]:
    """Lists the keys of the proposals that were replaced long ago and that no review answered."""
    query = sa.select(proposals.c.pk).where(_is_replaced()).order_by(proposals.c.pk)
    return list(connection.scalars(query))


def remove_replaced(connection: sa.Connection, pks: Collection[int]) -> list[int]:
    """Deletes those of the replaced proposals that no review has answered since."""
    delete = proposals.delete().where(_is_replaced(), among(proposals.c.pk, pks))
    return list(connection.scalars(delete.returning(proposals.c.pk)))
