"""Reads the writing on pages that have no usable text layer, or says why it cannot."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pymupdf
from PIL import Image

from tagger.domain.documents import listed_pages
from tagger.domain.progress import Progress
from tagger.errors import UnreadScanError
from tagger.extraction.ocr.engine import confidence, detect_script_and_turn
from tagger.extraction.ocr.languages import (
    ENGLISH,
    FRAKTUR,
    LANGUAGES,
    OcrStage,
    in_use,
    language,
    remedy,
)
from tagger.extraction.ocr.pictures import picture_of_page
from tagger.extraction.ocr.search import LEGIBLE, OcrAttempt, PageRecogniser, letters, sample_of
from tagger.extraction.ocr.text import heading_of, text_of

FEWEST_LETTERS = 30  # a photograph's grain can pass for fewer
BLURRED, FLAWLESS = 75, 92  # confidences
IF_FOREIGN = "If it is print in another language, `tagger ocr` shows how to add that."


@dataclass(frozen=True)
class PageText:
    text: str = ""  # none for a picture, a blank page, or one that could not be read
    title: str = ""
    problem: str = ""  # why its writing could not be read, and the remedy


def read_pages(
    pages: Sequence[pymupdf.Page], languages: tuple[str, ...], progress: Progress
) -> list[PageText]:
    """Reads a PDF's pages by OCR. `languages` narrows the installed ones, and empty means all."""
    return read_pictures(map(picture_of_page, pages), len(pages), languages, progress)


def read_pictures(
    pictures: Iterable[Image.Image], total: int, languages: tuple[str, ...], progress: Progress
) -> list[PageText]:
    usable = in_use(languages)
    if not usable:
        wanted = remedy(languages or [ENGLISH], languages)
        return [PageText(problem=f"No language for OCR is installed. Run {wanted}.")] * total
    found: list[PageText] = []

    def report() -> None:
        progress(OcrStage("Reading scanned pages"), len(found), total)

    search = PageRecogniser(usable, report)
    report()
    for picture in pictures:
        look = detect_script_and_turn(picture)
        # A book in a missing script is held sooner if its pages are only looked at.
        missing = look.script != FRAKTUR and _missing(look.script, languages)
        if missing and found and found[-1].problem == missing:
            found.append(found[-1])
        else:
            reading = search.read(picture, look)
            problem = _problem(reading, look.script, languages)
            lines = [] if problem else reading.legible
            found.append(PageText(text_of(lines), heading_of(lines), problem))
        report()
    return found


def hold_or_warn(cause: str, unread: dict[int, str], written: int, total: int) -> str:
    """Holds a document that is mostly unread, or else returns a warning of any unread pages.

    `unread` has the problems by page, from 0.
    """
    problem = next(filter(None, unread.values()), "")
    if problem and len(unread) > written:
        raise UnreadScanError(f"{cause}, so it needs OCR. {problem}")
    if not written or len(unread) > written:
        raise UnreadScanError(f"{cause}, and OCR found no words in it. {IF_FOREIGN}")
    listed = listed_pages(list(unread), total)
    return f"Pages that OCR could not read: {listed}. {problem}".strip() if unread else ""


def _problem(reading: OcrAttempt, script: str, chosen: tuple[str, ...]) -> str:
    if missing := _missing(_unread_script(reading, script), chosen):
        return missing
    found = reading.language
    # A language's data writes only its own letters, and guesses at the words that have others.
    is_misread = found and found.code != ENGLISH and reading.below(FLAWLESS)
    if found and is_misread and not found.data_among(in_use(chosen)):
        return f"It is in {found.name}. Run {remedy([found.code], chosen)}."
    if letters(reading.below(LEGIBLE)) > max(FEWEST_LETTERS, letters(reading.legible)):
        return f"Its writing cannot be read. {IF_FOREIGN} Otherwise, scan it again."
    return ""


def _missing(script: str, chosen: tuple[str, ...]) -> str:
    """Says how to add a language for a script, or nothing if one in use is written in it."""
    codes = [each.code for each in LANGUAGES.values() if each.script == script]
    if not codes or {script, *codes} & set(in_use(chosen)):
        return ""
    codes = codes if script == "Han" else codes[:1]
    names = " and ".join(language(code).name for code in codes)
    return f"Its writing looks like {script} script. For {names}, run {remedy(codes, chosen)}."


def _unread_script(reading: OcrAttempt, of_page: str) -> str:
    """Names the script of the lines that were lost, if they are more than a stamp or a formula."""
    if of_page == FRAKTUR and confidence(reading.below(100)) < BLURRED:
        return FRAKTUR
    lost = reading.below(LEGIBLE)
    if letters(lost) <= max(FEWEST_LETTERS, letters(reading.legible) / 4):
        return ""
    script = detect_script_and_turn(sample_of(reading.picture, lost)).script or of_page
    return "" if script == FRAKTUR else script
