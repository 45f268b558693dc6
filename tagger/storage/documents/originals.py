"""Uploaded files, kept unchanged under the hash of their content."""

import hashlib
from pathlib import Path

from tagger.files import file_hash, write_whole


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Originals:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, hash_: str) -> Path:
        return self._folder / hash_[:2] / hash_

    def put(self, content: bytes) -> str:
        """Stores a file, unless a whole copy of it is there, and returns its hash."""
        hash_ = content_hash(content)
        if not self.is_whole(hash_):
            write_whole(self.path(hash_), content)
        return hash_

    def is_whole(self, hash_: str) -> bool:
        return self.path(hash_).is_file() and file_hash(self.path(hash_)) == hash_

    def remove(self, hash_: str) -> None:
        self.path(hash_).unlink(missing_ok=True)
