"""Reads a whole PDF, with OCR where it needs that, and draws the pages of PDFs and images."""

import re
from pathlib import Path

import pymupdf

from tagger.domain.documents import PAGE_BREAK, Extraction, Text, listed_pages
from tagger.domain.progress import Progress, silent
from tagger.errors import InputError, TooLargeError
from tagger.extraction.cleaning import join_broken_words
from tagger.extraction.pdf.layer.reading import Layer, read_layer
from tagger.extraction.pdf.layer.scans import erase_text
from tagger.extraction.pdf.locating import Box, passage_boxes
from tagger.extraction.signatures import IMAGE
from tagger.files import read_file
from tagger.settings import MAX_PAGES

IMAGE_PIXELS = 1600  # along the longer side
PLACEHOLDER_CHARACTERS = 1500
_AGAIN = "Download or export it again."
_ASKS_FOR_VIEWER = re.compile(r"Adobe|Acrobat|PDF.(viewer|reader|portfolio)", re.IGNORECASE)


def read_pdf(
    content: bytes, languages: tuple[str, ...] = (), progress: Progress = silent
) -> Extraction:
    document = _open(content)
    layer = read_layer(document, progress)
    _refuse_placeholder(document, layer.pages)
    cut_off = document.is_repaired and b"%%EOF" not in content[-2048:]
    if (cut_off and (layer.lost or layer.garbled)) or 2 * len(layer.lost) > len(layer.pages):
        raise InputError(f"The PDF is damaged: part of it is missing. {_AGAIN}")

    warnings = []
    if layer.garbled or layer.pictured:
        warnings.append(_add_scans(document, layer, languages, progress))
    if layer.lost:
        missing = listed_pages(layer.lost, len(layer.pages))
        warnings.append(f"The PDF is damaged. Missing pages: {missing}.")
    elif cut_off:
        warnings.append("The PDF is damaged, so some of its text may be missing.")
    body = join_broken_words(PAGE_BREAK.join(layer.pages))
    if not any(map(str.isalpha, body)):
        raise InputError("The PDF holds no words.")
    return Extraction(Text(layer.title, body), len(layer.pages), " ".join(warnings).strip())


def _open(content: bytes) -> pymupdf.Document:
    try:
        document = pymupdf.open(stream=content, filetype="pdf")
        pages = 0 if document.needs_pass else document.page_count
    except (RuntimeError, pymupdf.mupdf.FzErrorBase) as error:
        if b"/Encrypt" in content and b"/Standard" not in content:
            raise InputError(
                "The PDF is protected by a certificate or by rights management. "
                "Add a copy saved without the protection."
            ) from error
        raise InputError(f"The PDF is damaged and cannot be opened. {_AGAIN}") from error
    if document.needs_pass:
        raise InputError("The PDF is password-protected. Add a copy saved without the password.")
    if not pages:
        raise InputError(f"The PDF is damaged: it has no pages. {_AGAIN}")
    if pages > MAX_PAGES:
        raise TooLargeError(f"The PDF has more than {MAX_PAGES:,} pages. Split it.")
    return document


def _refuse_placeholder(document: pymupdf.Document, pages: list[str]) -> None:
    """Refuses a portfolio or an XFA form whose only page is a placeholder.

    These show other viewers than Adobe's one page that asks for it.
    """

    def entry(key: str) -> bool:
        return document.xref_get_key(document.pdf_catalog(), key)[1] not in ("null", "false")

    if len(pages) > 1 or len(pages[0]) > PLACEHOLDER_CHARACTERS or not document.is_pdf:
        return
    asks = bool(_ASKS_FOR_VIEWER.search(pages[0])) or not pages[0]
    if entry("Collection") and document.embfile_count() and asks:
        raise InputError(
            "It is a PDF portfolio, whose own page is only a placeholder. "
            "Extract the files that it holds, and add those."
        )
    dynamic = entry("NeedsRendering") or (entry("AcroForm/XFA") and bool(pages[0]))
    waiting = "If this message is not eventually replaced" in pages[0]
    if waiting or (dynamic and asks and not document[0].first_widget):
        raise InputError(
            'It is an XFA form: only a "Please wait..." placeholder can be read. '
            "Open it in Adobe Reader, print it to a PDF, and add that."
        )


def _add_scans(
    document: pymupdf.Document, layer: Layer, languages: tuple[str, ...], progress: Progress
) -> str:
    """Puts what OCR reads into the layer's pages, and returns any warning."""
    from tagger.extraction.ocr import scan_reading

    for number in layer.pictured:
        if layer.pages[number]:
            erase_text(document[number])
    numbers = sorted(layer.garbled + layer.pictured)
    pages = [document[number] for number in numbers]
    read = dict(zip(numbers, scan_reading.read_pages(pages, languages, progress), strict=True))
    unread = [n for n in numbers if read[n].problem or (n in layer.garbled and not read[n].text)]
    if (first := read.get(0)) and len(first.text) > len(layer.pages[0]):
        layer.title = first.title  # and not a stamp, or a later page's heading
    layer.title = layer.title or next((read[n].title for n in (0, 1) if n in read), "")
    for number, found in read.items():
        layer.pages[number] = "\n\n".join(filter(None, [found.text, layer.pages[number]]))

    written = {*layer.written, *(number for number in numbers if read[number].text)} - {*unread}
    garbled = not set(layer.garbled).isdisjoint(unread)
    cause = "The PDF's text layer is unreadable" if garbled else "The PDF has no text layer"
    problems = {number: read[number].problem for number in unread}
    return scan_reading.hold_or_warn(cause, problems, len(written), len(layer.pages))


def _page(path: Path, number: int) -> pymupdf.Page:
    if not IMAGE.match(content := read_file(path)):
        return _open(content)[number - 1]
    from tagger.extraction.ocr.images import open_image

    return open_image(content, only=number)[number - 1]


def draw_page(path: Path, number: int) -> bytes:
    page = _page(path, number)
    zoom = IMAGE_PIXELS / max(page.rect.width, page.rect.height, 1)
    return bytes(page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom)).tobytes("png"))


def locate(path: Path, number: int, passage: str) -> list[Box]:
    return passage_boxes(_page(path, number), passage)
