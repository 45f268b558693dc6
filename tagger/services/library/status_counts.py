"""Counts the documents by their status."""

from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.storage.library import status_counts
from tagger.storage.library.status_counts import StatusCounts


def count_documents(home: Home, entry: TaxonomyEntry | None) -> StatusCounts:
    with home.database.read() as connection:
        return status_counts.counts(connection, entry.pk if entry else None)
