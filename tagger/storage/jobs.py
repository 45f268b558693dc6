"""Records long jobs: what was asked for, how far it is, and how it ended."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from tagger.domain.accounts import User, UserKind
from tagger.domain.jobs import JobKind, JobState
from tagger.domain.training.runs import (
    Curve,
)
from tagger.storage.schema.base import now
from tagger.storage.schema.jobs import jobs
from tagger.storage.schema.reviews import reviews

ACTIVE = (JobState.QUEUED, JobState.RUNNING, JobState.CANCELLING)


@dataclass(frozen=True)
class Job:
    pk: int
    created: datetime
    taxonomy_pk: int | None
    kind: JobKind
    request: dict[str, Any]  # the settings, which only its kind can read
    requested_by: str
    requester_kind: UserKind
    last_review_pk: int  # the newest review when it was requested
    state: JobState
    stage: str
    fraction: float
    error: str
    started: datetime | None
    ended: datetime | None
    seconds_left: float | None  # of the stage
    bookmark: Any
    # Only training and calibration fill the rest.
    device: str
    fine_tuning: bool
    curve: Curve | None
    model_version: int | None

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def can_be_retried(self) -> bool:
        return self.state in (JobState.FAILED, JobState.CANCELLED)


def _fetch(connection: sa.Connection, query: sa.Executable) -> list[Job]:
    def typed(row: Any) -> dict[str, Any]:
        return {
            "kind": JobKind(row.kind),
            "requester_kind": UserKind(row.requester_kind),
            "state": JobState(row.state),
            "curve": row.curve and Curve(**row.curve),
        }

    return [Job(**row._asdict() | typed(row)) for row in connection.execute(query)]


def add(
    connection: sa.Connection,
    kind: JobKind,
    taxonomy_pk: int | None,
    request: dict[str, Any],
    by: User,
) -> Job:
    insert = jobs.insert().values(
        taxonomy_pk=taxonomy_pk,
        kind=kind,
        request=request,
        requested_by=by.name,
        requester_kind=by.kind,
        last_review_pk=connection.scalar(sa.select(sa.func.max(reviews.c.pk))) or 0,
        state=JobState.QUEUED,
    )
    return _fetch(connection, insert.returning(jobs))[0]


def find(connection: sa.Connection, pk: int) -> Job | None:
    return next(iter(_fetch(connection, jobs.select().where(jobs.c.pk == pk))), None)


def active(connection: sa.Connection) -> list[Job]:
    return _fetch(connection, jobs.select().where(jobs.c.state.in_(ACTIVE)).order_by(jobs.c.pk))


def under_way(connection: sa.Connection, taxonomy_pk: int | None, queue: str) -> Job | None:
    """Finds the taxonomy's oldest job in the queue that has not ended."""
    own = (job for job in active(connection) if job.taxonomy_pk == taxonomy_pk)
    return next((job for job in own if job.kind.queue == queue), None)


def latest(connection: sa.Connection, taxonomy_pk: int, *kinds: JobKind) -> Job | None:
    query = jobs.select().where(jobs.c.taxonomy_pk == taxonomy_pk, jobs.c.kind.in_(kinds))
    return next(iter(_fetch(connection, query.order_by(jobs.c.pk.desc()).limit(1))), None)


def count(connection: sa.Connection, *states: JobState) -> int:
    query = sa.select(sa.func.count()).where(jobs.c.state.in_(states))
    return connection.execute(query).scalar_one()


def page(connection: sa.Connection, rows: range, *states: JobState) -> list[Job]:
    """Lists a range of the jobs that are in one of the states, newest first."""
    query = jobs.select().where(jobs.c.state.in_(states)).order_by(jobs.c.pk.desc())
    return _fetch(connection, query.slice(rows.start, rows.stop))


def before(connection: sa.Connection, pk: int | None, most: int) -> list[Job]:
    """Lists the jobs that are older than the one with the key, or else all, newest first."""
    query = jobs.select().where(jobs.c.pk < pk if pk else sa.true())
    return _fetch(connection, query.order_by(jobs.c.pk.desc()).limit(most))


def update(connection: sa.Connection, pk: int, *from_states: JobState, **values: Any) -> bool:
    """Changes the job only if it is in one of the states, and says whether it was."""
    if "state" in values and values["state"] not in ACTIVE:
        values["ended"] = now()
    change = jobs.update().where(jobs.c.pk == pk, jobs.c.state.in_(from_states)).values(**values)
    return bool(connection.execute(change).rowcount)
