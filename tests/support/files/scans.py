"""Scans of model-written pages, and OCR data that is not installed until a test installs it."""

import io
import shutil
import sys
from pathlib import Path

import pymupdf
import pytest
from PIL import Image

from tagger.extraction.ocr import languages as ocr_languages

DATA = Path(sys.prefix, "share", "tessdata-for-tests")
ENGLISH = (
    "The city library holds a large collection of books on history, geography and the natural "
    "sciences. Readers may borrow five volumes each month."
)
RUSSIAN = (
    "Городская библиотека располагает большим собранием книг по истории, географии и "
    "естественным наукам. Читатели могут брать пять томов каждый месяц."
)
GERMAN = (
    "Die Bücherei der Stadt besitzt eine große Sammlung über Geschichte und Erdkunde. "
    "Die Leser können jeden Monat fünf Bände ausleihen."
)

only_english = pytest.mark.skipif(
    ocr_languages.installed() != ("eng",), reason="This machine has more languages for OCR."
)


def install(code, folder):
    assert DATA.exists(), "The OCR data for tests is missing. 'make test' fetches it."
    folder.mkdir(exist_ok=True)
    shutil.copy(DATA / f"{code}.traineddata", folder)


def scan(html, dpi=150, height=200):
    page = pymupdf.open().new_page(width=600, height=height)
    page.insert_htmlbox((40, 30, 560, height - 10), html)
    drawn = page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
    return Image.frombytes("L", (drawn.width, drawn.height), drawn.samples)


def saved(picture, kind="PNG", **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def tiff(first, *others, **options):
    return saved(first, "TIFF", save_all=True, append_images=others, **options)
