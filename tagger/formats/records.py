"""Writes records as JSON Lines."""

import json
from collections.abc import Sequence

from tagger.domain.documents import Record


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
