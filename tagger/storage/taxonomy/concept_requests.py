"""Reviewers' requests for concepts that the taxonomy lacks."""

from dataclasses import dataclass, fields
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from tagger.storage.schema.base import now
from tagger.storage.schema.documents import documents
from tagger.storage.schema.taxonomies import concept_requests as requests
from tagger.storage.tagging.taggings import Tagging


class RequestState(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DECLINED = "declined"


@dataclass(frozen=True)
class ConceptRequest:
    pk: int
    created: datetime
    author: str
    label: str
    parent: str | None
    note: str
    document: str | None  # none once it has been erased
    document_title: str | None
    state: str
    decided: datetime | None
    decided_by: str
    reason: str
    concept: str | None
    owed: bool


_OF_DOCUMENT = {
    "document": documents.c.id,
    "document_title": sa.func.coalesce(sa.func.nullif(documents.c.title, ""), documents.c.name),
}
_COLUMNS = {**requests.c, **_OF_DOCUMENT}
_SELECT = sa.select(*(_COLUMNS[field.name] for field in fields(ConceptRequest))).select_from(
    requests.outerjoin(documents)
)
_OPEN = requests.c.state == RequestState.OPEN


def add(connection: sa.Connection, taxonomy_pk: int, **values: Any) -> int:
    """Stores a request and returns its key. Asking twice for the very same thing makes only one."""
    row = values | {"taxonomy_pk": taxonomy_pk, "state": RequestState.OPEN}
    insert = requests.insert().values(row).returning(requests.c.pk)
    same = connection.scalar(sa.select(requests.c.pk).filter_by(**row))
    return int(same or connection.execute(insert).scalar_one())


def find(connection: sa.Connection, taxonomy_pk: int, pk: int) -> ConceptRequest | None:
    query = _SELECT.where(requests.c.taxonomy_pk == taxonomy_pk, requests.c.pk == pk)
    row = connection.execute(query).first()
    return ConceptRequest(*row) if row else None


def listed(
    connection: sa.Connection, taxonomy_pk: int, limit: int, offset: int
) -> list[ConceptRequest]:
    """Lists the open requests, oldest first, and then the decided ones, latest first."""
    query = _SELECT.where(requests.c.taxonomy_pk == taxonomy_pk)
    query = query.order_by(requests.c.decided.desc().nulls_first(), requests.c.pk)
    return [ConceptRequest(*row) for row in connection.execute(query.limit(limit).offset(offset))]


def count_open(connection: sa.Connection, taxonomy_pk: int) -> int:
    query = sa.select(sa.func.count()).where(requests.c.taxonomy_pk == taxonomy_pk, _OPEN)
    return connection.execute(query).scalar_one()


def decide(connection: sa.Connection, pk: int, state: RequestState, by: str, **more: Any) -> None:
    values = more | {"state": state, "decided": now(), "decided_by": by}
    connection.execute(requests.update().where(requests.c.pk == pk).values(values))


def _owed_to(tagging: Tagging) -> sa.ColumnElement[bool]:
    own = requests.c.document_pk == tagging.document.pk
    return own & (requests.c.taxonomy_pk == tagging.taxonomy_pk) & requests.c.owed


def owed(connection: sa.Connection, tagging: Tagging) -> list[str]:
    """Lists the concepts that were requested for the document, and await its first review."""
    return list(connection.scalars(sa.select(requests.c.concept).where(_owed_to(tagging))))


def settle(connection: sa.Connection, tagging: Tagging) -> None:
    """Notes that no requested concept is owed to the document any more."""
    connection.execute(requests.update().where(_owed_to(tagging)).values(owed=False))
