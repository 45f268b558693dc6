"""The bin: documents that count for nothing until they are restored or erased."""

from collections.abc import Sequence

from tagger.domain.documents import ReadState
from tagger.services.home import Home
from tagger.services.tagging.rescoring import rescore_after_reviews
from tagger.services.transactions import for_keys
from tagger.storage.documents import bin, documents
from tagger.storage.library import browsing
from tagger.storage.sql.database import Connection
from tagger.storage.taxonomy import taxonomies


def rescore_in_all_taxonomies(connection: Connection, keys: Sequence[int]) -> None:
    """Asks for the new proposals that these documents' reviews call for, in every taxonomy.

    A review that goes or returns matters as much to the waiting documents as a new one.
    """
    for entry in taxonomies.entries(connection):
        found = browsing.taggings_of(connection, entry.pk, keys)
        rescore_after_reviews(connection, entry, [t.document.pk for t in found if t.review_pk])


def move_to_bin(home: Home, keys: Sequence[int]) -> list[int]:
    """Moves documents to the bin, in every taxonomy. Returns the keys of those that moved."""

    def move(connection: Connection, some: list[int]) -> list[int]:
        moved = bin.put(connection, some)
        rescore_in_all_taxonomies(connection, moved)
        return moved

    return for_keys(home, keys, move)


def take_out(connection: Connection, keys: Sequence[int]) -> list[int]:
    """Restores documents from the bin in the caller's transaction, and returns their keys."""
    binned = [each.pk for each in bin.in_states(connection, keys, [ReadState.BINNED])]
    documents.restore(connection, binned)
    rescore_in_all_taxonomies(connection, binned)
    return binned


def restore(home: Home, keys: Sequence[int]) -> list[int]:
    return for_keys(home, keys, take_out)
