"""Reads and draws PDFs."""

from collections import Counter
from itertools import groupby
from pathlib import Path

import pymupdf

from tagger.domain.documents import PAGE_BREAK, Extraction, Text
from tagger.domain.progress import Progress, silent
from tagger.errors import InputError, TooLargeError
from tagger.extraction.cleaning import clean, is_garbled, join_broken_words
from tagger.extraction.locating import Box, passage_boxes
from tagger.extraction.plain import MAX_TITLE_CHARACTERS
from tagger.files import read_file
from tagger.settings import MAX_PAGES

FLAGS = pymupdf.TEXT_MEDIABOX_CLIP
IMAGE_PIXELS = 1600  # along the longer side
NEEDS_OCR = "Run it through an OCR program, and add the result."


def _open(content: bytes) -> pymupdf.Document:
    try:
        document = pymupdf.open(stream=content, filetype="pdf")
    except RuntimeError as error:
        raise InputError("The PDF is damaged and cannot be opened.") from error
    if document.needs_pass:
        raise InputError("The PDF is password-protected. Add a copy saved without the password.")
    if not document.page_count:
        raise InputError("The PDF is damaged: it has no pages.")
    if document.page_count > MAX_PAGES:
        raise TooLargeError(f"The PDF has more than {MAX_PAGES:,} pages. Split it.")
    if document.xref_get_key(document.pdf_catalog(), "NeedsRendering")[1] == "true":
        raise InputError("It is an XFA form, which holds only a placeholder. Print it to a PDF.")
    return document


def read_pdf(
    content: bytes, languages: tuple[str, ...] = (), progress: Progress = silent
) -> Extraction:
    document = _open(content)
    pages, garbled, scanned = [], [], []
    for number, page in enumerate(document.pages(), 1):
        progress("Reading pages", number - 1, document.page_count)
        text = page.get_text(flags=FLAGS)
        if is_garbled(text):
            garbled.append(number)
            text = ""
        elif not text.strip() and page.get_images():
            scanned.append(number)
        # Overprinting for bold repeats a line.
        pages.append("\n".join(line for line, _ in groupby(clean(text).split("\n"))))
    if 2 * len(garbled) > len(garbled) + sum(map(bool, pages)):
        raise InputError(f"The PDF's text layer is unreadable, so it needs OCR. {NEEDS_OCR}")
    body = join_broken_words(PAGE_BREAK.join(pages))
    if not any(map(str.isalpha, body)):
        raise InputError(f"The PDF has no text layer, so it needs OCR. {NEEDS_OCR}")
    warnings = []
    if unread := sorted(garbled + scanned):
        listed = ", ".join(map(str, unread[:10])) + (" and more" if len(unread) > 10 else "")
        warnings.append(f"Pages without a readable text layer: {listed} (of {len(pages)}).")
    if document.is_repaired:
        warnings.append("The PDF is damaged, so some of its text may be missing.")
    title = _title(document[0]) if pages[0] else ""
    return Extraction(Text(title, body), len(pages), " ".join(warnings))


def _title(page: pymupdf.Page) -> str:
    """The first run of lines in the largest type. Metadata titles are too often file names."""
    lines = [
        (round(max(span["size"] for span in line["spans"])), text)
        for block in page.get_text("dict", flags=FLAGS)["blocks"]
        for line in block["lines"]
        if abs(line["dir"][1]) < 0.1  # not a stamp along the margin
        and sum(map(str.isalpha, text := "".join(span["text"] for span in line["spans"]))) > 2
    ]
    characters: Counter[int] = Counter()
    for size, text in lines:
        characters[size] += len(text)
    for size, run in groupby(lines, key=lambda line: line[0]):
        if size == max(characters):
            text = "\n".join(dict.fromkeys(clean(text) for _, text in run))
            title = " ".join(join_broken_words(text).split())
            stands_out = characters[size] < characters.total() / 2 or len(lines) < 10
            return title if stands_out and len(title) <= MAX_TITLE_CHARACTERS else ""
    return ""


def draw_page(path: Path, number: int) -> bytes:
    page = _open(read_file(path))[number - 1]
    zoom = IMAGE_PIXELS / max(page.rect.width, page.rect.height, 1)
    return bytes(page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom)).tobytes("png"))


def locate(path: Path, number: int, passage: str) -> list[Box]:
    return passage_boxes(_open(read_file(path))[number - 1], passage, FLAGS)
