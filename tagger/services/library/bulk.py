"""Changes the tags of many documents at once, and leaves others room to write meanwhile."""

import time
from collections.abc import Callable, Sequence
from itertools import islice

from tagger.domain.accounts import User
from tagger.domain.documents import ReadState
from tagger.services.home import Home
from tagger.services.library.automatic_tags import accept_unread
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.library import browsing
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import taggings

AT_ONCE = 10
# SQLite has no queue for its lock: a waiting writer tries again every 25 ms or so.
TURN_SECONDS, PAUSE_SECONDS = 0.1, 0.03


def in_turns(home: Home, step: Callable[[Connection], bool]) -> None:
    """Repeats a short step, in short transactions, for as long as it says that more is to do."""
    while True:
        with home.database.write() as connection:
            end = time.monotonic() + TURN_SECONDS
            while time.monotonic() < end:
                if not step(connection):
                    return
        time.sleep(PAUSE_SECONDS)


def for_keys(
    home: Home, keys: Sequence[int], change: Callable[[Connection, list[int]], list[int]]
) -> list[int]:
    """`change` takes a few keys at a time, and returns those that it changed."""
    waiting, changed = iter(keys), list[int]()

    def step(connection: Connection) -> bool:
        if some := list(islice(waiting, AT_ONCE)):
            changed.extend(change(connection, some))
        return bool(some)

    in_turns(home, step)
    return changed


def accept_proposals(
    home: Home, actor: User, entry: TaxonomyEntry, keys: Sequence[int]
) -> list[int]:
    """Stores the ticks as automatic tags. Returns the keys of the documents that had any."""
    taxonomy = load_taxonomy(home, entry)

    def accept(connection: Connection, some: list[int]) -> list[int]:
        return [
            tagging.document.pk
            for tagging in browsing.taggings_of(connection, entry.pk, some)
            if tagging.document.state is ReadState.READ
            and accept_unread(connection, actor.name, entry, taxonomy, tagging)
        ]

    return for_keys(home, keys, accept)


def withdraw_automatic(home: Home, entry: TaxonomyEntry, keys: Sequence[int]) -> list[int]:
    """Sends documents back to the queue. One that was drawn for a blind review stays as it is."""

    def withdraw(connection: Connection, some: list[int]) -> list[int]:
        found = browsing.taggings_of(connection, entry.pk, some)
        automatic = [tagging for tagging in found if tagging.is_automatic]
        for tagging in automatic:
            taggings.withdraw_automatic(connection, tagging)
        return [tagging.document.pk for tagging in automatic]

    return for_keys(home, keys, withdraw)
