"""Reads the stored files."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from tagger.domain.copies import sketch
from tagger.domain.documents import Extraction, ReadState
from tagger.domain.intake import Report, Stored
from tagger.domain.progress import Progress, if_slow, silent
from tagger.errors import CancelledError, InputError, UnreadScanError
from tagger.extraction.language import detect_language
from tagger.extraction.ocr import languages as ocr_languages
from tagger.extraction.parser import Parser
from tagger.isolation.overlap import overlapped
from tagger.services import ocr
from tagger.services.home import Home
from tagger.storage import documents, scans

QUICK_SCAN_PAGES = 2


def unread_ids(home: Home, limit: int) -> list[str]:
    """Apart from the files that have turned out to be long scans."""
    with home.database.read() as connection:
        return [each.id for each in scans.waiting(connection, limit, long=False)]


def read_document(
    home: Home, parser: Parser, id_: str, progress: Progress = silent
) -> documents.Document | None:
    """Stores the file's text, or why it has none. Safe to repeat, also from two processes."""
    with home.database.read() as connection:
        document = documents.find(connection, id_)
    if document is None or document.original is None or document.state is not ReadState.WAITING:
        return document
    path, chosen = home.originals.path(document.original), ocr.chosen_languages(home)
    used = ocr_languages.in_use(chosen)
    result: Extraction | InputError
    try:
        result = parser.extract(path, chosen, progress)
    except UnreadScanError as error:
        if ocr.languages_in_use(home) != used:  # too early to be released by this change
            return read_document(home, parser, id_, progress)
        result = UnreadScanError(f"{error} {scans.HELD}")
    except InputError as error:
        result = error
    # A book takes a second to sketch, which is too long to hold the write lock.
    sketched = sketch(result.text) if isinstance(result, Extraction) else None
    language = detect_language(result.text) if isinstance(result, Extraction) else ""
    with home.database.write() as connection:
        now = documents.find(connection, id_)
        if now and replace(now, problem=document.problem) == document:
            if isinstance(result, Extraction):
                documents.set_text(connection, document.pk, result, sketched)
                documents.set_language(connection, document.pk, language)
            else:
                documents.set_state(connection, document.pk, ReadState.FAILED, str(result))
        return documents.find(connection, id_)


def read_all(
    home: Home, named: Iterable[tuple[str, Stored]], report: Report, progress: Progress
) -> None:
    """Reads files as they are stored, and reports on each under its name."""
    parser = Parser()

    def read(each: tuple[str, Stored]) -> documents.Document | None:
        return read_document(home, parser, each[1].id, if_slow(progress))

    for (name, stored), result in overlapped(read, named):
        if (document := result()) and document.state is ReadState.FAILED:
            report.refuse(name, document.problem)
            continue
        if document and document.problem:
            report.notes.append(f"{name}: {document.problem}")
        report.count(stored)


def read_in_turn(home: Home, parser: Parser, id_: str, *, long: bool) -> None:
    """Unless it is the turn of `long` scans, leaves one for `ocr.long_scans` to list."""
    noted = None

    def progress(stage: str, done: float, total: float) -> None:
        nonlocal noted
        if stage == ocr_languages.STAGE and total > QUICK_SCAN_PAGES and done != noted:
            noted = done
            with home.database.write() as connection:
                is_wanted = scans.note_progress(connection, id_, int(done), int(total))
            if not (long and is_wanted):
                raise CancelledError

    with suppress(CancelledError):
        read_document(home, parser, id_, progress)
