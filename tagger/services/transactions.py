"""Does a long change in short transactions, which leaves others room to write meanwhile."""

import time
from collections.abc import Callable, Sequence
from itertools import islice

from tagger.services.home import Home
from tagger.storage.sql.database import Connection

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
    """Applies a change to a few keys at a time, in short transactions.

    `change` returns the keys that it changed, and this returns all of those.
    """
    waiting, changed = iter(keys), list[int]()

    def step(connection: Connection) -> bool:
        if some := list(islice(waiting, AT_ONCE)):
            changed.extend(change(connection, some))
        return bool(some)

    in_turns(home, step)
    return changed


LOADED_AT_ONCE = 256
