"""Reads a whole PDF's text layer, and says on which pages it fails."""

from dataclasses import dataclass, field

import pymupdf

from tagger.domain.progress import Progress
from tagger.extraction.garbling import is_garbled, is_noise
from tagger.extraction.pdf.layer.line import PageLines
from tagger.extraction.pdf.layer.page import read_page_lines
from tagger.extraction.pdf.layer.paragraphs import page_texts
from tagger.extraction.pdf.layer.running import strip_running_lines
from tagger.extraction.pdf.layer.scans import body_characters, pictured_pages
from tagger.extraction.pdf.layer.title import find_title

STAGE = "Reading pages"


@dataclass
class Layer:
    """A PDF's text by page, and the pages on which its text layer fails, counted from 0."""

    title: str = ""
    pages: list[str] = field(default_factory=list)
    written: list[int] = field(default_factory=list)  # with text of their own, not just a stamp
    garbled: list[int] = field(default_factory=list)
    pictured: list[int] = field(default_factory=list)
    lost: list[int] = field(default_factory=list)


def read_layer(document: pymupdf.Document, progress: Progress) -> Layer:
    layer, count = Layer(), document.page_count
    sound: dict[int, PageLines] = {}
    for number in range(count):
        progress(STAGE, number, count)
        if (sheet := _sheet(document, number)) is None:
            layer.lost.append(number)
        elif is_garbled([line.text for line in sheet.lines + sheet.turned]):
            layer.garbled.append(number)
        else:
            sound[number] = sheet
    if len(layer.garbled) > len(sound):
        # The same fonts set the pages that have too little text to judge, or some sound text.
        layer.garbled = sorted(layer.garbled + [n for n in sound if sound[n].lines])
        sound = {number: sheet for number, sheet in sound.items() if not sheet.lines}
    for sheet in sound.values():
        sheet.lines = [line for line in sheet.lines if not is_noise(line.text)]
        sheet.turned = [line for line in sheet.turned if not is_noise(line.text)]

    sheets = [sound.get(number) or PageLines([], [], 0, 0) for number in range(count)]
    layer.title = find_title(sheets, (document.metadata or {}).get("title") or "")
    layer.pages = page_texts(sheets, strip_running_lines(sheets))
    layer.pictured = pictured_pages(document, sound)
    pictured = set(layer.pictured)
    layer.written = [
        number
        for number, sheet in sound.items()
        if (body_characters(sheet) if number in pictured else sheet.lines)
    ]
    return layer


def _sheet(document: pymupdf.Document, number: int) -> PageLines | None:
    """Reads a page's lines, or returns None for a page that the file has lost."""
    try:
        page = document[number]
        sheet = read_page_lines(page)
        if sheet.lines or not document.is_repaired:
            return sheet
        blank = document.xref_get_key(page.xref, "Type")[1] == "/Page" and all(
            document.xref_is_stream(xref) for xref in page.get_contents()
        )
    except RuntimeError, ValueError, IndexError, pymupdf.mupdf.FzErrorBase:
        return None
    return sheet if blank else None
