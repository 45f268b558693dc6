"""Sets the lines that OCR has read as paragraphs, and finds their heading."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

import regex

from tagger.extraction.cleaning import clean, join_broken_words
from tagger.extraction.ocr.engine import OcrLine
from tagger.extraction.titles import MAX_TITLE_CHARACTERS

HEADING_SIZE = 1.25  # times that of the page's usual line
HEADING_LINES = 15  # a heading further down is a section's
SCRAP_CONFIDENCE = 50
_UNSPACED = r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\uff00-\uff65]"
_NEEDLESS_SPACE = regex.compile(rf"(?<={_UNSPACED}) (?={_UNSPACED}|\d)|(?<=\d) (?={_UNSPACED})")
_MICRO_IN_GREEK = regex.compile(r"\u00b5(?=\p{Greek})")


def text_of(lines: Sequence[OcrLine]) -> str:
    """Joins the lines into paragraphs, with an empty line between them."""
    paragraphs = [list(lines[:1])]
    for before, line in pairwise(lines):
        # A sentence may run on past a drawing, or into the next column.
        runs_on = line.text[0].islower() and before.text[-1] not in ".!?:"
        if line.paragraph != before.paragraph and not runs_on:
            paragraphs.append([])
        paragraphs[-1].append(line)
    return "\n\n".join(map(_joined, paragraphs))


def heading_of(lines: Sequence[OcrLine]) -> str:
    """Finds a page's heading: the first run of lines in the largest type, if that stands out."""
    level = [line for line in lines if line.letters > 2 and line.is_level]
    if not level:
        return ""
    top = level[:HEADING_LINES]
    largest = max(line.type_size for line in top)
    if len(level) > 2 and largest < HEADING_SIZE * median(line.type_size for line in level):
        return ""
    runs = groupby(top, key=lambda line: line.type_size > 0.88 * largest)
    title = _joined(next((list(run) for is_large, run in runs if is_large), []))
    return title if len(title) <= MAX_TITLE_CHARACTERS else ""


def _joined(lines: Sequence[OcrLine]) -> str:
    text = join_broken_words(clean("\n".join(map(_without_scraps, lines))))
    text = _NEEDLESS_SPACE.sub("", " ".join(text.split())).replace("\u017f", "s")  # the long s
    return str(_MICRO_IN_GREEK.sub("\u03bc", text))


def _without_scraps(line: OcrLine) -> str:
    """Returns a line's text without the scraps that a drawing beside it adds to its ends."""
    words = line.words
    sound = [
        at
        for at, (word, sure) in enumerate(words)
        if sure > SCRAP_CONFIDENCE or len(word) > 3 or regex.match(_UNSPACED, word)
    ]
    kept = words[sound[0] : sound[-1] + 1] if sound else words  # a faint line of short words
    return " ".join(word for word, _ in kept)
