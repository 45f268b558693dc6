"""The worker process. Tagger's database says what is to be done, and the worker looks for it.

So a file, or a request for a job, is safe as soon as its own transaction commits. All work is
safe to repeat. Reading and scoring are too brief for DBOS, whose queues would take longer than a
small file does, so workers lock those in the database.
"""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from tagger.errors import TaggerError
from tagger.extraction.parser import Parser
from tagger.isolation.pool import PROCESSES
from tagger.processes import exit_with_parent
from tagger.services.documents import cache_erasure
from tagger.services.home import Home
from tagger.services.intake import extract, ocr
from tagger.settings import load_settings
from tagger.worker.answering import Switchboard
from tagger.worker.dispatch import Work, dispatch
from tagger.worker.tagging import TaggingWork
from tagger.worker.watcher import start_watching
from tagger.worker.workflows import Workflows

FILES_QUEUED = 8 * PROCESSES
SHARING = 8  # workers, among which the head of the waiting files is enough to go round
ROLL_CALL_SECONDS = 3


def work(home: Home) -> None:
    first_here = FileLock(home.settings.local / "worker.lock", thread_local=False)
    if not home.database.is_shared:
        first_here.acquire()  # a second worker on one file stands by until the first stops
    workflows, enqueuing = Workflows(home), ThreadPoolExecutor(1)
    tagging = _tagging(home, first_here) if home.settings.work != "training" else lambda: iter(())

    def waiting() -> Iterator[Work]:
        if workflows.has_new_jobs():
            yield enqueuing, workflows.enqueue_new_jobs, ()
        yield from tagging()

    def keep_company() -> None:
        while not workflows.is_cut_off():
            workflows.take_over_from_the_dead()
            cache_erasure.catch_up(home)
            time.sleep(ROLL_CALL_SECONDS)
        raise TaggerError("The worker has lost its connection to the database.")

    if home.database.is_shared:
        threading.Thread(target=_or_exit, args=[keep_company], daemon=True).start()
    dispatch(home, waiting)


def _tagging(home: Home, first_here: FileLock) -> Callable[[], Iterator[Work]]:
    """Starts to answer and to watch, and returns what lists the reading and scoring."""
    scorer, parser = TaggingWork(home), Parser()
    scan_parser = Parser()  # with processes of its own, so that no quick file waits for a book
    readers, scanners, scoring = map(ThreadPoolExecutor, (PROCESSES, PROCESSES, 1))
    workers = SHARING if home.database.is_shared else 1

    def read_file(id_: str) -> None:
        extract.read_in_turn(home, parser, id_, long=False)

    def read_long_scan(id_: str) -> None:
        extract.read_in_turn(home, scan_parser, id_, long=True)

    def score() -> None:
        while scorer.due():
            scorer.score()

    def answer() -> None:
        first_here.acquire()
        Switchboard(scorer.answer).open(home)

    def waiting() -> Iterator[Work]:
        files, scans = (
            extract.unread_ids(home, FILES_QUEUED * workers),
            ocr.long_scans(home, PROCESSES * workers),
        )
        yield from ((readers, read_file, (id_,)) for id_ in files)
        yield from ((scanners, read_long_scan, (scan.id,)) for scan in scans)
        if scorer.due():
            yield scoring, score, ()

    for beside in (answer, scorer.warm_up):
        threading.Thread(target=_or_exit, args=[beside], daemon=True).start()
    readers.submit(extract.warm_up, parser)
    start_watching(home)
    return waiting


def _or_exit(action: Callable[[], None]) -> None:
    """Runs the action, and exits if it fails, since other threads would keep the worker alive."""
    try:
        action()
    except Exception as error:
        print(error if isinstance(error, TaggerError) else traceback.format_exc(), file=sys.stderr)
        os._exit(1)


if __name__ == "__main__":
    exit_with_parent()
    _or_exit(lambda: work(Home(load_settings(Path(sys.argv[1])))))
