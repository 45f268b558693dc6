"""What DBOS runs: training and the schedule. A dead worker's share passes to another."""

import secrets
from contextlib import AbstractContextManager, ExitStack
from datetime import datetime, timedelta
from typing import Any

from dbos import DBOS, SetEnqueueOptions

from tagger.errors import OUT_OF_MEMORY
from tagger.processes import give_way, start_module
from tagger.services.auto_accept import run
from tagger.services.home import Home
from tagger.services.intake import ocr
from tagger.services.tagging import rescoring
from tagger.services.training import requests, schedule
from tagger.services.upkeep import backup_schedule, tidying

EVERY_15_SECONDS, HOURLY = "*/15 * * * * *", "0 0 * * * *"
TRAINING, ENDED = "training", ["SUCCESS", "ERROR"]


class Workflows:
    def __init__(self, home: Home) -> None:
        self._home, self._life = home, ExitStack()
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
                "scheduler_polling_interval_sec": 5,
                "sys_db_pool_size": 5,
            }
        )

        @DBOS.workflow(name="run_job")
        def run_job(pk: int) -> None:
            trainer = start_module("tagger.worker.trainer", str(home.folder), str(pk))
            give_way(trainer, to_all=True)
            cause = f"Training was killed (exit code {trainer.wait()}), perhaps for want of memory."
            requests.fail_job(home, pk, f"{cause} {OUT_OF_MEMORY}")

        @DBOS.workflow(name="keep_schedule")
        def keep_schedule(when: datetime, context: Any) -> None:
            _keep_schedule(home)

        @DBOS.workflow(name="tidy")
        def tidy(when: datetime, context: Any) -> None:
            tidying.tidy(home)
            before = (when - timedelta(hours=1)).isoformat()  # `train` may wait for a later one
            while ended := DBOS.list_workflows(status=ENDED, completed_before=before, limit=500):
                DBOS.delete_workflows([each.workflow_id for each in ended])

        self._run_job = run_job
        DBOS.listen_queues([] if home.settings.work == "tagging" else [TRAINING])
        with home.database.lock("launch"):
            DBOS.launch()
            DBOS.register_queue(TRAINING, worker_concurrency=1, on_conflict="always_update")
            DBOS.apply_schedules(
                [
                    {
                        "schedule_name": "learn",
                        "workflow_fn": keep_schedule,
                        "schedule": EVERY_15_SECONDS,
                    },
                    {"schedule_name": "tidy", "workflow_fn": tidy, "schedule": HOURLY},
                ]
            )

    def train(self, pk: int) -> None:
        """Sees a job through, wherever it runs. It joins a workflow that is already under way."""
        with SetEnqueueOptions(deduplication_id=repr((pk,)), duplication_policy="return-existing"):
            workflow = DBOS.enqueue_workflow(TRAINING, self._run_job, pk)
        DBOS.wake_queue(TRAINING)
        workflow.get_result(polling_interval_sec=0.25)

    def is_cut_off(self) -> bool:
        """It has lost its lock with a connection, so the others take it for dead."""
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


def _keep_schedule(home: Home) -> None:
    if home.settings.work != "training":  # that machine need not have the OCR languages
        ocr.release_held_scans(home)
    requests.fail_abandoned_jobs(home)
    schedule.request_due_jobs(home)
    rescoring.start_due_sweeps(home)
    # These can outlast a turn of the schedule.
    for name, chore in ("accepting", run.keep_promises), ("backup", backup_schedule.back_up_if_due):
        with home.database.lock(name, wait=False) as is_free:
            if is_free:
                chore(home)
