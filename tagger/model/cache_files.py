"""The files of the encoder's cache. This needs no torch, so the web process can erase from them."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from tagger.domain.documents import WORD, Text
from tagger.errors import TaggerError

EMBEDDINGS, STATES, COUNTS = "embeddings.db", "states.db", "counts.db"


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=60)
    connection.execute("PRAGMA synchronous = NORMAL")
    return connection


def unusable(path: Path, error: Exception) -> TaggerError:
    return TaggerError(
        f"The cache {path} cannot be used ({error}). Stop Tagger and delete that folder."
    )


def forget(folder: Path, texts: Iterable[Text]) -> None:
    """Overwrites what was made of the texts, and of single words that were translated."""
    fingerprints, words = set[str](), set[str]()
    for text in texts:
        fingerprints.add(text.fingerprint)
        words.update(map(str.lower, WORD.findall(f"{text.title} {text.body}")))

    def is_theirs(key: str) -> bool:
        _, kind, subject = key.split(" ", 2)  # as the reader joins them
        return subject in words if kind == "name" else subject.split()[0] in fingerprints

    for path in filter(Path.exists, (folder / name for name in (EMBEDDINGS, STATES, COUNTS))):
        try:
            with closing(connect(path)) as connection, connection:
                connection.execute("PRAGMA secure_delete = ON")
                rows = connection.execute("SELECT key FROM tensors")
                found = [row for row in rows if is_theirs(row[0])]
                connection.executemany("DELETE FROM tensors WHERE key = ?", found)
        except sqlite3.DatabaseError as error:
            raise unusable(path, error) from error
