"""Opens the encoder's cache files, and erases texts from them.

This needs no torch, so the web process can use it.
"""

import sqlite3
from collections.abc import Callable, Iterator, Set
from contextlib import closing, contextmanager
from pathlib import Path

from tagger.errors import TaggerError

EMBEDDINGS, STATES, COUNTS = "embeddings.db", "states.db", "counts.db"


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Opens a cache file, and commits at the end."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            yield connection
    except sqlite3.DatabaseError as error:
        raise unusable(path, error) from error


def unusable(path: Path, error: Exception) -> TaggerError:
    """Makes the error that says that a cache file cannot be used, and what to do."""
    return TaggerError(
        f"The cache {path} cannot be used ({error}). "
        "If its disk has room and can be written, stop Tagger and delete that folder."
    )


def forget(folder: Path, fingerprints: Set[str], is_their_word: Callable[[str], bool]) -> None:
    """Overwrites what was made of some texts, and of their single words that were translated."""

    def is_theirs(key: str) -> bool:
        _, kind, subject = key.split(" ", 2)  # as `CachedEncoder` joins them
        return is_their_word(subject) if kind == "name" else subject.split()[0] in fingerprints

    for path in filter(Path.exists, (folder / name for name in (EMBEDDINGS, STATES, COUNTS))):
        with opened(path) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            rows = connection.execute("SELECT key FROM tensors")
            found = [row for row in rows if is_theirs(row[0])]
            connection.executemany("DELETE FROM tensors WHERE key = ?", found)
