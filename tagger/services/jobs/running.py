"""Runs the function of a job, and records its progress and its end."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from tagger.domain.accounts import UserKind
from tagger.domain.jobs import JobState
from tagger.domain.progress import Countdown, Progress, silent, throttled
from tagger.errors import CancelledError, TaggerError, explained
from tagger.services.home import Home
from tagger.storage import jobs
from tagger.storage.jobs import Job
from tagger.storage.schema.base import now
from tagger.storage.sql.database import Connection

CANCELLED = "The run was cancelled."


class RunningJob:
    """What a job's function is given, to report its progress and its result through.

    Every method raises once the job has been cancelled.
    """

    def __init__(self, home: Home, job: Job, watcher: Progress = silent) -> None:
        self.home, self.job, self._watcher = home, job, watcher
        self.details: dict[str, Any] = {}  # columns that change, to be noted with the progress
        self._countdown, self._now_and_then = Countdown(), throttled(self._record)

    def progress(self, stage: str, done: float, total: float) -> None:
        self._now_and_then(stage, done, total)
        self._watcher(stage, done, total)

    def note(self, **columns: Any) -> None:
        """Writes more about the job into its row."""
        with self.home.database.write() as connection:
            self._update(connection, **columns)

    def bookmark(self, connection: Connection, place: Any) -> None:
        """Notes how far the work is, in the transaction that stores it.

        If the job is interrupted, its function is called again with this as `job.bookmark`.
        """
        self._update(connection, bookmark=place)

    def finish(self, connection: Connection, **outcome: Any) -> None:
        """Ends the job in the transaction that stores its result, so that neither is had alone."""
        self._update(connection, state=JobState.DONE, **outcome)

    def _record(self, stage: str, fraction: float) -> None:
        left = self._countdown.seconds_left(stage, fraction)
        self.note(stage=stage, fraction=fraction, seconds_left=left, **self.details)

    def _update(self, connection: Connection, **values: Any) -> None:
        if not jobs.update(connection, self.job.pk, JobState.RUNNING, **values):
            raise CancelledError(CANCELLED)


def queue_lock(home: Home, queue: str, *, wait: bool = True) -> AbstractContextManager[bool]:
    """Takes the lock by which a command and the worker never run one queue's jobs at once."""
    return home.database.lock(queue, wait=wait)


def run_job[Made](
    home: Home, pk: int, function: Callable[[RunningJob], Made], watcher: Progress = silent
) -> Made:
    """Starts or resumes a job, and records how it ends. The caller has the turn in its queue."""
    with home.database.write() as connection:
        jobs.update(connection, pk, JobState.QUEUED, state=JobState.RUNNING, started=now())
        job = jobs.find(connection, pk)
    if job is None:  # its taxonomy has been deleted
        raise CancelledError(CANCELLED)
    running = RunningJob(home, job, watcher)
    try:
        running.progress("Starting", 0, 0)
        made = function(running)
    except (TaggerError, OSError) as error:
        fail_job(home, pk, explained(error))
        raise
    except BaseException as error:
        fail_job(home, pk, f"The run stopped ({type(error).__name__}: {error}).")
        raise
    with home.database.write() as connection:
        jobs.update(connection, pk, *jobs.ACTIVE, state=JobState.DONE)
    return made


def fail_job(home: Home, pk: int, cause: str) -> None:
    """Ends a job as failed, or as cancelled if that was asked for. An ended one stays as it is."""
    with home.database.write() as connection:
        jobs.update(connection, pk, JobState.CANCELLING, state=JobState.CANCELLED)
        jobs.update(connection, pk, *jobs.ACTIVE, state=JobState.FAILED, error=cause)


def fail_abandoned_jobs(home: Home) -> None:
    """Ends the jobs of commands that were killed. A live one would hold its queue's lock."""
    with home.database.read() as connection:
        commanded = [j for j in jobs.active(connection) if j.requester_kind is UserKind.COMMAND]
    for job in commanded:
        with queue_lock(home, job.kind.queue, wait=False) as is_free:
            if is_free:
                fail_job(home, job.pk, "The command was stopped before it finished.")
