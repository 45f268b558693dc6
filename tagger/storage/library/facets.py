"""The batches and languages that documents can be filtered by."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from tagger.storage.schema.documents import batches, documents

MOST_BATCHES = 500


@dataclass(frozen=True)
class ListedBatch:
    pk: int
    name: str
    created: datetime


@dataclass(frozen=True)
class Facets:
    batches: list[ListedBatch]  # the newest first
    languages: list[str]


def find(connection: sa.Connection) -> Facets:
    used = sa.exists().where(documents.c.batch_pk == batches.c.pk)
    newest = batches.select().where(used).order_by(batches.c.pk.desc()).limit(MOST_BATCHES)
    language = documents.c.language
    languages = sa.select(language).where(language != "").distinct().order_by(language)
    return Facets(
        [ListedBatch(row.pk, row.name, row.created) for row in connection.execute(newest)],
        list(connection.scalars(languages)),
    )


def has_language(connection: sa.Connection, code: str) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(documents.c.language == code))))
