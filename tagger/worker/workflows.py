"""Has DBOS queue and run the long jobs, and keep the schedule.

A job's row is only its record. DBOS decides when and where it runs, and resumes it after a kill.
"""

import secrets
from contextlib import AbstractContextManager, ExitStack
from datetime import datetime, timedelta
from typing import Any

from dbos import DBOS, SetEnqueueOptions

from tagger.domain.jobs import TRAINING_QUEUE, JobKind
from tagger.errors import OUT_OF_MEMORY
from tagger.processes import give_way, start_module
from tagger.services.auto_accept import run
from tagger.services.home import Home
from tagger.services.intake import ocr
from tagger.services.jobs import job_list, running
from tagger.services.tagging import rescoring
from tagger.services.training import schedule
from tagger.services.upkeep import backup_schedule, tidying

HOURLY = "0 0 * * * *"
ENDED = ["SUCCESS", "ERROR"]
QUEUES = sorted({kind.queue for kind in JobKind})


class Workflows:
    def __init__(self, home: Home) -> None:
        self._home, self._life = home, ExitStack()
        self._enqueued: set[int] = set()
        self._own_queues = [queue for queue in QUEUES if _takes(home.settings.work, queue)]
        # A restarted worker recovers what bears its name. Among several, the others do.
        self._name = secrets.token_hex(8) if home.database.is_shared else "worker"
        self._life.enter_context(self._presence(self._name))
        DBOS(
            config={
                "name": "tagger",
                "system_database_url": home.database.queue_address,
                "application_version": "1",  # recovery takes only workflows that match it
                "executor_id": self._name,
                "log_level": "ERROR",
                "scheduler_polling_interval_sec": home.settings.tick_seconds / 3,
                "sys_db_pool_size": 5,
            }
        )

        @DBOS.workflow(name="run_job")
        def run_job(pk: int) -> None:
            _run_in_a_process(home, pk)

        @DBOS.workflow(name="keep_schedule")
        def keep_schedule(when: datetime, context: Any) -> None:
            self._enqueued = set()  # in case a workflow has ended and its job has not
            _keep_schedule(home)

        @DBOS.workflow(name="tidy")
        def tidy(when: datetime, context: Any) -> None:
            tidying.tidy(home)
            before = (when - timedelta(hours=1)).isoformat()
            while ended := DBOS.list_workflows(status=ENDED, completed_before=before, limit=500):
                DBOS.delete_workflows([each.workflow_id for each in ended])

        self._run_job = run_job
        DBOS.listen_queues(self._own_queues)
        with home.database.lock("launch"):
            DBOS.launch()
            for queue in QUEUES:
                DBOS.register_queue(queue, global_concurrency=1, on_conflict="always_update")
            DBOS.apply_schedules(
                [
                    {
                        "schedule_name": "learn",
                        "workflow_fn": keep_schedule,
                        "schedule": f"*/{home.settings.tick_seconds} * * * * *",
                    },
                    {"schedule_name": "tidy", "workflow_fn": tidy, "schedule": HOURLY},
                ]
            )

    def has_new_jobs(self) -> bool:
        return bool(self._new_jobs())

    def enqueue_new_jobs(self) -> None:
        """Hands DBOS the jobs that have been asked for. Handing one over again is harmless."""
        for job in self._new_jobs():
            with SetEnqueueOptions(
                deduplication_id=str(job.pk), duplication_policy="return-existing"
            ):
                DBOS.enqueue_workflow(job.kind.queue, self._run_job, job.pk)
            self._enqueued.add(job.pk)
            if job.kind.queue in self._own_queues:
                DBOS.wake_queue(job.kind.queue)

    def _new_jobs(self) -> list[job_list.Job]:
        return [job for job in job_list.worker_jobs(self._home) if job.pk not in self._enqueued]

    def is_cut_off(self) -> bool:
        """Says whether it has lost its lock with a connection, so that others take it for dead."""
        with self._presence(self._name) as was_free:
            return was_free

    def take_over_from_the_dead(self) -> None:
        pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        for name in {each.executor_id for each in pending} - {self._name}:
            with self._presence(str(name)) as is_dead:
                if is_dead:
                    DBOS.recover_workflows([str(name)])

    def _presence(self, name: str) -> AbstractContextManager[bool]:
        return self._home.database.lock(f"alive-{name}", wait=False)


def _takes(work: str, queue: str) -> bool:
    """Says whether a worker runs a queue's jobs. What is not training counts as tagging."""
    return work in ("all", "training" if queue == TRAINING_QUEUE else "tagging")


def _run_in_a_process(home: Home, pk: int) -> None:
    job = next((each for each in job_list.worker_jobs(home) if each.pk == pk), None)
    if job is None:  # it was cancelled while it waited
        return
    process = start_module("tagger.worker.job_process", str(home.folder), job.kind, str(pk))
    give_way(process, to_all=True)
    if code := process.wait():
        cause = f"The run was killed (exit code {code}), perhaps for want of memory."
        running.fail_job(home, pk, f"{cause} {OUT_OF_MEMORY}")


def _keep_schedule(home: Home) -> None:
    if home.settings.work != "training":  # that machine need not have the OCR languages
        ocr.release_held_scans(home)
    running.fail_abandoned_jobs(home)
    schedule.request_due_jobs(home)
    rescoring.start_due_sweeps(home)
    # These can outlast a turn of the schedule.
    for name, chore in ("accepting", run.keep_promises), ("backup", backup_schedule.back_up_if_due):
        with home.database.lock(name, wait=False) as is_free:
            if is_free:
                chore(home)
