"""The last step for every format without pages: cleans a text, and refuses one without words."""

import re
from itertools import islice

from tagger.domain.documents import WORD, Extraction, Text
from tagger.errors import InputError
from tagger.extraction.cleaning import clean
from tagger.extraction.titles import first_line, usable

FEWEST_WORDS = 20  # different ones; with more, pictures never get a file refused
WORDS_A_PICTURE = 10  # with fewer, the pictures probably hold much of what a file says

_GUTENBERG_START = re.compile(r"\*\*\* ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{,400}\*\*\*")
_GUTENBERG_END = re.compile(
    r"\*\*\* ?END OF TH(?:E|IS) PROJECT GUTENBERG|\nEnd of (?:the )?Project Gutenberg"
)
_GUTENBERG_TITLE = re.compile(r"^Title ?: (.+(?:\n +\S.*)*)", re.MULTILINE)
_USE_OCR = "Save it as PDF, whose pictures are read by OCR."


def finish(body: str, title: str = "", pictures: int = 0, warning: str = "") -> Extraction:
    """Cleans a text and gives it a title, or refuses it if it has too few words.

    Without a title, the first line is one.
    """
    body, title = _typed(body), " ".join(_typed(title).split())
    if start := _GUTENBERG_START.search(body):
        stated = _GUTENBERG_TITLE.search(body, 0, start.start())
        title = usable(stated[1] if stated else "") or title
        body = _GUTENBERG_END.split(body[start.end() :], maxsplit=1)[0].strip()
    # A book of scans still has a title page.
    rest = body.replace(title, "") if title and pictures > 1 else body
    found = (word[0] for word in WORD.finditer(rest) if not word[0].isnumeric())
    words = list(islice(found, max(pictures, FEWEST_WORDS) * WORDS_A_PICTURE if pictures else 1))
    if len(set(words)) < min(pictures, FEWEST_WORDS):
        raise InputError(f"It holds pictures and next to no text. {_USE_OCR}")
    if not words:
        raise InputError("It holds no words. Check that it is the right file.")
    if len(words) < pictures * WORDS_A_PICTURE:
        warning += f" It has little text, and its pictures were not read. {_USE_OCR}"
    if title not in " ".join(body[:1000].split()):
        body = f"{title}\n\n{body}"
    return Extraction(Text(title or first_line(body), body), warning=warning.strip())


def _typed(text: str) -> str:
    """Cleans a text, and writes spaces and hyphens as somebody who searches would type them."""
    return clean(text.replace("\xa0", " ").replace("\u2011", "-"))
