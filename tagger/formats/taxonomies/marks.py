"""Recognises the words with which vocabularies mark a concept as retired, in RDF and in tables."""

import re
from datetime import date

RETIRED = (
    "deprecated|retired|withdrawn|obsolete|superseded|inactive|deleted|discontinued|cancell?ed"
)
_STATUS = re.compile(
    rf"(status ?)?({RETIRED}|replaced|merged|archaic|invalid|veraltet|obsolète|obsoleto)\b"
)
_NO = re.compile(r"0|n|f|no|non|nein|nee|nej|ei|false|falsch|faux|falso|onwaar")
_BLANK = re.compile(r"|-|null|none|nan|n/a|na|\\n")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def is_retired_status(status: str) -> bool:
    """Tells whether a status, as a word or an address that ends in one, means retired.

    "Proposed deprecated" is not yet retired.
    """
    last = re.split("[/#]", status)[-1] if "://" in status else status
    return bool(_STATUS.match(last.strip().lower()))


def is_set(mark: str) -> bool:
    """Tells whether a mark says yes: such as true, x, a version, or a date that has come."""
    if day := _DATE.match(mark):
        return day[0] <= date.today().isoformat()
    return not (is_no(mark) or is_blank(mark) or mark.lower() in ("active", "current"))


def is_no(mark: str) -> bool:
    return bool(_NO.fullmatch(mark.lower()))


def is_blank(cell: str) -> bool:
    """Tells whether a cell is empty, or holds what a database writes for nothing."""
    return bool(_BLANK.fullmatch(cell.lower()))
