"""Adds, lists and cancels jobs."""

from collections.abc import Collection
from typing import Any

from tagger.domain.accounts import User, UserKind
from tagger.domain.jobs import JobKind, JobState
from tagger.errors import ConflictError, NotFoundError
from tagger.services.home import Home
from tagger.storage import jobs
from tagger.storage.jobs import Job as Job


def add_job(
    home: Home, actor: User, kind: JobKind, taxonomy_pk: int | None, request: dict[str, Any]
) -> Job:
    """Records a job for the worker to run. A command runs its own, and waits for its turn."""
    actor.require_admin()
    with home.database.write() as connection:
        busy = jobs.under_way(connection, taxonomy_pk, kind.queue)
        if busy and actor.kind is not UserKind.COMMAND:
            raise ConflictError("A run is already under way. Wait for it, or cancel it.")
        return jobs.add(connection, kind, taxonomy_pk, request, actor)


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
    """Lists a range of the jobs in these states, of all taxonomies, newest first."""
    actor.require_admin()
    with home.database.read() as connection:
        return jobs.page(connection, rows, *states)


def jobs_before(home: Home, actor: User, pk: int | None, most: int) -> list[Job]:
    """Lists the jobs of all taxonomies, newest first. With a key, only those before that job."""
    actor.require_admin()
    with home.database.read() as connection:
        return jobs.before(connection, pk, most)


def worker_jobs(home: Home) -> list[Job]:
    """Lists the jobs that have not ended, apart from those that a command runs itself."""
    with home.database.read() as connection:
        return [
            job for job in jobs.active(connection) if job.requester_kind is not UserKind.COMMAND
        ]


def cancel_job(home: Home, actor: User, pk: int) -> None:
    actor.require_admin()
    with home.database.write() as connection:
        jobs.update(connection, pk, JobState.QUEUED, state=JobState.CANCELLED)
        jobs.update(connection, pk, JobState.RUNNING, state=JobState.CANCELLING)
