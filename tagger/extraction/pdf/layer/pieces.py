"""Puts together the pieces in which a PDF draws its lines."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from tagger.extraction.pdf.layer.direction import as_read
from tagger.extraction.pdf.layer.glyphs import SHADOW
from tagger.extraction.pdf.layer.line import WIDE_GAP, Line, beside_the_text, rows

YEARS = range(1400, 2100)
# What stands for a ligature in TeX's bitmap fonts, after macOS's Preview, and in Calibri.
_LIGATURES = {
    **dict(
        zip(
            "\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f",
            ["ff", "fi", "fl", "ffi", "ffl"] * 2,
            strict=True,
        )
    ),
    **{"\u21b5": "ff", "\u019f": "ti", "\u01a9": "tt", "\u01ab": "tti"},
}
_MISNAMED_LIGATURE = re.compile(
    f"[{''.join(_LIGATURES)}](?:(?=[a-z]{{2}})|(?<=[a-z]{{2}}.)|(?<=[A-Za-z].)(?=[a-z]))"
)
_OTHER_HYPHEN = re.compile(r"[\u00ac\u2e17](?<=\w\w.) *$")  # in the layers that OCR programs add
_SINGLE_LETTERS = re.compile(r" *+(?:[^\W\d_] ++)++[^\W\d_]? *")
_UPRIGHT = re.compile("[\u2e80-\u9fff\uf900-\ufaff\ufe10-\ufe4f\uff00-\uff60]")


def stacked(pieces: list[Line]) -> tuple[list[Line], list[Line]]:
    """Sorts the pieces into horizontal and vertical lines.

    Vertical Japanese is often drawn a character a line.
    """
    stacks: list[list[Line]] = []
    for piece in pieces:
        last = stacks[-1][-1] if stacks else piece
        if (
            len(piece.text.strip()) == len(last.text.strip()) == 1
            and 0.3 < (piece.baseline - last.baseline) / piece.size < 1.8
            and abs(piece.left - last.left) < 0.8 * piece.size
        ):
            stacks[-1].append(piece)
        else:
            stacks.append([piece])
    across, down = [], []
    for stack in stacks:
        first, last = stack[0], stack[-1]
        if len(stack) > 1 and _UPRIGHT.search(text := "".join(p.text.strip() for p in stack)):
            end = last.top + last.size
            down.append(replace(first, text=text, left=first.top, right=end, baseline=-first.left))
        else:
            across += stack
    return across, down


def without_line_numbers(pieces: list[Line]) -> list[Line]:
    """Leaves out a manuscript's line numbers, which would stand within every sentence."""
    numbers = {
        piece: int(piece.text)
        for piece in beside_the_text(pieces)
        if len(digits := piece.text.strip()) < 5 and digits.isdecimal()
    }
    steps = [after - before for before, after in pairwise(sorted(numbers.values()))]
    counting = len(steps) > 3 and max(steps.count(1), steps.count(5)) > 0.75 * len(steps)
    if not counting or min(numbers.values()) in YEARS:
        return pieces
    return [piece for piece in pieces if piece not in numbers]


def touching(pieces: list[Line], reach: float) -> Iterator[list[Line]]:
    """Groups the pieces that touch in a row. `reach` is the widest gap within a group, in ems."""
    for row in rows(pieces):
        group, right = [row[0]], row[0].right
        for piece in row[1:]:
            if _is_shadow(piece, group[-1]):
                continue
            spaced_out = _SINGLE_LETTERS.fullmatch(f"{group[-1].text} {piece.text}")
            apart = piece.left - right > (2 if spaced_out else reach) * piece.size
            step = abs(piece.baseline - group[0].baseline)
            if apart or step > 1.5 * SHADOW * max(piece.size, group[0].size):
                yield group
                group, right = [], piece.right
            group.append(piece)
            right = max(right, piece.right)
        yield group


def _is_shadow(piece: Line, of: Line) -> bool:
    near = abs(piece.left - of.left) + abs(piece.baseline - of.baseline) < 3 * SHADOW * piece.size
    return near and piece.text.strip() == of.text.strip() and piece.width > piece.size


def overprinted(group: list[Line]) -> bool:
    """Tells whether a piece prints a character again over the piece before it."""
    return any(
        a.overlap(b) > 0.1 * a.size and not set(a.text).isdisjoint(b.text.strip()[:1])
        for a, b in pairwise(group)
    )


def _renamed(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = _OTHER_HYPHEN.sub("-", text.replace("\u00ad\u2010", "\u00ad"))
    return _MISNAMED_LIGATURE.sub(lambda found: _LIGATURES[found[0]], text)


def joined(row: list[Line], leftward: bool) -> Line:
    """Joins a row's pieces into one line, with its text in reading order."""
    row.sort(key=lambda piece: piece.left)
    parts = [row[0].text]
    for before, after in pairwise(row):
        gap = (after.left - before.right) / max(before.size, after.size)
        parts += [WIDE_GAP if gap > 1.5 else "" if -0.3 < gap < 0.15 else " ", after.text]
    cells = (" ".join(cell.split()) for cell in _renamed("".join(parts)).split(WIDE_GAP))
    main = max(row, key=lambda piece: len(piece.text))
    right, bold = max(piece.right for piece in row), all(piece.bold for piece in row)
    text = as_read(WIDE_GAP.join(cells), leftward)
    return Line(text, row[0].left, right, main.baseline, main.size, bold, main.drawn)
