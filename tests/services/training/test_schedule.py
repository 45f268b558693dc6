from dataclasses import replace
from datetime import timedelta

import pytest

from tagger.domain.accounts import OPERATOR
from tagger.domain.jobs import JobKind, JobState
from tagger.domain.training.runs import TrainingRequest
from tagger.errors import ConflictError, InputError
from tagger.services.jobs import job_list, running
from tagger.services.training import requests
from tagger.services.training.schedule import (
    NextRun,
    Schedule,
    next_runs,
    request_due_jobs,
    save_schedule,
)
from tests.support.samples import records

pytestmark = pytest.mark.databases


def due(home):
    request_due_jobs(home)
    started = job_list.worker_jobs(home)
    for job in started:
        running.fail_job(home, job.pk, "Ended by the test.")
    return [job.kind for job in started]


def test_runs_wait_for_enough_new_reviews_and_enough_time(home, add_records):
    save_schedule(
        home, OPERATOR, Schedule(True, "han", train_after=10, calibrate_after=4, calibrate_hours=0)
    )
    steps = [(3, []), (1, ["calibrate"]), (0, []), (6, ["train"]), (3, []), (10, ["calibrate"])]
    for seed, (count, expected) in enumerate(steps):
        if count:
            add_records(records(count, seed))
        assert due(home) == expected


def test_a_young_home_trains_whenever_its_reviews_have_doubled(home, add_records):
    steps = [
        (9, []),
        (1, ["train"]),
        (9, []),
        (1, ["train"]),
        (19, []),
        (300, ["train"]),
        (400, []),
    ]
    for seed, (count, expected) in enumerate(steps):
        add_records(records(count, seed))
        assert due(home) == expected


def test_the_schedule_can_be_switched_off(home, add_records):
    add_records(records(60))
    save_schedule(home, OPERATOR, Schedule(enabled=False))
    assert due(home) == []
    save_schedule(home, OPERATOR, Schedule())
    assert due(home) == ["train"]


def test_a_killed_command_does_not_block_training_for_ever(home, entry):
    with running.queue_lock(home, JobKind.TRAIN.queue):
        requests.request_job(home, OPERATOR, entry, TrainingRequest(JobKind.TRAIN))
        running.fail_abandoned_jobs(home)
        assert requests.latest_job(home, entry).state is JobState.QUEUED
    running.fail_abandoned_jobs(home)
    assert requests.latest_job(home, entry).state is JobState.FAILED


def test_the_plan_says_what_is_awaited_and_early_training_can_be_left_out(home, entry, add_records):
    add_records(records(12))
    late = Schedule(early=False, encoder="an/encoder", train_after=13, train_minutes=2)
    assert next_runs(home, entry, Schedule())[0] == NextRun(JobKind.TRAIN, 12, 50, None, 10)
    save_schedule(home, OPERATOR, late)
    assert due(home) == []
    add_records(records(1, seed=1))
    assert due(home) == ["train"]
    job = requests.latest_job(home, entry)
    assert (job.request["encoder"], job.request["minutes"]) == ("an/encoder", 2)
    assert next_runs(home, entry, Schedule()) == [
        NextRun(JobKind.TRAIN, 0, 50, job.created + timedelta(hours=24), 13),
        NextRun(JobKind.CALIBRATE, 0, 20, job.created + timedelta(hours=1), None),
    ]


@pytest.mark.parametrize(
    "bad", [{"train_after": 0}, {"calibrate_hours": 1e30}, {"train_minutes": float("nan")}]
)
def test_a_schedule_that_cannot_be_kept_is_refused(home, bad):
    with pytest.raises(InputError):
        save_schedule(home, OPERATOR, Schedule(**bad))


def test_only_what_failed_is_retried(home, entry):
    request = TrainingRequest(JobKind.TRAIN, minutes=3)
    first = requests.request_job(home, OPERATOR, entry, replace(request, force=True))
    with pytest.raises(ConflictError):
        requests.retry_job(home, OPERATOR, first.pk)
    running.fail_job(home, first.pk, "No memory.")
    requests.retry_job(home, OPERATOR, first.pk)
    again, failed = job_list.list_jobs(home, OPERATOR, list(JobState), range(5))
    assert (again.state, requests.request_of(again), again.ended) == (
        JobState.QUEUED,
        request,
        None,
    )
    assert (failed.error, failed.ended > failed.created) == ("No memory.", True)
