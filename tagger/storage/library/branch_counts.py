"""Counts the distinct documents in every branch of a taxonomy, with one matrix product."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import sqlalchemy as sa
from scipy import sparse

from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.storage.schema.taggings import filings
from tagger.storage.sql.dialects import json_array_of

# One row, so that Python's work does not grow with the library and hold up other requests.
_JOINED = sa.func.aggregate_strings(sa.cast(filings.c.document_pk, sa.Text), ",")
_BY_CONCEPT = (
    sa.select(filings.c.concept, sa.func.count().label("size"), _JOINED.label("listed"))
    .where(filings.c.taxonomy_pk == sa.bindparam("taxonomy"))
    .group_by(filings.c.concept)
    .subquery()
)
_FILED = sa.select(
    json_array_of(_BY_CONCEPT.c.concept),
    json_array_of(_BY_CONCEPT.c.size),
    sa.func.aggregate_strings(_BY_CONCEPT.c.listed, ","),
)


def _marking(columns: np.ndarray, sizes: list[int]) -> sparse.csr_array:
    """Builds a matrix that marks the columns, which come row after row, with each row's size."""
    marks = np.ones(len(columns), bool), columns, np.cumsum([0, *sizes])
    return sparse.csr_array(marks, shape=(len(sizes), columns.max(initial=0) + 1))


@lru_cache(maxsize=4)
def _ancestry(taxonomy: Taxonomy) -> tuple[dict[str, int], sparse.csr_array]:
    """Numbers the concepts, and builds a matrix whose rows mark each one and its ancestors."""
    numbers = {id_: number for number, id_ in enumerate(taxonomy.concepts)}
    above: list[set[int]] = []
    for number, concept in enumerate(taxonomy.concepts.values()):
        above.append({number}.union(*(above[numbers[parent]] for parent in concept.parents)))
    columns = np.fromiter(chain.from_iterable(above), np.int64)
    return numbers, _marking(columns, list(map(len, above)))


def count_branches(
    connection: sa.Connection, taxonomy_pk: int, taxonomy: Taxonomy, keys: Sequence[int]
) -> dict[str, int]:
    """Counts the documents with these keys in each branch. A branch without any is left out."""
    if not keys:
        return {}
    ids, sizes, listed = connection.execute(_FILED, {"taxonomy": taxonomy_pk}).one()
    filed = _marking(np.fromstring(listed or "", np.int64, sep=","), sizes or [])
    filed.data = np.isin(filed.indices, keys)
    filed.eliminate_zeros()
    numbers, ancestry = _ancestry(taxonomy)
    live = {row: numbers[id_] for row, id_ in enumerate(ids or []) if id_ in numbers}
    under = ancestry[list(live.values())].T.tocsr() @ filed[list(live)]
    return {id_: n for id_, n in zip(numbers, np.diff(under.indptr).tolist(), strict=False) if n}
