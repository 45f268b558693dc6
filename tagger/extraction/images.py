"""Reads scans that are image files, by giving each frame a page."""

import io

import pymupdf
from PIL import Image, ImageOps, ImageSequence

from tagger.domain.documents import PAGE_BREAK, Extraction, Text
from tagger.domain.progress import Progress
from tagger.extraction import ocr

FORMATS = ("PNG", "JPEG", "TIFF", "JPEG2000", "WEBP", "BMP", "GIF")


def open_image(content: bytes) -> pymupdf.Document:
    document = pymupdf.open()
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(content), formats=FORMATS)):
        image = ImageOps.exif_transpose(frame).convert("RGB")
        page = document.new_page(width=image.width, height=image.height)
        pixels = pymupdf.Pixmap(pymupdf.csRGB, image.width, image.height, image.tobytes(), False)
        page.insert_image(page.rect, pixmap=pixels)
    return document


def read_image(content: bytes, languages: tuple[str, ...], progress: Progress) -> Extraction:
    document = open_image(content)
    pages = ocr.read_pages(list(document.pages()), languages, progress)
    body = PAGE_BREAK.join(page.text for page in pages)
    return Extraction(Text(pages[0].title, body), len(pages))
