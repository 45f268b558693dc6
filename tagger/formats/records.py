"""Reads and writes catalogue records as JSON Lines."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from tagger.domain.documents import Record, Text, storable
from tagger.errors import InputError
from tagger.files import decode_text, read_limited

_RECORD_FILE = re.compile(r"\.(jsonl|ndjson|json)(\.gz)?$", re.IGNORECASE)


def is_record_file(name: str) -> bool:
    return bool(_RECORD_FILE.search(name))


def read_records(content: bytes) -> Iterator[Record | InputError]:
    """Yields an error in the place of a bad line, so that it costs only that line."""
    if content.startswith(b"\x1f\x8b"):
        try:
            content = read_limited(gzip.GzipFile(fileobj=io.BytesIO(content)))  # type: ignore[arg-type]
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"It cannot be unpacked: {error}.") from None
    text = decode_text(content)
    if not text.strip():
        raise InputError("It is empty.")
    if re.match(r"\s*(\[|\{\s*[\r\n])", text):
        raise InputError("It is not JSON Lines. Write each record as one JSON object on one line.")
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            try:
                yield _record(json.loads(line))
            except json.JSONDecodeError as error:
                yield InputError(f"Line {number} is not JSON: {error.msg}, column {error.colno}.")
            except (ValueError, RecursionError, InputError) as error:
                yield InputError(f"Line {number}: {error}")


def _record(line: Any) -> Record:
    if not isinstance(line, dict):
        raise InputError("a record must be a JSON object.")
    fields = {key.strip().lower(): value for key, value in line.items()}
    if not (id_ := _string(fields.get("id"), "id")):
        raise InputError('the record has no "id".')
    if id_ in (".", ".."):
        raise InputError(f"the id {id_!r} cannot be part of a web address.")
    labels = fields.get("labels")
    if labels is not None and not isinstance(labels, list):
        raise InputError('"labels" must be a list of concept ids.')
    title, text, language = (_string(fields.get(key), key) for key in ("title", "text", "lang"))
    labels = None if labels is None else tuple(_string(label, "labels") for label in labels)
    return Record(id_, Text(title, text), language, labels)


def _string(value: Any, key: str) -> str:
    # A number with a point is refused, because 17.10 would arrive as another class, 17.1.
    if value is not None and type(value) not in (str, int):
        raise InputError(f'"{key}" must be a string in double quotes.')
    return "" if value is None else storable(str(value)).strip()


def record_line(record: Record, automatic: Sequence[str] | None = None) -> str:
    """Automatic tags have a key of their own, which is never read back."""
    fields = {
        "id": record.id,
        "title": record.text.title,
        "text": record.text.body,
        "lang": record.language,
        "labels": record.labels,
        "automatic_labels": automatic,
    }
    given = {key: value for key, value in fields.items() if value is not None}
    return json.dumps(given, ensure_ascii=False) + "\n"
