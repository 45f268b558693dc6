"""Sets a line anew from the places of its glyphs, where their order or spacing misleads."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from tagger.extraction.pdf.layer.direction import RIGHT_TO_LEFT

# TeX draws an accent as a glyph of its own, over or under the letter.
_ACCENTS = dict(
    zip(
        "`\u00b4\u02c6\u02dc\u00af\u02d8\u02d9\u00a8\u02da\u02dd\u02c7\u00b8\u02db",
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_LOOSE_MARK = re.compile(f"[{''.join(_ACCENTS)[1:]}]|`(?<=\\w`)\\w|\u00ad\\w")
_SPACED_OUT = re.compile(r" [^\W\d] [^\W\d] [^\W\d] |   ")
# MuPDF finds no gap between words after Georgian, Vietnamese, Korean or Indic letters, and
# reverses Arabic numbers.
_MISREAD = re.compile("[\u0660-\u0669\u06f0-\u06f9\u10a0-\u139f\u1e00-\u1fff\uac00-\ud7af]")
_RUN_TOGETHER = re.compile("[\u0900-\u0dff]{20}")
_ALEFS, _LAM = "\u0622\u0623\u0625\u0627", "\u0644"
# In ems:
SHADOW = 0.2  # the farthest that a glyph's second printing is from the first
SPACE = 0.17
CELL_GAP = 1.5


@dataclass(slots=True)
class Glyph:
    text: str  # several characters for a ligature, or a letter with its marks
    left: float
    right: float
    drawn: bool = True  # not a space that MuPDF put into a gap

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def misleads(text: str) -> bool:
    """Tells whether a line's text shows signs that its order or its spacing is wrong."""
    if _SPACED_OUT.search(f" {text.strip()} "):
        return True
    signs = (_LOOSE_MARK, RIGHT_TO_LEFT, _MISREAD, _RUN_TOGETHER)
    return ("`" in text or not text.isascii()) and any(sign.search(text) for sign in signs)


def clusters(characters: list[Glyph], size: float) -> list[Glyph]:
    """Gives each character without a width to the glyph that it is part of."""
    found: list[Glyph] = []
    waiting = ""
    for has_width, run in groupby(characters, key=lambda c: c.right - c.left > 0.01):
        if has_width:
            for glyph in run:
                if found and _is_mark(glyph.text):
                    found[-1].text += glyph.text
                    continue
                glyph.text, waiting = glyph.text + waiting, ""
                found.append(glyph)
            continue
        # A soft hyphen that was not drawn means nothing.
        parts = [part for part in run if part.text.strip(" \u00ad")]
        if not _place_vowelled(parts, found, size):
            for part in parts:
                near = found and found[-1].left - size < part.left < found[-1].right + size
                if near and (_is_mark(part.text) or abs(found[-1].right - part.left) < 0.01):
                    found[-1].text += part.text
                elif _is_mark(part.text):
                    found.append(part)
                else:  # MuPDF reverses a right-to-left run, and the letters of each ligature too
                    waiting = part.text + waiting
    if waiting:
        found.append(Glyph(waiting, characters[-1].left, characters[-1].right))
    return found


def _is_mark(character: str) -> bool:
    return unicodedata.category(character) == "Mn"


def _place_vowelled(parts: list[Glyph], found: list[Glyph], size: float) -> bool:
    """Adds Arabic or Hebrew letters with marks to `found`, and tells whether `parts` were such.

    In a browser's PDF, such a letter comes without its width, after the marks.
    """
    if not (parts and _is_mark(parts[0].text) and RIGHT_TO_LEFT.match(parts[-1].text)):
        return False
    if found and not found[-1].drawn:
        found.pop()
    right = found[-1].left if found else parts[0].left + size / 2
    if _is_mark(parts[-1].text) or right - parts[0].left < size / 20:
        return False
    marks = ""
    for part in parts:
        marks = part.text + marks
        if not _is_mark(part.text):
            found.append(Glyph(marks, min(part.left, right - size / 20), right))
            marks, right = "", found[-1].left
    return True


def collide(glyphs: list[Glyph], size: float) -> bool:
    """Tells whether different words lie over each other, so that their letters would be mixed."""
    ordered = _printed_once(sorted(glyphs, key=lambda g: g.middle), size)
    letters = [glyph for glyph in ordered if glyph.text.isalnum() and glyph.text not in _ACCENTS]
    return sum(a.left < b.middle < a.right for a, b in pairwise(letters)) > max(
        2, len(letters) / 25
    )


def set_anew(glyphs: list[Glyph], size: float) -> list[Glyph]:
    """Joins glyphs from left to right into the stretches of text between wide gaps."""
    ordered = _with_accents(_printed_once(sorted(glyphs, key=lambda g: g.middle), size))
    stretches: list[Glyph] = []
    for word in _closed_up(_words(ordered, size), size):
        if stretches and word.left - stretches[-1].right < CELL_GAP * size:
            stretches[-1].text += f" {word.text}"
            stretches[-1].right = word.right
        else:
            stretches.append(word)
    return stretches


def _printed_once(glyphs: list[Glyph], size: float) -> list[Glyph]:
    kept, last = [], dict[str, float]()
    for glyph in glyphs:
        reach = min(SHADOW * size, 0.6 * (glyph.right - glyph.left))
        if glyph.text not in last or glyph.left - last[glyph.text] > reach:
            kept.append(glyph)
            last[glyph.text] = glyph.left
    return kept


def _with_accents(glyphs: list[Glyph]) -> list[Glyph]:
    for at, accent in enumerate(glyphs):
        if mark := _ACCENTS.get(accent.text):
            for letter in glyphs[max(0, at - 1) : at + 2]:
                under = letter.left < accent.middle < letter.right
                if under and letter.text[:1].isalpha() and letter.text not in _ACCENTS:
                    letter.text, accent.text = letter.text.replace("\u0131", "i") + mark, ""
                    break
    return [glyph for glyph in glyphs if glyph.text]


def _words(glyphs: list[Glyph], size: float) -> list[Glyph]:
    words: list[Glyph] = []
    space = None
    for glyph in glyphs:
        if glyph.text.isspace():
            space = glyph
            continue
        gap = glyph.left - words[-1].right if words else size
        # A space that letters are drawn over parts nothing.
        if gap > (0.3 * (space.right - space.left) if space else SPACE * size) or not words:
            words.append(Glyph(_as_seen(glyph.text), glyph.left, glyph.right))
        else:
            words[-1].text += _as_seen(glyph.text)
            words[-1].right = max(words[-1].right, glyph.right)
        space = None
    return words


def _as_seen(cluster: str) -> str:
    if len(cluster) == 1 or not RIGHT_TO_LEFT.match(cluster):
        return cluster
    # No font joins alef to a following lam, so this ligature was recorded backwards.
    backwards = len(cluster) == 2 and cluster[0] in _ALEFS and cluster[1] == _LAM
    return cluster if backwards else cluster[::-1]


def _closed_up(words: list[Glyph], size: float) -> list[Glyph]:
    """Closes up L E T T E R - S P A C E D words, which wider gaps part from each other."""
    closed: list[Glyph] = []
    for short, group in groupby(words, key=lambda word: len(word.text) <= 2):
        run = list(group)
        single = sum(len(word.text) == 1 and word.text.isalpha() for word in run)
        if not short or single < max(4, 0.6 * len(run)):
            closed += run
            continue
        gaps = [after.left - before.right for before, after in pairwise(run)]
        widest = min(median(gaps) + 0.15 * size, size)
        closed.append(run[0])
        for gap, word in zip(gaps, run[1:], strict=True):
            if gap > widest:
                closed.append(word)
            else:
                closed[-1].text += word.text
                closed[-1].right = word.right
    return closed
