"""Bytes to and from disk."""

import os
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from tagger.errors import InputError, TooLargeError
from tagger.settings import MAX_FILE_BYTES

# Names in a folder that are no documents. The uploader's JavaScript runs this pattern too.
CLUTTER = re.compile(r"^(\.|~\$|__macosx$|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """A crash leaves the old content or the new. Only the file's owner can read the result."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=".writing-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def read_limited(file: IO[bytes]) -> bytes:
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
    import chardet  # slow to import, and most commands never decode

    found = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)
    if found["encoding"] is None:
        raise InputError(f"It is not a text file (its content is {found['mime_type']}).")
    try:
        return content.decode(found["encoding"]).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(f"Byte {error.start} is not {error.encoding}. Save it as UTF-8.") from None
