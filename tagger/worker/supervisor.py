"""Keeps a worker process running for as long as the server does."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tagger.errors import NOT_WRITABLE, InputError, TaggerError
from tagger.processes import give_way, start_module
from tagger.services.home import Home
from tagger.services.tagging.worker_report import update_worker_report

RESTART_SECONDS = 3


def checked_for_work(home: Home) -> Home:
    """Refuses a home in which a worker would only fail, or wait for ever."""
    if not os.access(home.folder, os.W_OK):
        raise TaggerError(f"The home {home.folder} is read-only. {NOT_WRITABLE}")
    if home.settings.work != "all" and not home.database.is_shared:
        raise InputError(
            f"A home in SQLite has one worker, which cannot do only {home.settings.work}. "
            "See 'tagger move-to-postgresql --help'."
        )
    return home


@contextmanager
def supervised_worker(home: Home) -> Iterator[None]:
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            worker = start_module("tagger.worker.main", str(home.folder))
            give_way(worker, to_all=False)
            while worker.poll() is None:
                if stopping.wait(0.5):
                    # Its work is transactional, and DBOS resumes it at the next start.
                    worker.kill()
                    worker.wait()
            if not stopping.wait(RESTART_SECONDS):
                cause = f"The worker stopped (exit code {worker.returncode}) and is restarting."
                with suppress(TaggerError):  # the cause may be that the database is out of reach
                    update_worker_report(home, stage="", error=cause)

    thread = threading.Thread(target=supervise, name="worker supervisor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
