"""Asks for training and calibration, as jobs."""

from dataclasses import asdict, replace

from tagger.domain.accounts import User, UserKind
from tagger.domain.jobs import TRAINING_KINDS, TRAINING_QUEUE
from tagger.domain.training.runs import TrainingRequest
from tagger.errors import ConflictError
from tagger.services.home import Home
from tagger.services.jobs.job_list import Job, add_job, cancel_job, find_job, worker_jobs
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.storage import jobs


def request_job(home: Home, actor: User, entry: TaxonomyEntry, request: TrainingRequest) -> Job:
    actor.require_admin()
    request.check()
    return add_job(home, actor, request.kind, entry.pk, asdict(request))


def request_of(job: Job) -> TrainingRequest:
    return TrainingRequest.from_json(job.request)


def latest_job(home: Home, entry: TaxonomyEntry) -> Job | None:
    """Finds the training or calibration that is under way, or else the last one."""
    with home.database.read() as connection:
        under_way = jobs.under_way(connection, entry.pk, TRAINING_QUEUE)
        return under_way or jobs.latest(connection, entry.pk, *TRAINING_KINDS)


def retry_job(home: Home, actor: User, pk: int) -> Job:
    """Asks for a failed or cancelled job again, on today's reviews, without a command's --force."""
    job = find_job(home, actor, pk)
    if not job.can_be_retried:
        raise ConflictError("Only a run that failed or was cancelled can be retried.")
    again = replace(request_of(job), force=False)
    return add_job(home, actor, job.kind, job.taxonomy_pk, asdict(again))


def cancel_scheduled_jobs(home: Home, actor: User, entry: TaxonomyEntry) -> None:
    """Cancels the taxonomy's training or calibration, if the schedule asked for it."""
    for job in worker_jobs(home):
        is_scheduled = job.requester_kind is UserKind.SCHEDULE and job.kind in TRAINING_KINDS
        if is_scheduled and job.taxonomy_pk == entry.pk:
            cancel_job(home, actor, job.pk)
