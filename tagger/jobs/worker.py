"""The worker process. Tagger's database says what is to be done, and DBOS gets it done.

Nobody else enqueues: the worker looks for waiting work and queues it. So a file, or a request
for training, is safe as soon as its own transaction commits. Every workflow is safe to repeat.
"""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from dbos import DBOS, SetEnqueueOptions
from filelock import FileLock

from tagger.extraction.parser import Parser
from tagger.isolation.pool import PROCESSES
from tagger.jobs.answering import Switchboard
from tagger.jobs.scorer import Scorer
from tagger.jobs.watcher import start_watching
from tagger.processes import exit_with_parent, give_way, start_module
from tagger.services import accepting, jobs, ocr, reading, rescoring, schedule, suggesting
from tagger.services.home import Home
from tagger.settings import load_settings

CONCURRENCY = {"reading": PROCESSES, "scanning": PROCESSES, "scoring": 1, "training": 1}
FILES_QUEUED = 4 * PROCESSES
IDLE_SECONDS, BUSY_SECONDS, AFTER_ERROR_SECONDS = 0.15, 0.04, 5
EVERY_15_SECONDS, HOURLY = "*/15 * * * * *", "0 0 * * * *"
ACTIVE = ("ENQUEUED", "PENDING")

Work = tuple[str, Callable[..., None], tuple[Any, ...]]  # the queue, the workflow, its arguments


def work(home: Home) -> None:
    parser, scorer, one_accepts = Parser(), Scorer(home), threading.Lock()
    scan_parser = Parser()  # with processes of its own, so that no quick file waits for a book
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

    @DBOS.workflow(name="read_file")
    def read_file(id_: str) -> None:
        reading.read_in_turn(home, parser, id_, long=False)

    @DBOS.workflow(name="read_long_scan")
    def read_long_scan(id_: str) -> None:
        reading.read_in_turn(home, scan_parser, id_, long=True)

    @DBOS.workflow(name="score")
    def score() -> None:
        scorer.score()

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
        suggesting.drop_replaced_proposals(home)
        while ended := DBOS.list_workflows(status=["SUCCESS", "ERROR"], limit=500):
            DBOS.delete_workflows([each.workflow_id for each in ended])

    def waiting() -> Iterator[Work]:
        yield from (("reading", read_file, (i,)) for i in reading.unread_ids(home, FILES_QUEUED))
        for scan in ocr.long_scans(home, PROCESSES):
            yield "scanning", read_long_scan, (scan.id,)
        yield from (("training", run_job, (job.pk,)) for job in jobs.worker_jobs(home))
        if scorer.due():
            yield "scoring", score, ()

    Switchboard(scorer.answer).open(home)
    DBOS.launch()
    for name, concurrency in CONCURRENCY.items():
        DBOS.register_queue(name, worker_concurrency=concurrency, on_conflict="always_update")
    DBOS.apply_schedules(
        [
            {"schedule_name": "learn", "workflow_fn": keep_schedule, "schedule": EVERY_15_SECONDS},
            {"schedule_name": "tidy", "workflow_fn": tidy, "schedule": HOURLY},
        ]
    )
    threading.Thread(target=scorer.warm_up, daemon=True).start()
    start_watching(home)
    _dispatch(waiting)


def _dispatch(waiting: Callable[[], Iterator[Work]]) -> None:
    queued: dict[Work, str] = {}
    while True:
        if queued:
            found = DBOS.list_workflows(workflow_ids=list(queued.values()), load_input=False)
            status = {each.workflow_id: each.status for each in found}
            queued = {each: id_ for each, id_ in queued.items() if status.get(id_) in ACTIVE}
            if "ERROR" in status.values():
                time.sleep(AFTER_ERROR_SECONDS)
        for each in waiting():
            queue, workflow, arguments = each
            if each not in queued:
                # After a restart, this joins the workflow that DBOS has recovered.
                key = repr(arguments)
                with SetEnqueueOptions(deduplication_id=key, duplication_policy="return-existing"):
                    queued[each] = DBOS.enqueue_workflow(queue, workflow, *arguments).workflow_id
        urgent = {queue for queue, _, _ in queued} - {"training", "scanning"}
        for queue in urgent:
            DBOS.wake_queue(queue)
        time.sleep(BUSY_SECONDS if urgent else IDLE_SECONDS)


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
