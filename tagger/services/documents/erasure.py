"""Erases documents for good, with their files and every trace of their text."""

import shutil
from collections.abc import Iterable, Iterator, Sequence, Set

from tagger.domain.accounts import User
from tagger.domain.documents import ReadState, Text
from tagger.services.documents import cache_erasure
from tagger.services.home import Home
from tagger.services.transactions import for_keys, in_turns
from tagger.storage.backends.sqlite import EARLIER
from tagger.storage.documents import bin, documents, erasure, search
from tagger.storage.sql.database import Connection


def erase(home: Home, actor: User, keys: Sequence[int]) -> list[int]:
    """Erases those of the documents that are in the bin, and returns their keys.

    Their rows go late, so that a failed run can be repeated.
    """
    actor.require_admin()
    with home.database.read() as connection:
        binned = {each.pk: each for each in bin.in_states(connection, keys, [ReadState.BINNED])}
        reviewed = {binned[key].id for key in erasure.ever_reviewed(connection, binned)}
    if not binned:
        return []
    cache_erasure.forget(home, _editions(home, binned.values()))
    if reviewed:
        _remove_from_evidence(home, reviewed)
    hashes: set[str] = set()

    def delete(connection: Connection, some: list[int]) -> list[int]:
        erased = erasure.erase(connection, some)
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
        for hash_ in erasure.unused_originals(connection, hashes):
            home.originals.remove(hash_)


def _editions(home: Home, erased: Iterable[documents.Document]) -> Iterator[Text]:
    for document in erased:
        with home.database.read() as connection:
            editions = documents.editions(connection, document)
        yield from editions


def _remove_from_evidence(home: Home, ids: Set[str]) -> None:
    """Takes documents out of other documents' proposals, which quote their titles as similar."""

    def unquote(connection: Connection, some: list[int]) -> list[int]:
        erasure.remove_citations(connection, some, ids)
        return some

    after: int | None = 0
    while after is not None:
        with home.database.read() as connection:
            quoting, after = erasure.proposals_citing(connection, ids, after)
        if quoting:
            for_keys(home, quoting, unquote)


def discard_unreviewed(home: Home, actor: User, ids: Sequence[str]) -> int:
    """Deletes those of the files that no review in any taxonomy speaks of, and counts them."""
    actor.require_admin()
    with home.database.write() as connection:
        unneeded = erasure.remove_unreviewed(connection, ids)
    remove_unused_files(home, set(unneeded.values()))
    return len(unneeded)
