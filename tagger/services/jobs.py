"""Asks for training and calibration, and follows their progress."""

from contextlib import suppress

from filelock import BaseFileLock, FileLock, Timeout

from tagger.domain.accounts import OPERATOR, SCHEDULER, User
from tagger.domain.training import JobKind, JobRequest, JobState
from tagger.errors import ConflictError
from tagger.services.home import Home
from tagger.services.taxonomies import TaxonomyEntry
from tagger.storage import jobs
from tagger.storage.jobs import Job as Job


def training_lock(home: Home) -> BaseFileLock:
    """Held by the one process that trains. The system releases it if that process dies."""
    return FileLock(home.folder / "training.lock")


def request_job(home: Home, actor: User, entry: TaxonomyEntry, request: JobRequest) -> Job:
    """The worker runs it, unless the command line asked, which runs its jobs itself."""
    actor.require_admin()
    request.check()
    with home.database.write() as connection:
        busy = any(job.taxonomy_pk == entry.pk for job in jobs.active(connection))
        if busy and actor != OPERATOR:
            raise ConflictError("A run is already under way. Wait for it, or cancel it.")
        return jobs.add(connection, entry.pk, request, actor.name)


def latest_job(home: Home, entry: TaxonomyEntry) -> Job | None:
    """The one that is under way, or else the last."""
    with home.database.read() as connection:
        active = (job for job in jobs.active(connection) if job.taxonomy_pk == entry.pk)
        return next(active, None) or jobs.latest(connection, entry.pk, *JobKind)


def worker_jobs(home: Home) -> list[Job]:
    with home.database.read() as connection:
        return [job for job in jobs.active(connection) if job.requested_by != OPERATOR.name]


def cancel_job(home: Home, actor: User, pk: int) -> None:
    actor.require_admin()
    with home.database.write() as connection:
        jobs.update(connection, pk, JobState.QUEUED, state=JobState.CANCELLED)
        jobs.update(connection, pk, JobState.RUNNING, state=JobState.CANCELLING)


def cancel_scheduled_jobs(home: Home, actor: User, entry: TaxonomyEntry) -> None:
    for job in worker_jobs(home):
        if job.taxonomy_pk == entry.pk and job.requested_by == SCHEDULER.name:
            cancel_job(home, actor, job.pk)


def fail_job(home: Home, pk: int, cause: str) -> None:
    """Does nothing to a job that has ended."""
    with home.database.write() as connection:
        jobs.update(connection, pk, JobState.CANCELLING, state=JobState.CANCELLED)
        jobs.update(connection, pk, *jobs.ACTIVE, state=JobState.FAILED, error=cause)


def fail_abandoned_jobs(home: Home) -> None:
    """A command holds the lock for its job's whole life, so a free lock means it was killed."""
    with home.database.read() as connection:
        commanded = [job for job in jobs.active(connection) if job.requested_by == OPERATOR.name]
    for job in commanded:
        with suppress(Timeout), training_lock(home).acquire(timeout=0):
            fail_job(home, job.pk, "The command was stopped before it finished.")
