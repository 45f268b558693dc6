"""Asks for training and calibration, follows their progress, and retries what failed."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import replace

from tagger.domain.accounts import OPERATOR, SCHEDULER, User
from tagger.domain.documents import ReadState
from tagger.domain.jobs import JobKind, JobState
from tagger.domain.training.runs import TrainingRequest
from tagger.errors import ConflictError, NotFoundError
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, list_taxonomies
from tagger.storage import jobs
from tagger.storage.documents import documents
from tagger.storage.jobs import Job as Job

FILES_A_TRANSACTION = 500


def training_lock(home: Home, *, wait: bool = True) -> AbstractContextManager[bool]:
    """Held by the one process that trains."""
    return home.database.lock("training", wait=wait)


def request_job(home: Home, actor: User, entry: TaxonomyEntry, request: TrainingRequest) -> Job:
    """The worker runs it, unless the command line asked, which runs its jobs itself."""
    actor.require_admin()
    request.check()
    with home.database.write() as connection:
        busy = jobs.under_way(connection, entry.pk)
        if busy and actor != OPERATOR:
            raise ConflictError("A run is already under way. Wait for it, or cancel it.")
        return jobs.add(connection, entry.pk, request, actor.name)


def latest_job(home: Home, entry: TaxonomyEntry) -> Job | None:
    """The one that is under way, or else the last."""
    with home.database.read() as connection:
        return jobs.under_way(connection, entry.pk) or jobs.latest(connection, entry.pk, *JobKind)


def find_job(home: Home, actor: User, pk: int) -> Job:
    actor.require_admin()
    with home.database.read() as connection:
        if job := jobs.find(connection, pk):
            return job
    raise NotFoundError(f"There is no run number {pk}. It may be gone, with its taxonomy.")


def count_jobs(home: Home, actor: User, states: Collection[JobState]) -> int:
    actor.require_admin()
    with home.database.read() as connection:
        return jobs.count(connection, *states)


def list_jobs(home: Home, actor: User, states: Collection[JobState], rows: range) -> list[Job]:
    """Of all taxonomies, newest first."""
    actor.require_admin()
    with home.database.read() as connection:
        return jobs.page(connection, rows, *states)


def jobs_before(home: Home, actor: User, pk: int | None, most: int) -> list[Job]:
    """Of all taxonomies, newest first."""
    actor.require_admin()
    with home.database.read() as connection:
        return jobs.before(connection, pk, most)


def retry_job(home: Home, actor: User, pk: int) -> Job:
    """Asks for the same again, on today's reviews. A command's --force is not repeated."""
    entries, job = list_taxonomies(home), find_job(home, actor, pk)
    if not job.can_be_retried:
        raise ConflictError("Only a run that failed or was cancelled can be retried.")
    entry = next(each for each in entries if each.pk == job.taxonomy_pk)
    return request_job(home, actor, entry, replace(job.request, force=False))


def retry_reading(home: Home, actor: User, ids: list[str]) -> int:
    """Hands those of the files that failed back to the worker, and counts them."""
    actor.require_admin()
    retried = 0
    for start in range(0, len(ids), FILES_A_TRANSACTION):
        with home.database.write() as connection:
            for id_ in ids[start : start + FILES_A_TRANSACTION]:
                document = documents.find(connection, id_)
                if document and document.state is ReadState.FAILED:
                    documents.set_state(connection, document.pk, ReadState.WAITING)
                    retried += 1
    return retried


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
        with training_lock(home, wait=False) as is_free:
            if is_free:
                fail_job(home, job.pk, "The command was stopped before it finished.")
