"""The tags that each document stands under, for browsing and filtering by branch.

They are those of its review, else its automatic tags, else the ticks of its proposal. Ancestors
need not be filed, so that moving a concept changes nothing here.
"""

from collections.abc import Collection

import sqlalchemy as sa

from tagger.storage.key_lists import among
from tagger.storage.schema.taggings import filings, taggings

# Plain SQL, because an import runs these for every record.
_CLEAR = "DELETE FROM filings WHERE document_pk = :document AND taxonomy_pk = :taxonomy"
_FILE = """
    WITH own AS (
        SELECT coalesce(review_pk, automatic_pk) AS review_pk, proposal_pk FROM taggings
        WHERE document_pk = :document AND taxonomy_pk = :taxonomy
    ), tags AS (
        SELECT concept FROM own JOIN decisions USING (review_pk) WHERE source != 'rejected'
        UNION ALL
        SELECT json_extract(value, '$.id')
        FROM own JOIN proposals ON pk = proposal_pk, json_each(suggestions)
        WHERE review_pk IS NULL AND json_extract(value, '$.selected')
    )
    INSERT OR IGNORE INTO filings (document_pk, taxonomy_pk, concept)
    SELECT :document, :taxonomy, coalesce(nullif(merged_into, ''), id)
    FROM tags CROSS JOIN concepts ON taxonomy_pk = :taxonomy AND id = concept
"""


def refile(connection: sa.Connection, taxonomy_pk: int, document_pk: int) -> None:
    for statement in (_CLEAR, _FILE):
        connection.exec_driver_sql(statement, {"taxonomy": taxonomy_pk, "document": document_pk})


def under(taxonomy_pk: int, concepts: Collection[str]) -> sa.ColumnElement[bool]:
    """A condition on taggings: the document is filed under one of the concepts."""
    filed = sa.select(filings.c.document_pk).where(
        filings.c.taxonomy_pk == taxonomy_pk, among(filings.c.concept, concepts)
    )
    return taggings.c.document_pk.in_(filed)
