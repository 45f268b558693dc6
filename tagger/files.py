"""Reads files within the size limit, decodes them, and writes them whole or not at all."""

import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from tagger.errors import InputError, TooLargeError
from tagger.settings import MAX_FILE_BYTES

# Names in a folder that are no documents. The uploader's JavaScript runs this pattern too.
CLUTTER = re.compile(r"^(\.|~\$|__macosx$|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
UNFINISHED = ".writing-"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives an owner-only file to fill, which then replaces the path.

    A crash leaves the old content or the new.
    """
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
        flush(path.parent.parent)
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=UNFINISHED)
    os.close(handle)
    try:
        yield Path(temporary)
        flush(Path(temporary))
        Path(temporary).replace(path)
        flush(path.parent)
    finally:
        Path(temporary).unlink(missing_ok=True)


def flush(path: Path) -> None:
    """Writes a file's content, or a folder's list of names, to disk, to outlast a power cut."""
    if os.name == "posix" or path.is_file():
        handle = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Writes a file so that a crash leaves the old content or the new."""
    with replacing(path) as temporary, temporary.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)


def remove_unfinished(folder: Path) -> None:
    """Removes what a killed process left half written in the folder, a day or more ago."""
    for path in folder.glob(f"{UNFINISHED}*"):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > 24 * 3600:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_limited(file: IO[bytes]) -> bytes:
    """Reads a file to its end, and refuses one that is over the size limit."""
    content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise TooLargeError(f"It is larger than {MAX_FILE_BYTES // 2**20} MB. Split it.")
    return content


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return read_limited(file)
    except OSError as error:
        raise InputError(f"It cannot be opened: {error.strerror}.") from error


def decode_text(content: bytes) -> str:
    """Decodes bytes in the encoding that is detected, and refuses those that are no text."""
    import chardet  # slow to import, and most commands never decode

    found = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)
    if found["encoding"] is None:
        raise InputError(f"It is not a text file (its content is {found['mime_type']}).")
    try:
        return content.decode(found["encoding"]).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(f"Byte {error.start} is not {error.encoding}. Save it as UTF-8.") from None
