"""Documents in the common formats, set from a corpus's words."""

import io
from html import escape

import pymupdf

from tests.support.files import packages

WORDS_A_PAGE, WORDS_A_PARAGRAPH, WORDS_A_TITLE = 600, 120, 8
PAPER, MARGINS = pymupdf.paper_rect("a4"), (60, 60, -60, -60)
SCAN_DPI = 200


def _paragraphs(words: list[str]) -> list[str]:
    starts = range(0, len(words), WORDS_A_PARAGRAPH)
    return [escape(" ".join(words[at : at + WORDS_A_PARAGRAPH])) for at in starts]


def _pages(words: list[str]) -> list[str]:
    """As HTML. The first has a title."""
    pages = [
        "".join(f"<p>{each}</p>" for each in _paragraphs(words[at : at + WORDS_A_PAGE]))
        for at in range(0, len(words), WORDS_A_PAGE)
    ]
    pages[0] = f"<h2>{escape(' '.join(words[:WORDS_A_TITLE]).capitalize())}</h2>{pages[0]}"
    return pages


def pdf(words: list[str]) -> bytes:
    writer = pymupdf.DocumentWriter(file := io.BytesIO(), "compress")
    for page in _pages(words):
        story = pymupdf.Story(page, user_css="body { font: 10pt serif }")
        story.place(PAPER + MARGINS)
        story.draw(writer.begin_page(PAPER))
        writer.end_page()
    writer.close()
    return file.getvalue()


def scan(words: list[str]) -> bytes:
    """A PDF of pictures."""
    scanned = pymupdf.open()
    for page in pymupdf.open(stream=pdf(words)).pages():
        picture = page.get_pixmap(dpi=SCAN_DPI, colorspace=pymupdf.csGRAY)
        scanned.new_page().insert_image(PAPER, pixmap=picture)
    return bytes(scanned.tobytes(deflate=True))


def in_each_format(words: list[str]) -> dict[str, bytes]:
    """By file name."""
    paragraphs, pages = _paragraphs(words), _pages(words)
    return {
        "text.pdf": pdf(words),
        "text.docx": packages.docx("".join(map(packages.paragraph, paragraphs))),
        "text.odt": packages.odf("".join(f"<text:p>{each}</text:p>" for each in paragraphs)),
        "text.epub": packages.epub({f"page{number}": page for number, page in enumerate(pages)}),
        "text.html": f"<!doctype html><meta charset=utf-8><body>{''.join(pages)}".encode(),
        "text.txt": " ".join(words).encode(),
    }
