"""Joins lines into paragraphs, and those into pages of text."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

import regex

from tagger.extraction.cleaning import clean
from tagger.extraction.pdf.layer.line import WIDE_GAP, Line, PageLines
from tagger.extraction.pdf.layer.running import Margins

_HAN = r"[\p{Han}\p{Hiragana}\p{Katakana}\u30fc]"
_UNSPACED = regex.compile(
    rf"{_HAN}|[\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}\p{{Tibetan}}\u3001-\u303f\uff01-\uff60]"
)
_SPACE_IN_HAN = regex.compile(rf" (?<={_HAN}.|[\u3001\u3002].)(?={_HAN}|[\u3001\u3002])")
_SPREAD_OUT = regex.compile(rf"(?<=(?<!\S){_HAN}) (?={_HAN})|(?<={_HAN}) (?={_HAN}(?!\S))")
_SENTENCE_END = re.compile("[.!?:\u3002\uff01\uff1f\uff1a\u061f\u0964][\"'\u201d\u2019)\u300d]?$")
_ITEM = re.compile("[\u2022\u25a0-\u25ff\ue000-\uf8ff]|\\[\\d{1,3}\\] [A-Z]")
_LAST_CELL = re.compile(rf"{WIDE_GAP}|(\. ?){{4}}")
_BROKEN = regex.compile(r"\w[-\u2010\u00ad]$")
# Some fonts record every hyphen as a soft one, so the text's spelling has to decide.
_DRAWN_SOFT_HYPHEN = re.compile("\u00ad(?<=\\w.)(?=\\w)")
_PRIVATE = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff](?:(?<!\\S.) )?")
_CAPTION = re.compile(r"[A-Z]\w{2,7}\.? ?[\dIVX]{1,3}\b")
NEARBY = 40  # paragraphs: the footnotes and captions that may part a word


@dataclass(slots=True)
class Paragraph:
    text: str
    first: Line
    lines: int


def paragraphs(lines: list[Line], leftward: bool = False) -> list[Paragraph]:
    """Groups lines into paragraphs. `leftward` says that they are read from right to left."""
    steps = [
        step
        for above, below in pairwise(lines)
        if 0.8 < (step := (below.baseline - above.baseline) / above.size) < 3
    ]
    # Few lines tell nothing of the spacing.
    leading = max(median_low(steps) if len(steps) > 1 else 1.5, 1.2)
    groups: list[list[Line]] = []
    current: list[Line] = []
    for line in lines:
        if current and line.baseline < current[-1].baseline:
            # Footnotes may stand between a column's last line and the next one's first.
            earlier = (g for g in groups[:-NEARBY:-1] if g[0].size > 0.95 * line.size)
            current = next(earlier, current)
        if not (current and _goes_on(current, line, leading, leftward)):
            groups.append(current := [])
        current.append(line)
    return [Paragraph(join_lines(group), group[0], len(group)) for group in groups]


def _goes_on(paragraph: list[Line], line: Line, leading: float, leftward: bool) -> bool:
    last = paragraph[-1]
    step = (line.baseline - last.baseline) / last.size
    ended = bool(_SENTENCE_END.search(last.text[-2:]))
    lowercase = line.text[:1].islower() and not ended
    if _ITEM.match(line.text) or not (last.same_size(line) or (lowercase and 0 < step < 1.6)):
        return False
    if lowercase and _BROKEN.search(last.text[-2:]):
        return True
    justified = abs(last.left - line.left) + abs(last.right - line.right) < line.size
    tabular = _LAST_CELL.search(last.text[-20:]) or (WIDE_GAP in line.text and not justified)
    if tabular and not lowercase:
        return False
    if step <= 0 or last.overlap(line) < -2 * last.size:  # on to the next column
        filled = len(paragraph) > 1 and last.width > 0.8 * paragraph[-2].width
        return not ended and (filled or lowercase) and last.width > 10 * last.size
    if lowercase:
        return step < max(2.6, 1.25 * leading)
    if step > 1.25 * leading or (last.bold != line.bold and len(paragraph) == 1 and last.bold):
        return False
    around = [*paragraph[-2:], line]
    if leftward:
        room, indent = last.left - min(n.left for n in around), last.right - line.right
    else:
        room, indent = max(n.right for n in around) - last.right, line.left - last.left
    if ended and indent > 0.7 * line.size and len(paragraph) > 1:
        return False
    # The line was broken on purpose if the next word would have fitted.
    word = 2 if _UNSPACED.match(line.text) else len(line.text.split(maxsplit=1)[0]) + 1
    slack = 1 if ended else 4
    return room < word * line.width / len(line.text) + slack * line.size


def join_lines(lines: list[Line]) -> str:
    """Joins lines into one text.

    A hyphen keeps its line end, for `join_broken_words` to judge with the whole text.
    """
    texts = [line.text if line.text.isascii() else _closed_up(line.text) for line in lines]
    parts = texts[:1]
    for before, after in pairwise(texts):
        if _BROKEN.search(before[-2:]):
            parts.append("\n" if after[0].isalnum() else " ")
        elif not (
            (_UNSPACED.match(before[-1]) and (_UNSPACED.match(after) or after[0].isdigit()))
            or (_UNSPACED.match(after) and not before[-1].isalpha())
            or (before[-1] in "\u2013\u2014/" and before[-2:-1].isalnum())
        ):
            parts.append(" ")
        parts.append(after)
    return _DRAWN_SOFT_HYPHEN.sub("-\n", "".join(parts).replace(WIDE_GAP, " "))


def _closed_up(text: str) -> str:
    """Removes the spaces that OCR or justification put into Chinese or Japanese.

    A space or two in a line are meant.
    """
    closed, spaces = _SPACE_IN_HAN.subn("", text)
    return str(closed if spaces > 2 else _SPREAD_OUT.sub("", text))


def page_texts(sheets: list[PageLines], margins: list[Margins]) -> list[str]:
    """Makes each page's text from its lines and the running lines that it keeps."""
    pages = [paragraphs(sheet.lines, sheet.right_to_left) for sheet in sheets]
    _mend_words([paragraph for page in pages for paragraph in page])
    texts = []
    unfinished = False
    for page, sheet, kept in zip(pages, sheets, margins, strict=True):
        parts = [paragraph.text for paragraph in page]
        # What stands in the margins must not cut a sentence that runs from page to page.
        start = int(unfinished and len(parts) > 1)
        unfinished = bool(page) and page[-1].lines > 1 and not _SENTENCE_END.search(parts[-1][-2:])
        end = len(parts) - (unfinished and len(parts) > 1)
        parts[end:end] = [paragraph.text for paragraph in paragraphs(sheet.turned)] + kept.feet
        parts[start:start] = kept.heads
        texts.append(tidy("\n\n".join(parts)))
    return texts


def tidy(text: str) -> str:
    """Cleans a text, and removes the private characters that stand for bullets and ornaments."""
    return clean(_PRIVATE.sub("", text))


def _mend_words(found: list[Paragraph]) -> None:
    """Brings back the end of a word that a page's end, a footnote or a figure parted from it."""
    for at, broken in enumerate(found):
        if not _BROKEN.search(broken.text[-2:]):
            continue
        for later in found[at + 1 : at + NEARBY]:
            lowercase = later.text[:1].islower()
            aside = _CAPTION.match(later.text) or (later.lines == 1 and not lowercase)
            if aside or not later.first.same_size(broken.first):
                continue
            if lowercase or later.first.baseline < broken.first.baseline:
                rest, _, later.text = later.text.partition(" ")
                broken.text += f"\n{rest}"
            break
