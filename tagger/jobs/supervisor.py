"""Keeps a worker process running for as long as the server does."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tagger.processes import give_way, start_module
from tagger.services.home import Home
from tagger.services.worker_report import update_worker_report

RESTART_SECONDS = 3


@contextmanager
def supervised_worker(home: Home) -> Iterator[None]:
    stopping = threading.Event()

    def supervise() -> None:
        while not stopping.is_set():
            worker = start_module("tagger.jobs.worker", str(home.folder))
            give_way(worker, to_all=False)
            while worker.poll() is None:
                if stopping.wait(0.5):
                    # Its work is transactional, and DBOS resumes it at the next start.
                    worker.kill()
                    worker.wait()
            if not stopping.wait(RESTART_SECONDS):
                cause = f"The worker stopped (exit code {worker.returncode}) and is restarting."
                update_worker_report(home, stage="", error=cause)

    thread = threading.Thread(target=supervise, name="worker supervisor", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
