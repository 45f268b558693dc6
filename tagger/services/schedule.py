"""Starts training and calibration once enough new reviews exist."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import timedelta

from tagger.domain.accounts import SCHEDULER, User
from tagger.domain.training import JobKind, JobRequest, Method
from tagger.errors import ConflictError
from tagger.services.home import Home
from tagger.services.jobs import request_job
from tagger.services.taxonomies import TaxonomyEntry, list_taxonomies
from tagger.storage import jobs, options, reviews
from tagger.storage.schema.base import now

FIRST_TRAINING = 10  # reviews
EARLY_REVIEWS = 300


@dataclass(frozen=True)
class Schedule:
    enabled: bool = True
    method: str = Method.HPTD
    train_after: int = 50  # new reviews
    train_hours: float = 24  # at least this long apart
    train_minutes: float = 10
    calibrate_after: int = 20
    calibrate_hours: float = 1


def load_schedule(home: Home) -> Schedule:
    with home.database.read() as connection:
        return Schedule(**options.get(connection, "schedule") or {})


def save_schedule(home: Home, actor: User, schedule: Schedule) -> None:
    actor.require_admin()
    with home.database.write() as connection:
        options.put(connection, "schedule", asdict(schedule))


def _since_last(home: Home, entry: TaxonomyEntry, *kinds: JobKind) -> tuple[int, timedelta]:
    # Any attempt counts, so that a run which fails or is declined does not repeat for ever.
    with home.database.read() as connection:
        last = jobs.latest(connection, entry.pk, *kinds)
        count = reviews.count_since(connection, entry.pk, last.last_review_pk if last else 0)
    return count, now() - last.created if last else timedelta.max


def reviews_since_training(home: Home, entry: TaxonomyEntry) -> int:
    return _since_last(home, entry, JobKind.TRAIN)[0]


def _is_early(home: Home, entry: TaxonomyEntry, schedule: Schedule, new: int) -> bool:
    """The first reviews teach the most and train in seconds, so each doubling is used at once."""
    if new < FIRST_TRAINING or not Method(schedule.method).uses_quick_stage:
        return False
    with home.database.read() as connection:
        earlier = reviews.count_since(connection, entry.pk, 0) - new
    return earlier <= new and earlier < EARLY_REVIEWS


def request_due_jobs(home: Home) -> None:
    schedule = load_schedule(home)
    # Training includes calibration, so either kind of run resets calibration's count.
    rules = [
        (JobKind.TRAIN, [JobKind.TRAIN], schedule.train_after, schedule.train_hours),
        (JobKind.CALIBRATE, list(JobKind), schedule.calibrate_after, schedule.calibrate_hours),
    ]
    for entry in list_taxonomies(home) if schedule.enabled else []:
        for kind, resets, needed, hours in rules:
            count, waited = _since_last(home, entry, *resets)
            due = count >= needed and waited >= timedelta(hours=hours)
            if due or (kind is JobKind.TRAIN and _is_early(home, entry, schedule, count)):
                request = JobRequest(kind, Method(schedule.method), minutes=schedule.train_minutes)
                with suppress(ConflictError):
                    request_job(home, SCHEDULER, entry, request)
