"""Shortens texts and devises titles for exports, and recognises the records that result.

Such a record is still its document's.
"""

import re
import unicodedata

from tagger.domain.documents import Text

CUT = "…"
DEVISED_TITLE_CHARACTERS = 80


def shortened(text: str, size: int, encoding: str = "utf-8") -> str:
    """Puts a text on one line, and cuts it to at most `size` bytes."""
    line = " ".join(text.split(maxsplit=size)[:size])
    if len(encoded := line.encode(encoding)) <= size:
        return line
    return encoded[: size - len(CUT.encode(encoding))].decode(encoding, "ignore") + CUT


def devised_title(body: str, name: str) -> str:
    """Makes a title for a document that has none, from its opening or else its name."""
    return shortened(body, 2 * DEVISED_TITLE_CHARACTERS, "utf-16-le") or name


def is_abridged(given: Text, stored: Text, name: str, *, of_file: bool) -> bool:
    """Tells whether the given text is the stored one, as an export may have shortened it."""
    title = stored.title or devised_title(stored.body, name)
    same_title = given.title == stored.title or _begins(given.title, title)
    return same_title and ((of_file and not given.body) or _begins(given.body, stored.body))


def _begins(given: str, stored: str) -> bool:
    """Tells whether the given text is the stored one, or its start with the mark of a cut.

    MARC adds and drops punctuation, so only letters and digits count.
    """
    start, whole = (re.sub(r"[\W_]+", "", _composed(each)) for each in (given, stored))
    return whole.startswith(start) if start and CUT in given[-3:] else whole == start


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
