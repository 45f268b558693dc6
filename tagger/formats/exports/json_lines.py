"""Writes records as JSON Lines."""

import json
from collections.abc import Mapping, Sequence

from tagger.domain.documents import Record


def record_line(record: Record, automatic: Sequence[str] | None = None) -> str:
    """Writes a record as one line of JSON.

    Automatic tags have a key of their own, which is never read back.
    """
    fields = {
        "id": record.id,
        "title": record.text.title,
        "text": record.text.body,
        "lang": record.language,
        "labels": record.labels,
        "automatic_labels": automatic,
    }
    return json_line({key: value for key, value in fields.items() if value is not None})


def json_line(fields: Mapping[str, object]) -> str:
    line = json.dumps(fields, ensure_ascii=False)
    for sign in "\x85\u2028\u2029":  # some readers end a line at these
        line = line.replace(sign, f"\\u{ord(sign):04x}")
    return line + "\n"
