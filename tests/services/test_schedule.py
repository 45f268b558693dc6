from tagger.domain.accounts import OPERATOR
from tagger.domain.training import JobKind, JobRequest, JobState
from tagger.services import jobs
from tagger.services.schedule import Schedule, request_due_jobs, save_schedule
from tests.samples import records


def due(home):
    request_due_jobs(home)
    started = jobs.worker_jobs(home)
    for job in started:
        jobs.fail_job(home, job.pk, "Ended by the test.")
    return [job.request.kind for job in started]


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
    with jobs.training_lock(home):
        jobs.request_job(home, OPERATOR, entry, JobRequest(JobKind.TRAIN))
        jobs.fail_abandoned_jobs(home)
        assert jobs.latest_job(home, entry).state is JobState.QUEUED
    jobs.fail_abandoned_jobs(home)
    assert jobs.latest_job(home, entry).state is JobState.FAILED
