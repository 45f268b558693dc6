"""Keeps on disk what was worked out from texts. Deleting the folder only costs time."""

import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor

from tagger.model.encoder.cache_files import opened


class Cache:
    """An SQLite file of bytes by key. Past `max_bytes`, the oldest go."""

    def __init__(self, path: Path, max_bytes: int | None = None) -> None:
        self._path, self._max_bytes = path, max_bytes
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Switching to the write-ahead log does not wait for other connections, hence the lock.
        with FileLock(path.with_name("opening.lock")), opened(path) as connection:
            connection.executescript(
                "PRAGMA page_size = 65536; PRAGMA journal_mode = WAL;"
                "CREATE TABLE IF NOT EXISTS tensors (key TEXT UNIQUE, value BLOB)"
            )

    def get(self, keys: Sequence[str]) -> dict[str, bytes]:
        with opened(self._path) as connection:
            connection.execute("BEGIN")  # or each query would take and drop the file's locks
            return {
                key: value
                for key in keys
                for (value,) in connection.execute("SELECT value FROM tensors WHERE key = ?", [key])
            }

    def put(self, values: Mapping[str, bytes]) -> None:
        if not values:
            return
        with opened(self._path) as connection:
            connection.execute("PRAGMA secure_delete = ON")  # erasing cannot find what was evicted
            connection.executemany("INSERT OR IGNORE INTO tensors VALUES (?, ?)", values.items())
            while self._max_bytes is not None and _used_bytes(connection) > self._max_bytes:
                oldest = "SELECT rowid FROM tensors ORDER BY rowid LIMIT 16"
                if not connection.execute(
                    f"DELETE FROM tensors WHERE rowid IN ({oldest})"
                ).rowcount:
                    break


class TensorCache:
    """A cache of flat float16 tensors by key."""

    def __init__(self, path: Path, max_bytes: int | None = None) -> None:
        self._cache = Cache(path, max_bytes)

    def get(self, keys: Sequence[str]) -> dict[str, Tensor]:
        return {
            key: torch.from_numpy(np.frombuffer(value, np.float16).copy())
            for key, value in self._cache.get(keys).items()
        }

    def put(self, tensors: Mapping[str, Tensor]) -> None:
        self._cache.put({key: each.half().numpy().tobytes() for key, each in tensors.items()})


def _used_bytes(connection: sqlite3.Connection) -> int:
    query = (
        "SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
    )
    return int(connection.execute(query).fetchone()[0])
