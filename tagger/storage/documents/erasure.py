"""Erases documents, and takes their titles out of the evidence of other proposals."""

import json
import re
from collections.abc import Collection, Sequence, Set

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.storage.documents.bin import in_states
from tagger.storage.schema.documents import batches, documents
from tagger.storage.schema.reviews import proposals, reviews
from tagger.storage.sql.key_lists import among, fetch_keys

PROPOSALS_AT_ONCE = 2000
_SIMILAR_ID = re.compile(r'\{"id": ("(?:[^"\\]|\\.)*"), "title": ')


def ever_reviewed(connection: sa.Connection, keys: Collection[int]) -> list[int]:
    """Picks the documents that ever had a review in any taxonomy, automatic tags apart."""
    query = sa.select(reviews.c.document_pk).where(among(reviews.c.document_pk, keys))
    return fetch_keys(connection, query.where(~reviews.c.automatic).distinct())


def proposals_citing(
    connection: sa.Connection, ids: Set[str], after: int
) -> tuple[list[int], int | None]:
    """Finds the proposals that name one of the documents as similar, in one batch after a key.

    It also returns the key of the last proposal that it read, or None if none was left.
    """
    stored = sa.cast(proposals.c.suggestions, sa.Text)
    query = sa.select(proposals.c.pk, stored).where(proposals.c.pk > after).order_by(proposals.c.pk)
    rows = connection.execute(query.limit(PROPOSALS_AT_ONCE)).all()
    spelt = set(map(json.dumps, ids))
    found = [pk for pk, written in rows if not spelt.isdisjoint(_SIMILAR_ID.findall(written))]
    return found, rows[-1].pk if rows else None


def remove_citations(connection: sa.Connection, proposal_pks: Sequence[int], ids: Set[str]) -> None:
    """Takes the documents out of the similar ones that the proposals give as evidence."""
    query = sa.select(proposals.c.pk, proposals.c.suggestions)
    for pk, suggestions in connection.execute(query.where(proposals.c.pk.in_(proposal_pks))).all():
        for evidence in filter(None, (each.get("evidence") for each in suggestions)):
            evidence["similar"] = [each for each in evidence["similar"] if each["id"] not in ids]
        connection.execute(
            proposals.update().where(proposals.c.pk == pk).values(suggestions=suggestions)
        )


def erase(connection: sa.Connection, keys: Collection[int]) -> dict[int, str | None]:
    """Deletes the documents that are in the bin, with all they own. Returns their files' hashes."""
    binned = [document.pk for document in in_states(connection, keys, [ReadState.BINNED])]
    delete = documents.delete().where(documents.c.pk.in_(binned))
    rows = connection.execute(delete.returning(documents)).all()
    # A batch can be named after its only file.
    used = sa.exists().where(documents.c.batch_pk == batches.c.pk)
    connection.execute(batches.delete().where(batches.c.pk.in_({r.batch_pk for r in rows}), ~used))
    return {row.pk: row.original for row in rows}


def unused_originals(connection: sa.Connection, hashes: Collection[str]) -> set[str]:
    """Picks the hashes of the files that no document refers to."""
    query = sa.select(documents.c.original).where(among(documents.c.original, hashes))
    return set(hashes).difference(connection.scalars(query))


def remove_unreviewed(connection: sa.Connection, ids: Sequence[str]) -> dict[str, str]:
    """Deletes those of the documents that have no review. Returns their files' hashes, by id."""
    reviewed = sa.exists().where(reviews.c.document_pk == documents.c.pk)
    delete = documents.delete().where(documents.c.id.in_(ids), ~reviewed)
    removed = connection.execute(delete.returning(documents.c.id, documents.c.original))
    return {id_: hash_ for id_, hash_ in removed if hash_}
