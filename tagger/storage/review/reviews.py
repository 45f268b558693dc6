"""Reviews and their decisions."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from tagger.domain.documents import ReadState, Text
from tagger.domain.reviews import Decision, Side, Source
from tagger.storage.documents.documents import COLUMNS, Document, from_row
from tagger.storage.schema.base import now
from tagger.storage.schema.documents import documents, texts
from tagger.storage.schema.reviews import decisions, reviews
from tagger.storage.schema.taggings import taggings
from tagger.storage.schema.taxonomies import concepts
from tagger.storage.sql.key_lists import GIVEN_KEYS, among, key_table, numbers
from tagger.storage.tagging.taggings import NOT_BINNED, Tagging


@dataclass(frozen=True)
class Review:
    pk: int
    labels: tuple[str, ...]  # with merged concepts replaced
    author: str
    created: datetime
    imported: bool
    revision: int
    proposal_pk: int | None
    automatic: bool
    note: str
    annotation: str | None = None  # in Label Studio, that it was pulled from
    annotation_digest: str | None = None


@dataclass(frozen=True)
class ReviewedDocument:
    document: Document
    text: Text
    side: Side | None  # a file that has not been read has none
    review: Review


_INSERT = reviews.insert().returning(reviews.c.document_pk, reviews.c.pk)
_CONCEPT = (concepts.c.taxonomy_pk == reviews.c.taxonomy_pk) & (
    concepts.c.id == decisions.c.concept
)
_MERGED = sa.func.nullif(concepts.c.merged_into, "")
_KEPT = (
    sa.select(decisions.c.review_pk, sa.func.coalesce(_MERGED, decisions.c.concept))
    .select_from(decisions.join(reviews).outerjoin(concepts, _CONCEPT))
    .where(among(decisions.c.review_pk, GIVEN_KEYS))
    .where(decisions.c.source != Source.REJECTED)
)
_COLUMNS = [reviews.c[field.name] for field in fields(Review) if field.name != "labels"]
_BY_PKS = sa.select(*_COLUMNS).where(among(reviews.c.pk, GIVEN_KEYS))
_WITH_DOCUMENTS = (
    sa.select(*COLUMNS, documents.c.side, texts.c.body, reviews.c.pk)
    .select_from(reviews.join(documents).outerjoin(texts))
    .where(among(reviews.c.pk, GIVEN_KEYS))
    .order_by(reviews.c.pk)
)
_LAST = sa.select(sa.func.max(reviews.c.pk)).where(
    reviews.c.document_pk == sa.bindparam("document"),
    reviews.c.taxonomy_pk == sa.bindparam("taxonomy"),
)
_LAST_IMPORTED = _LAST.where(reviews.c.imported, reviews.c.annotation.is_(None))
_LAST_MADE_HERE = _LAST.where(~reviews.c.imported, ~reviews.c.automatic)
_LAST_PULLED = _LAST.where(reviews.c.annotation.is_not(None)).group_by(reviews.c.annotation)


def add_all(
    connection: sa.Connection,
    taxonomy_pk: int,
    made: Mapping[int, Sequence[Decision]],
    *,
    author: str,
    revision: int,
    imported: bool = False,
    proposal_pk: int | None = None,
    automatic: bool = False,
    note: str = "",
    annotation: tuple[str, str] | tuple[None, None] = (None, None),
) -> dict[int, int]:
    """Stores a review for each document, with its decisions. Returns their keys, by document."""
    if not made:
        return {}
    shared = {
        "created": now(),
        "taxonomy_pk": taxonomy_pk,
        "author": author,
        "revision": revision,
        "imported": imported,
        "proposal_pk": proposal_pk,
        "automatic": automatic,
        "note": note,
        "annotation": annotation[0],
        "annotation_digest": annotation[1],
    }
    values = (sa.literal(value, reviews.c[name].type) for name, value in shared.items())
    insert = _INSERT.from_select(
        ["document_pk", *shared], sa.select(numbers(key_table(made)), *values)
    )
    pks: dict[int, int] = dict(connection.execute(insert).all())
    if rows := [vars(each) | {"review_pk": pks[pk]} for pk, own in made.items() for each in own]:
        connection.execute(decisions.insert(), rows)
    return pks


def add(connection: sa.Connection, tagging: Tagging, made: Sequence[Decision], **facts: Any) -> int:
    pk = tagging.document.pk
    return add_all(connection, tagging.taxonomy_pk, {pk: made}, **facts)[pk]


def by_pk(connection: sa.Connection, pks: Collection[int | None]) -> dict[int | None, Review]:
    """Loads reviews, by their keys. Keys that are None are passed over."""
    if not (keys := list(filter(None, pks))):
        return {}
    labels = defaultdict(set)
    for pk, concept in connection.execute(_KEPT, {"keys": keys}).all():
        labels[pk].add(concept)
    rows = connection.execute(_BY_PKS, {"keys": keys}).all()
    return {pk: Review(pk, tuple(sorted(labels[pk])), *rest) for pk, *rest in rows}


def decisions_of(connection: sa.Connection, pk: int) -> list[Decision]:
    """Lists a review's decisions as they were made, whatever has been merged since."""
    rows = connection.execute(decisions.select().filter_by(review_pk=pk).order_by("concept"))
    return [Decision(row.concept, Source(row.source), row.confidence) for row in rows]


def _last(connection: sa.Connection, query: sa.Executable, tagging: Tagging) -> list[int]:
    key = {"document": tagging.document.pk, "taxonomy": tagging.taxonomy_pk}
    return list(filter(None, connection.scalars(query, key)))


def last_imported(connection: sa.Connection, tagging: Tagging) -> Review | None:
    """Finds the document's last review that was imported from a catalogue."""
    return next(iter(by_pk(connection, _last(connection, _LAST_IMPORTED, tagging)).values()), None)


def last_made_here(connection: sa.Connection, tagging: Tagging) -> int:
    """Finds the key of the document's last review that a person made in Tagger, or 0."""
    return max(_last(connection, _LAST_MADE_HERE, tagging), default=0)


def pulled(connection: sa.Connection, tagging: Tagging) -> dict[str | None, Review]:
    """Finds the last review that each of the document's Label Studio annotations gave."""
    pks = _last(connection, _LAST_PULLED, tagging)
    return {each.annotation: each for each in by_pk(connection, pks).values()} if pks else {}


def current_pks(connection: sa.Connection, taxonomy_pk: int) -> list[int]:
    """Lists the key of the review that counts for each document that is read, oldest first."""
    query = sa.select(taggings.c.review_pk).join(documents).order_by(taggings.c.review_pk)
    query = query.where(taggings.c.taxonomy_pk == taxonomy_pk, taggings.c.review_pk.is_not(None))
    return list(connection.scalars(query.where(documents.c.state == ReadState.READ)))


def with_documents(connection: sa.Connection, pks: Sequence[int]) -> list[ReviewedDocument]:
    found = by_pk(connection, pks)
    made = []
    for *columns, side, body, pk in connection.execute(_WITH_DOCUMENTS, {"keys": list(pks)}).all():
        document = from_row(columns)
        text = Text(document.title, body or "")
        made.append(ReviewedDocument(document, text, Side(side) if side else None, found[pk]))
    return made


def count_since(connection: sa.Connection, taxonomy_pk: int, review_pk: int) -> int:
    """Counts the documents outside the bin whose review that counts is newer than this one."""
    newer = (
        (taggings.c.taxonomy_pk == taxonomy_pk) & (taggings.c.review_pk > review_pk) & NOT_BINNED
    )
    return connection.execute(sa.select(sa.func.count()).where(newer)).scalar_one()


def newest_time(connection: sa.Connection, taxonomy_pk: int) -> datetime:
    """Finds when the last review that counts was made. The taxonomy must have one."""
    newest = sa.select(sa.func.max(taggings.c.review_pk))
    newest = newest.where(taggings.c.taxonomy_pk == taxonomy_pk)
    query = sa.select(reviews.c.created).where(reviews.c.pk == newest.scalar_subquery())
    created: datetime = connection.execute(query).scalar_one()
    return created
