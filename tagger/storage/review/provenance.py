"""How and when documents got their tags, for many at once."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from tagger.domain.reviews import Decision, Source
from tagger.storage.schema.documents import batches, documents
from tagger.storage.schema.reviews import decisions, proposals, reviews
from tagger.storage.schema.taggings import taggings
from tagger.storage.sql.key_lists import among, fetch_keys


def kept_decisions(connection: sa.Connection, pks: Collection[int]) -> dict[int, list[Decision]]:
    """Loads each review's decisions as they were made, apart from the rejections."""
    kept = among(decisions.c.review_pk, pks) & (decisions.c.source != Source.REJECTED)
    found: dict[int, list[Decision]] = {}
    query = sa.select(*decisions.c["review_pk", "concept", "source", "confidence"]).where(kept)
    for pk, concept, source, confidence in connection.execute(
        query.order_by(*decisions.primary_key)
    ).all():
        found.setdefault(pk, []).append(Decision(concept, Source(source), confidence))
    return found


def model_versions(connection: sa.Connection, pks: Collection[int]) -> dict[int, int]:
    """Finds, for each review, the model version of the proposal that it answered."""
    query = sa.select(reviews.c.pk, proposals.c.model_version).where(among(reviews.c.pk, pks))
    return dict(connection.execute(query.where(proposals.c.pk == reviews.c.proposal_pk)).all())


def tagged_since(connection: sa.Connection, taxonomy_pk: int, time: datetime) -> list[int]:
    """Lists the keys of the documents that got their review or automatic tags since the time."""
    standing = reviews.c.pk == sa.func.coalesce(taggings.c.review_pk, taggings.c.automatic_pk)
    query = sa.select(taggings.c.document_pk).where(taggings.c.taxonomy_pk == taxonomy_pk)
    return fetch_keys(connection, query.where(standing, reviews.c.created >= time))


def in_batch(connection: sa.Connection, name_or_number: str) -> list[int]:
    named = (batches.c.name == name_or_number) | (sa.cast(batches.c.pk, sa.Text) == name_or_number)
    return fetch_keys(connection, sa.select(documents.c.pk).join(batches).where(named))
