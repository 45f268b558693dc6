"""The documents that an export takes when none are chosen."""

from tagger.domain.library import Shelf
from tagger.services.home import Home
from tagger.services.taxonomies import TaxonomyEntry
from tagger.storage import browsing


def tagged_keys(home: Home, entry: TaxonomyEntry, *, automatic: bool = False) -> list[int]:
    """Of the reviewed documents and, if asked, of those with automatic tags."""
    shelves = [Shelf.REVIEWED, Shelf.AUTOMATIC] if automatic else [Shelf.REVIEWED]
    with home.database.read() as connection:
        return browsing.tagged(connection, entry.pk, shelves)
