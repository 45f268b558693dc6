"""The worker process. Tagger's database says what is to be done, and the worker looks for it.

So a file, or a request for training, is safe as soon as its own transaction commits. All work is
safe to repeat. DBOS runs training and the schedule. Reading and scoring are too brief for it:
its queues would take longer than a small file does.
"""

import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from dbos import DBOS, SetEnqueueOptions
from filelock import FileLock

from tagger.extraction.parser import Parser
from tagger.isolation.pool import PROCESSES
from tagger.jobs.answering import Switchboard
from tagger.jobs.dispatch import Work, dispatch
from tagger.jobs.scorer import Scorer
from tagger.jobs.watcher import start_watching
from tagger.processes import exit_with_parent, give_way, start_module
from tagger.services import accepting, jobs, ocr, reading, rescoring, schedule, tidying
from tagger.services.home import Home
from tagger.settings import load_settings

FILES_QUEUED = 8 * PROCESSES
EVERY_15_SECONDS, HOURLY = "*/15 * * * * *", "0 0 * * * *"
TRAINING, ENDED = "training", ["SUCCESS", "ERROR"]


def work(home: Home) -> None:
    scorer, parser = Scorer(home), Parser()
    scan_parser = Parser()  # with processes of its own, so that no quick file waits for a book
    readers, scanners, scoring, training = map(ThreadPoolExecutor, (PROCESSES, PROCESSES, 1, 1))

    def read_file(id_: str) -> None:
        reading.read_in_turn(home, parser, id_, long=False)

    def read_long_scan(id_: str) -> None:
        reading.read_in_turn(home, scan_parser, id_, long=True)

    def score() -> None:
        while scorer.due():
            scorer.score()

    def waiting() -> Iterator[Work]:
        yield from ((readers, read_file, (id_,)) for id_ in reading.unread_ids(home, FILES_QUEUED))
        yield from ((scanners, read_long_scan, (s.id,)) for s in ocr.long_scans(home, PROCESSES))
        yield from ((training, train, (job.pk,)) for job in jobs.worker_jobs(home))
        if scorer.due():
            yield scoring, score, ()

    Switchboard(scorer.answer).open(home)
    train = _launch_workflows(home)
    threading.Thread(target=scorer.warm_up, daemon=True).start()
    readers.submit(reading.warm_up, parser)
    start_watching(home)
    dispatch(home, waiting)


def _launch_workflows(home: Home) -> Callable[[int], None]:
    """Starts the schedule, and returns a function that sees a training job through."""
    one_accepts = threading.Lock()
    DBOS(
        config={
            "name": "tagger",
            "system_database_url": f"sqlite:///{home.folder / 'queue.db'}",
            # Recovery after a restart takes only workflows that match both of these.
            "application_version": "1",
            "executor_id": "worker",
            "log_level": "ERROR",
            "scheduler_polling_interval_sec": 5,
        }
    )

    @DBOS.workflow(name="run_job")
    def run_job(pk: int) -> None:
        trainer = start_module("tagger.jobs.trainer", str(home.folder), str(pk))
        give_way(trainer, to_all=True)
        code = trainer.wait()
        jobs.fail_job(home, pk, f"Training was killed (exit code {code}). Memory may be short.")

    @DBOS.workflow(name="keep_schedule")
    def keep_schedule(when: datetime, context: Any) -> None:
        ocr.release_held_scans(home)
        jobs.fail_abandoned_jobs(home)
        schedule.request_due_jobs(home)
        rescoring.start_due_sweeps(home)
        # Accepting a large backlog outlasts a turn of the schedule.
        if one_accepts.acquire(blocking=False):
            try:
                accepting.keep_promises(home)
            finally:
                one_accepts.release()

    @DBOS.workflow(name="tidy")
    def tidy(when: datetime, context: Any) -> None:
        tidying.tidy(home)
        before = (when - timedelta(hours=1)).isoformat()  # `train` may still wait for a later one
        while ended := DBOS.list_workflows(status=ENDED, completed_before=before, limit=500):
            DBOS.delete_workflows([each.workflow_id for each in ended])

    def train(pk: int) -> None:
        # After a restart, this joins the workflow that DBOS has recovered.
        with SetEnqueueOptions(deduplication_id=repr((pk,)), duplication_policy="return-existing"):
            workflow = DBOS.enqueue_workflow(TRAINING, run_job, pk)
        DBOS.wake_queue(TRAINING)
        workflow.get_result(polling_interval_sec=0.25)

    DBOS.listen_queues([TRAINING])  # earlier releases have left others in the database
    DBOS.launch()
    DBOS.register_queue(TRAINING, worker_concurrency=1, on_conflict="always_update")
    DBOS.apply_schedules(
        [
            {"schedule_name": "learn", "workflow_fn": keep_schedule, "schedule": EVERY_15_SECONDS},
            {"schedule_name": "tidy", "workflow_fn": tidy, "schedule": HOURLY},
        ]
    )
    return train


if __name__ == "__main__":
    exit_with_parent()
    try:
        opened = Home(load_settings(Path(sys.argv[1])))
        # A second worker on one home stands by until the first stops.
        with FileLock(opened.folder / "worker.lock"):
            work(opened)
    except Exception:
        traceback.print_exc()
        os._exit(1)  # DBOS's threads would keep a broken worker alive, and unrestarted
