"""Gathers a catalogue's records, each under an id of its own."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace

from tagger.domain.catalogues.contents import Catalogue
from tagger.domain.documents import Record
from tagger.domain.progress import Progress
from tagger.errors import InputError, TooLargeError
from tagger.settings import MAX_RECORDS

MAX_ID_CHARACTERS = 1000
MAX_SUBJECT_CHARACTERS = 100_000  # matching runs outside the reader's time limit
EXAMPLE_CHARACTERS = 200
REPORT_EVERY = 1000


def derived_id(content: str) -> str:
    """Makes an id for a record that brings none. It is the same at every import."""
    return "r-" + hashlib.sha256(content.encode()).hexdigest()[:16]


def gather[Raw](
    catalogue: Catalogue,
    unit: str,
    numbered: Iterable[tuple[int, Raw]],
    read: Callable[[Raw], Record],
    progress: Progress,
) -> Catalogue:
    """Reads each raw record into the catalogue, or notes there why it was refused.

    `unit` is what the numbers count, for messages. `read` may leave the id empty.
    """
    unnamed: dict[str, dict[object, int]] = {}
    for count, (number, raw) in enumerate(numbered):
        if count >= MAX_RECORDS:
            raise TooLargeError(f"It holds more than {MAX_RECORDS:,} records. Split it.")
        if count % REPORT_EVERY == 0:
            progress("Reading records", 0, 0)
        try:
            record = read(raw)
            if record.id in (".", ".."):
                raise InputError(f"the id {record.id!r} cannot be part of a web address.")
            if len(record.id) > MAX_ID_CHARACTERS:
                raise InputError(f"its id has more than {MAX_ID_CHARACTERS:,} characters.")
            if sum(len(each.text) for each in record.subjects) > MAX_SUBJECT_CHARACTERS:
                raise InputError(f"its subjects exceed {MAX_SUBJECT_CHARACTERS:,} characters.")
            if not record.id and record.text.is_empty:
                raise InputError("it has no title or text.")
        except InputError as error:
            catalogue.problems.append(f"{unit} {number:,}: {error}")
            continue
        if not record.id:
            # Two works can share a title, and then differ only in their subjects.
            id_ = derived_id(record.text.letters())
            namesakes = unnamed.setdefault(id_, {})
            nth = namesakes.setdefault((record.labels, record.subjects), len(namesakes) + 1)
            record = replace(record, id=f"{id_}-{nth}" if nth > 1 else id_)
        catalogue.records.append(record)
    return catalogue
