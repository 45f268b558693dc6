"""Starts training and calibration once enough new reviews exist, and says when that will be."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

from tagger.domain.accounts import SCHEDULER, User
from tagger.domain.jobs import TRAINING_KINDS, JobKind
from tagger.domain.training.runs import Method, TrainingRequest
from tagger.errors import ConflictError, InputError
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, list_taxonomies
from tagger.services.training.requests import request_job
from tagger.storage import jobs, options
from tagger.storage.review import reviews
from tagger.storage.schema.base import now

FIRST_TRAINING = 10  # reviews
EARLY_REVIEWS = 300
MAX_HOURS = 365 * 24


@dataclass(frozen=True)
class Schedule:
    enabled: bool = True
    method: str = Method.HPTD
    train_after: int = 50  # new reviews
    train_hours: float = 24  # at least this long apart
    train_minutes: float = 10
    calibrate_after: int = 20
    calibrate_hours: float = 1
    encoder: str = ""  # the live model's
    early: bool = True  # a young taxonomy trains whenever its reviews have doubled

    def request(self, kind: JobKind) -> TrainingRequest:
        if kind is JobKind.CALIBRATE:
            return TrainingRequest(kind)
        return TrainingRequest(kind, Method(self.method), self.encoder or None, self.train_minutes)


@dataclass(frozen=True)
class NextRun:
    """What the next run of one kind is waiting for."""

    kind: JobKind
    new_reviews: int  # since the last attempt
    needed: int
    not_before: datetime | None  # None once enough time has passed
    needed_early: int | None  # so many new reviews start it, whatever the other two say

    @property
    def due(self) -> bool:
        early = self.needed_early is not None and self.new_reviews >= self.needed_early
        return early or (self.new_reviews >= self.needed and self.not_before is None)


def load_schedule(home: Home) -> Schedule:
    with home.database.read() as connection:
        return Schedule(**options.get(connection, "schedule") or {})


def save_schedule(home: Home, actor: User, schedule: Schedule) -> None:
    actor.require_admin()
    schedule.request(JobKind.TRAIN).check()
    if min(schedule.train_after, schedule.calibrate_after) < 1:
        raise InputError("A scheduled run needs at least 1 new review.")
    if not (0 <= schedule.train_hours <= MAX_HOURS and 0 <= schedule.calibrate_hours <= MAX_HOURS):
        raise InputError(f"Scheduled runs are 0 to {MAX_HOURS:,} hours apart.")
    with home.database.write() as connection:
        options.put(connection, "schedule", asdict(schedule))


def next_runs(home: Home, entry: TaxonomyEntry, schedule: Schedule) -> list[NextRun]:
    """Says what the next training and the next calibration are waiting for.

    Training comes first, and goes first if both are due.
    """
    # Training includes calibration, so either kind of run resets calibration's count.
    rules = [
        (JobKind.TRAIN, [JobKind.TRAIN], schedule.train_after, schedule.train_hours),
        (
            JobKind.CALIBRATE,
            list(TRAINING_KINDS),
            schedule.calibrate_after,
            schedule.calibrate_hours,
        ),
    ]
    found = []
    with home.database.read() as connection:
        for kind, resets, needed, hours in rules:
            # Any attempt counts, so that a run which fails or is declined does not repeat for ever.
            last = jobs.latest(connection, entry.pk, *resets)
            new = reviews.count_since(connection, entry.pk, last.last_review_pk if last else 0)
            rested = last.created + timedelta(hours=hours) if last else datetime.min
            early = None
            # The first reviews teach the most and train in seconds, so each doubling is used.
            if (
                schedule.early
                and kind is JobKind.TRAIN
                and Method(schedule.method).uses_quick_stage
            ):
                earlier = reviews.count_since(connection, entry.pk, 0) - new
                early = max(FIRST_TRAINING, earlier) if earlier < EARLY_REVIEWS else None
            found.append(NextRun(kind, new, needed, rested if rested > now() else None, early))
    return found


def request_due_jobs(home: Home) -> None:
    schedule = load_schedule(home)
    for entry in list_taxonomies(home) if schedule.enabled else []:
        if due := next((plan for plan in next_runs(home, entry, schedule) if plan.due), None):
            with suppress(ConflictError):
                request_job(home, SCHEDULER, entry, schedule.request(due.kind))
