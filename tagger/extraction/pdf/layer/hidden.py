"""Corrects the habits of the unseen text that OCR programs lay over a scan."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from tagger.extraction.pdf.layer.line import Line, usual_size

RawLine = dict[str, Any]  # as MuPDF gives it
_NUMBER = re.compile(r"\d(?:[.,:/]?\d)*%?")
SIZE_ERROR = 0.45


def is_hidden(lines: list[RawLine]) -> bool:
    """Tells whether most of a page's lines are invisible."""
    return 2 * sum(not span["alpha"] for line in lines for span in line["spans"][:1]) > len(lines)


def even_out_sizes(pieces: list[Line]) -> None:
    """Gives the usual size to the pieces whose size is near it.

    Each line's size is only a guess, and would pass for a change of type.
    """
    usual = usual_size(pieces)
    for piece in pieces:
        if abs(piece.size - usual) < SIZE_ERROR * usual:
            piece.size = usual


def is_mirrored(line: RawLine) -> bool:
    """Tells whether a line is in mirror writing, as Tesseract writes Arabic and Hebrew.

    Such a line runs leftwards, but is not upside down.
    """
    if line["dir"][0] > -0.9 or not line["spans"]:
        return False
    span = line["spans"][0]
    return bool(span["origin"][1] > (span["bbox"][1] + span["bbox"][3]) / 2)


def unmirrored(lines: list[RawLine]) -> Iterator[RawLine]:
    """Turns the lines in mirror writing into ordinary ones.

    It takes lines with their glyphs, and yields lines that have both those and their text.
    """
    for line in lines:
        for span in line["spans"]:
            span["text"] = "".join(character["c"] for character in span["chars"])
        if is_mirrored(line):
            for span in line["spans"]:
                yield from _parted(span)
        else:
            yield line


def _parted(span: dict[str, Any]) -> Iterator[RawLine]:
    """Splits mirror writing into its lines, as MuPDF takes neighbouring ones for one."""
    for _, run in groupby(span["chars"], key=lambda c: c["origin"][1] // (span["size"] / 2 or 1)):
        glyphs = list(run)
        text, boxes = "".join(c["c"] for c in glyphs), [c["bbox"] for c in glyphs]
        for number in _NUMBER.finditer(text):
            digits = slice(*number.span())
            for digit, box in zip(glyphs[digits], boxes[digits][::-1], strict=True):
                digit["bbox"] = box
        left, top, right, bottom = zip(*boxes, strict=True)
        yield {
            "dir": (1, 0),
            "bbox": (min(left), min(top), max(right), max(bottom)),
            "spans": [{**span, "chars": glyphs, "text": text, "origin": glyphs[0]["origin"]}],
        }
