"""Reads the text of files, and stores it with their documents."""

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import batched

from tagger.domain.accounts import User
from tagger.domain.copies import Sketch, sketch
from tagger.domain.documents import Extraction, ReadState
from tagger.domain.intake import IntakeReport, Stored
from tagger.domain.progress import Progress, if_slow, silent
from tagger.errors import CancelledError, InputError, UnreadScanError
from tagger.extraction.language import detect_language, identifier
from tagger.extraction.ocr import languages as ocr_languages
from tagger.extraction.parser import Parser
from tagger.formats.catalogues.detection import catalogue_format
from tagger.isolation.overlap import overlapped
from tagger.services.home import Home
from tagger.services.intake import ocr
from tagger.services.intake.unpack import is_container
from tagger.storage.documents import documents, unread_files
from tagger.storage.sql.database import Connection

QUICK_SCAN_PAGES = 2
TAKEN_SECONDS = 0.02  # of rest, after meeting a file that another worker is reading


@dataclass(frozen=True)
class _Outcome:
    result: Extraction | InputError
    sketched: Sketch | None = None
    language: str = ""


def warm_up(parser: Parser) -> None:
    parser.warm_up()
    identifier()


def unread_ids(home: Home, limit: int) -> list[str]:
    """Lists the ids of the oldest unread files, apart from those known to be long scans."""
    with home.database.read() as connection:
        return [each.id for each in unread_files.oldest(connection, limit, long=False)]


def read_document(
    home: Home, parser: Parser, id_: str, progress: Progress = silent
) -> documents.Document | None:
    return read_documents(home, parser, [id_], progress).get(id_)


def read_documents(
    home: Home, parser: Parser, ids: Sequence[str], progress: Progress
) -> dict[str, documents.Document]:
    """Stores each file's text, or why it has none. Safe to repeat, also from two processes."""
    with home.database.read() as connection:
        found = documents.by_id(connection, ids)
    unread = {
        each: home.originals.path(each.original)
        for each in filter(None, map(found.get, ids))
        if each.original and each.state is ReadState.WAITING
    }
    if not unread:
        return found
    chosen = ocr.chosen_languages(home)
    used = ocr_languages.in_use(chosen)
    results = parser.extract_each(list(unread.values()), chosen, progress)
    held = any(isinstance(result, UnreadScanError) for result in results)
    if held and ocr.languages_in_use(home) != used:  # too early to be released by this change
        return read_documents(home, parser, ids, progress)
    # A book takes a second to sketch, which is too long to hold the write lock.
    outcomes = list(map(_outcome, results))
    with home.database.write() as connection:
        current = documents.by_id(connection, ids)
        for document, outcome in zip(unread, outcomes, strict=True):
            now = current.get(document.id)
            if now and replace(document, ocr_pages=now.ocr_pages, ocr_done=now.ocr_done) == now:
                _store(connection, document.pk, outcome)
        return documents.by_id(connection, ids)


def _outcome(result: Extraction | InputError) -> _Outcome:
    if isinstance(result, Extraction):
        return _Outcome(result, sketch(result.text), detect_language(result.text))
    return _Outcome(result)


def _store(connection: Connection, pk: int, outcome: _Outcome) -> None:
    if isinstance(outcome.result, Extraction):
        documents.set_text(connection, pk, outcome.result, outcome.sketched)
        documents.set_language(connection, pk, outcome.language)
    else:
        held = isinstance(outcome.result, UnreadScanError)
        documents.set_state(connection, pk, ReadState.FAILED, str(outcome.result), held=held)


def read_all(
    home: Home, named: Iterable[tuple[str, Stored]], report: IntakeReport, progress: Progress
) -> None:
    """Reads files as they are stored, and reports on each under its name."""
    parser = Parser()

    def read(group: list[tuple[str, Stored]]) -> list[documents.Document | None]:
        ids = [stored.id for _, stored in group]
        return list(map(read_documents(home, parser, ids, if_slow(progress)).get, ids))

    for (name, stored), document in overlapped(read, named, lambda each: each[1].size):
        if document and document.state is ReadState.FAILED:
            report.refuse(name, document.problem)
            continue
        if document and document.problem:
            report.notes.append(f"{name}: {document.problem}")
        report.count(stored)


def read_in_turn(home: Home, parser: Parser, id_: str, *, long: bool) -> None:
    """Reads one file for the worker, unless another worker is reading it.

    Unless it is the turn of `long` scans, it leaves such a scan for `ocr.long_scans` to list.
    """
    noted = None

    def progress(stage: str, done: float, total: float) -> None:
        nonlocal noted
        if isinstance(stage, ocr_languages.OcrStage) and total > QUICK_SCAN_PAGES and done != noted:
            noted = done
            with home.database.write() as connection:
                is_wanted = unread_files.note_long_scan(connection, id_, int(done), int(total))
            if not (long and is_wanted):
                raise CancelledError

    with home.database.try_locks([f"reading {id_}"]) as is_ours, suppress(CancelledError):
        if is_ours:
            read_document(home, parser, id_, progress)
        else:
            time.sleep(TAKEN_SECONDS)


FILES_A_TRANSACTION = 500


def retry_reading(home: Home, actor: User, ids: list[str]) -> int:
    """Hands those of the files that failed back to the worker, and counts them."""
    actor.require_admin()
    retried = 0
    for some in batched(ids, FILES_A_TRANSACTION):
        with home.database.write() as connection:
            for id_ in some:
                document = documents.find(connection, id_)
                if document and document.state is ReadState.FAILED:
                    documents.set_state(connection, document.pk, ReadState.WAITING)
                    retried += 1
    return retried


def read_unstored(home: Home, parser: Parser, name: str, content: bytes) -> Extraction:
    """Reads the text of one document's file, and stores nothing."""
    if not content:
        raise InputError("It is empty.")
    if is_container(content) or catalogue_format(name, content):
        raise InputError("It holds several files or records. Send one document at a time.")
    return parser.extract(content, ocr.chosen_languages(home))
