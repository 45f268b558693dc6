"""The tags that each document stands under, for browsing and filtering by branch.

They are those of its review, else its automatic tags, else the ticks of its proposal. Ancestors
need not be filed, so that moving a concept changes nothing here.
"""

from collections.abc import Collection

import sqlalchemy as sa

from tagger.domain.reviews import Source
from tagger.storage.schema.reviews import decisions, proposals
from tagger.storage.schema.taggings import filings, taggings
from tagger.storage.schema.taxonomies import concepts
from tagger.storage.sql.dialects import json_items
from tagger.storage.sql.key_lists import GIVEN_KEYS, among

_TAXONOMY = sa.bindparam("taxonomy", type_=sa.Integer)
_REVIEW = sa.func.coalesce(taggings.c.review_pk, taggings.c.automatic_pk)
_OWN = sa.select(taggings.c.document_pk).where(
    taggings.c.taxonomy_pk == _TAXONOMY, among(taggings.c.document_pk, GIVEN_KEYS)
)
_DECIDED = _OWN.add_columns(decisions.c.concept).where(
    decisions.c.review_pk == _REVIEW, decisions.c.source != Source.REJECTED
)
_PROPOSED = json_items(proposals.c.suggestions).table_valued(sa.column("value", sa.JSON))
_TICKED = (
    _OWN.add_columns(_PROPOSED.c.value["id"].as_string())
    .select_from(taggings.join(proposals).join(_PROPOSED, sa.true()))
    .where(_REVIEW.is_(None), _PROPOSED.c.value["selected"].as_boolean())
)
_TAGS = sa.union_all(_DECIDED, _TICKED).subquery()
# Not a join, which SQLite would start from all the concepts.
_STANDING = (
    sa.select(sa.func.coalesce(sa.func.nullif(concepts.c.merged_into, ""), concepts.c.id))
    .where(concepts.c.taxonomy_pk == _TAXONOMY, concepts.c.id == _TAGS.c.concept)
    .scalar_subquery()
)
_FILE = filings.insert().from_select(
    ["document_pk", "taxonomy_pk", "concept"],
    sa.select(_TAGS.c.document_pk, _TAXONOMY, _STANDING).where(_STANDING.is_not(None)).distinct(),
)
_CLEAR = filings.delete().where(
    filings.c.taxonomy_pk == _TAXONOMY, among(filings.c.document_pk, GIVEN_KEYS)
)


def refile(connection: sa.Connection, taxonomy_pk: int, document_pks: Collection[int]) -> None:
    """Files documents anew under the tags that they stand under."""
    for statement in (_CLEAR, _FILE):
        connection.execute(statement, {"taxonomy": taxonomy_pk, "keys": list(document_pks)})


def under(taxonomy_pk: int, concepts: Collection[str]) -> sa.ColumnElement[bool]:
    """Builds the condition on taggings that the document is filed under one of the concepts."""
    filed = sa.select(filings.c.document_pk).where(
        filings.c.taxonomy_pk == taxonomy_pk, among(filings.c.concept, concepts)
    )
    return taggings.c.document_pk.in_(filed)
