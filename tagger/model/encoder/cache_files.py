"""The files of the encoder's cache. This needs no torch, so the web process can erase from them."""

import sqlite3
from collections.abc import Callable, Iterator, Set
from contextlib import closing, contextmanager
from pathlib import Path

from tagger.errors import TaggerError

EMBEDDINGS, STATES, COUNTS = "embeddings.db", "states.db", "counts.db"


@contextmanager
def opened(path: Path) -> Iterator[sqlite3.Connection]:
    """It commits at the end."""
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection, connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            yield connection
    except sqlite3.DatabaseError as error:
        raise unusable(path, error) from error


def unusable(path: Path, error: Exception) -> TaggerError:
    return TaggerError(
        f"The cache {path} cannot be used ({error}). "
        "If its disk has room and can be written, stop Tagger and delete that folder."
    )


def forget(folder: Path, fingerprints: Set[str], is_their_word: Callable[[str], bool]) -> None:
    """Overwrites what was made of some texts, and of their single words that were translated."""

    def is_theirs(key: str) -> bool:
        _, kind, subject = key.split(" ", 2)  # as the reader joins them
        return is_their_word(subject) if kind == "name" else subject.split()[0] in fingerprints

    for path in filter(Path.exists, (folder / name for name in (EMBEDDINGS, STATES, COUNTS))):
        with opened(path) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            rows = connection.execute("SELECT key FROM tensors")
            found = [row for row in rows if is_theirs(row[0])]
            connection.executemany("DELETE FROM tensors WHERE key = ?", found)
