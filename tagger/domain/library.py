"""Which documents the Library shows, and how a selection of them is written."""

import re
from dataclasses import dataclass
from enum import StrEnum

from tagger.errors import InputError, TooLargeError

MAX_SELECTED = 1_000_000
_RUN = re.compile(r"([0-9]{1,15})(?:-([0-9]{1,15}))?")


class Shelf(StrEnum):
    ALL = "all"
    TO_REVIEW = "to-review"
    REVIEWED = "reviewed"
    AUTOMATIC = "automatic"
    FAILED = "failed"
    BIN = "bin"


class LibraryOrder(StrEnum):
    BEST = "best"  # without a search, the newest
    NEWEST = "newest"
    OLDEST = "oldest"
    TITLE = "title"


@dataclass(frozen=True)
class LibraryView:
    """The search, filters and order that the Library lists documents by."""

    search: str = ""
    status: Shelf = Shelf.ALL
    branch: str | None = None  # a concept's id
    proposed: bool = True  # whether a tag that is only proposed puts a document in a branch
    batch: int | None = None
    language: str | None = None
    order: LibraryOrder = LibraryOrder.BEST


def selected_keys(written: str) -> list[int]:
    """Reads documents' keys and runs of keys, such as "3 7-12", and sorts them."""
    runs = []
    for each in written.split():
        if not (found := _RUN.fullmatch(each)):
            raise InputError('A selection lists the keys of documents, as in "3 7-12".')
        runs.append(range(int(found[1]), int(found[2] or found[1]) + 1))
    if sum(map(len, runs)) > MAX_SELECTED:
        raise TooLargeError(f"Select at most {MAX_SELECTED:,} documents at a time.")
    return sorted({key for run in runs for key in run})
