"""Loads the reviews as the examples that a model learns from."""

from collections.abc import Iterator, Sequence
from itertools import batched

from tagger.domain.reviews import Example
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.services.transactions import LOADED_AT_ONCE
from tagger.storage.review import reviews


def current_review_pks(home: Home, entry: TaxonomyEntry) -> list[int]:
    """Lists the keys of the reviews that a model can learn from, oldest first."""
    with home.database.read() as connection:
        return reviews.current_pks(connection, entry.pk)


def reviewed_documents(home: Home, pks: Sequence[int]) -> Iterator[list[reviews.ReviewedDocument]]:
    """Yields reviewed documents in batches, and holds no transaction while the caller works."""
    for some in batched(pks, LOADED_AT_ONCE):
        with home.database.read() as connection:
            batch = reviews.with_documents(connection, some)
        yield batch


def examples(home: Home, review_pks: Sequence[int]) -> Iterator[Example]:
    for batch in reviewed_documents(home, review_pks):
        for each in batch:
            review, side = each.review, each.side
            if side:
                yield Example(each.document.id, each.text, review.labels, side, review.revision)
