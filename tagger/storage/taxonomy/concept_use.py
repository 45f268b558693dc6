"""The documents that are tagged with a concept, as far as edits to the concept touch them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from tagger.storage.schema.taggings import filings, taggings
from tagger.storage.sql.dialects import upsert
from tagger.storage.sql.key_lists import among
from tagger.storage.tagging.tag_index import refile, under
from tagger.storage.tagging.taggings import AUTOMATIC, NOT_BINNED


@dataclass(frozen=True)
class ConceptUse:
    """How many reviewed documents, and how many with automatic tags, have a concept."""

    reviewed: int
    automatic: int


_REVIEWED = taggings.c.review_pk.is_not(None)


def of_any(connection: sa.Connection, taxonomy_pk: int, ids: Collection[str]) -> ConceptUse:
    """Counts the documents outside the bin that are tagged with any of the concepts."""
    counts = sa.select(sa.func.count().filter(_REVIEWED), sa.func.count().filter(AUTOMATIC))
    query = counts.select_from(taggings).where(taggings.c.taxonomy_pk == taxonomy_pk, NOT_BINNED)
    return ConceptUse(*connection.execute(query.where(under(taxonomy_pk, ids))).one())


def reviews_of_each(
    connection: sa.Connection, taxonomy_pk: int, ids: Collection[str]
) -> dict[str, int]:
    """Counts the reviewed documents of each concept. Concepts without any are left out."""
    tagging = (taggings.c.taxonomy_pk == taxonomy_pk) & (
        taggings.c.document_pk == filings.c.document_pk
    )
    query = sa.select(filings.c.concept, sa.func.count()).where(
        filings.c.taxonomy_pk == taxonomy_pk,
        among(filings.c.concept, ids),
        sa.exists().where(tagging, _REVIEWED, NOT_BINNED),
    )
    return {row[0]: row[1] for row in connection.execute(query.group_by(filings.c.concept))}


def refile_merged(
    connection: sa.Connection, taxonomy_pk: int, successors: Mapping[str, str]
) -> None:
    """Files the documents of each merged concept under the one that now stands for it."""
    moved = sa.select(*filings.c["document_pk", "taxonomy_pk"], sa.bindparam("new", type_=sa.Text))
    own = (filings.c.taxonomy_pk == taxonomy_pk) & (filings.c.concept == sa.bindparam("old"))
    if successors:
        pairs = [{"old": old, "new": new} for old, new in successors.items()]
        insert = upsert(connection, filings).from_select(list(filings.c), moved.where(own))
        connection.execute(insert.on_conflict_do_nothing(), pairs)
        connection.execute(filings.delete().where(own), pairs)


def refile_unmerged(connection: sa.Connection, taxonomy_pk: int, ids: Collection[str]) -> None:
    """Files anew the documents of concepts that no longer stand for one merged into them."""
    own = sa.select(taggings.c.document_pk).where(taggings.c.taxonomy_pk == taxonomy_pk)
    refile(connection, taxonomy_pk, connection.scalars(own.where(under(taxonomy_pk, ids))).all())
