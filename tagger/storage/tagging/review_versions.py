"""What a running model should know of each reviewed document."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.storage.schema.documents import corrections, documents
from tagger.storage.schema.taggings import taggings
from tagger.storage.sql.dialects import json_object_of


@dataclass(frozen=True)
class ReviewVersions:
    """Which review and which text count for each reviewed document, both by the document's id."""

    reviews: dict[str, int] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)  # a mark that changes with the text


def stamp(connection: sa.Connection, taxonomy_pk: int) -> Hashable:
    """Returns a value that changes whenever `current` does.

    It costs far less than `current`, and new proposals leave it alone.
    """
    reviewed = (taggings.c.taxonomy_pk == taxonomy_pk) & taggings.c.review_pk.is_not(None)
    others = [state for state in ReadState if state is not ReadState.READ]
    idle = sa.select(documents.c.pk).where(
        documents.c.state.in_(others),
        sa.exists().where(reviewed, taggings.c.document_pk == documents.c.pk),
    )
    return (
        connection.execute(
            sa.select(sa.func.count(), sa.func.max(taggings.c.review_pk)).where(reviewed)
        ).one(),
        connection.scalar(sa.select(sa.func.max(corrections.c.pk))),
        frozenset(connection.scalars(idle)),
    )


def current(connection: sa.Connection, taxonomy_pk: int) -> ReviewVersions:
    # With the key, since an erased document's id can be given to another text.
    mark = sa.cast(documents.c.pk, sa.Text) + "." + sa.cast(documents.c.edition, sa.Text)
    # As JSON, because the worker asks before each batch, and rows take several times as long.
    by_id = (json_object_of(documents.c.id, v) for v in (taggings.c.review_pk, mark))
    query = sa.select(*by_id).select_from(taggings.join(documents))
    query = query.where(taggings.c.taxonomy_pk == taxonomy_pk, taggings.c.review_pk.is_not(None))
    row = connection.execute(query.where(documents.c.state == ReadState.READ)).one()
    return ReviewVersions(*(each or {} for each in row))
