"""The bin: documents that count for nothing until they are restored or erased."""

import shutil
from collections.abc import Iterable, Iterator, Sequence, Set

from tagger.domain.accounts import User
from tagger.domain.documents import ReadState, Text
from tagger.services.documents import cache_erasure
from tagger.services.home import Home
from tagger.services.library.bulk import for_keys, in_turns
from tagger.services.tagging.rescoring import rescore_after_reviews
from tagger.storage.backends.sqlite import EARLIER
from tagger.storage.documents import bin, documents, search
from tagger.storage.library import browsing
from tagger.storage.sql.database import Connection
from tagger.storage.taxonomy import taxonomies


def rescore_around(connection: Connection, keys: Sequence[int]) -> None:
    """A review that goes or returns matters as much to the waiting documents as a new one."""
    for entry in taxonomies.entries(connection):
        found = browsing.taggings_of(connection, entry.pk, keys)
        rescore_after_reviews(connection, entry, [t.document.pk for t in found if t.review_pk])


def move_to_bin(home: Home, keys: Sequence[int]) -> list[int]:
    """In every taxonomy. Returns the keys of the documents that moved."""

    def move(connection: Connection, some: list[int]) -> list[int]:
        moved = bin.put(connection, some)
        rescore_around(connection, moved)
        return moved

    return for_keys(home, keys, move)


def take_out(connection: Connection, keys: Sequence[int]) -> list[int]:
    binned = [each.pk for each in bin.in_states(connection, keys, [ReadState.BINNED])]
    documents.restore(connection, binned)
    rescore_around(connection, binned)
    return binned


def restore(home: Home, keys: Sequence[int]) -> list[int]:
    return for_keys(home, keys, take_out)


def erase(home: Home, actor: User, keys: Sequence[int]) -> list[int]:
    """Erases those that are in the bin. Their rows go late, so a failed run can be repeated."""
    actor.require_admin()
    with home.database.read() as connection:
        binned = {each.pk: each for each in bin.in_states(connection, keys, [ReadState.BINNED])}
        reviewed = {binned[key].id for key in bin.ever_reviewed(connection, binned)}
    if not binned:
        return []
    cache_erasure.forget(home, _editions(home, binned.values()))
    if reviewed:
        _remove_from_evidence(home, reviewed)
    hashes: set[str] = set()

    def delete(connection: Connection, some: list[int]) -> list[int]:
        erased = bin.erase(connection, some)
        hashes.update(filter(None, erased.values()))
        return list(erased)

    try:
        erased = for_keys(home, list(binned), delete)
    finally:
        remove_unused_files(home, hashes)
    with home.database.write() as connection:
        search.merge_some(connection, start=True)
    in_turns(home, search.merge_some)
    shutil.rmtree(home.folder / EARLIER, ignore_errors=True)
    home.database.drop_remains()
    return erased


def remove_unused_files(home: Home, hashes: Set[str]) -> None:
    # Under the write lock, in case one of the files is being uploaded again right now.
    with home.database.write() as connection:
        for hash_ in bin.unused_originals(connection, hashes):
            home.originals.remove(hash_)


def _editions(home: Home, erased: Iterable[documents.Document]) -> Iterator[Text]:
    for document in erased:
        with home.database.read() as connection:
            editions = documents.editions(connection, document)
        yield from editions


def _remove_from_evidence(home: Home, ids: Set[str]) -> None:
    """Other documents' proposals quote the titles of similar reviewed documents."""

    def unquote(connection: Connection, some: list[int]) -> list[int]:
        bin.unquote(connection, some, ids)
        return some

    after: int | None = 0
    while after is not None:
        with home.database.read() as connection:
            quoting, after = bin.quoting(connection, ids, after)
        if quoting:
            for_keys(home, quoting, unquote)
