"""A kind of job is one function. This one stands for any, and counts into the options."""

import pytest

from tagger.domain.accounts import OPERATOR, SCHEDULER, AccountRole, User
from tagger.domain.jobs import JobKind, JobState
from tagger.errors import CancelledError, ConflictError, InputError
from tagger.services.jobs import job_list, running
from tagger.storage import options

pytestmark = pytest.mark.databases


class Killed(BaseException):
    pass


def count(job):
    for number in range(job.job.bookmark or 0, job.job.request["to"]):
        job.progress(f"Counting {number}", number, job.job.request["to"])
        with job.home.database.write() as connection:
            options.put(connection, "counted", [*counted(job.home), number])
            job.bookmark(connection, number + 1)


def counted(home):
    with home.database.read() as connection:
        return options.get(connection, "counted") or []


def at_two(action):
    return lambda stage, done, total: action() if done == 2 else None


def fail(error):
    raise error


@pytest.fixture
def pk(home):
    return job_list.add_job(home, SCHEDULER, JobKind.TRAIN, None, {"to": 4}).pk


def test_a_killed_job_goes_on_from_its_bookmark(home, pk, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(running, "fail_job", lambda *_: None)  # a killed process records nothing
        running.run_job(home, pk, count, at_two(lambda: fail(Killed)))
    job = job_list.find_job(home, OPERATOR, pk)
    assert (job.state, job.stage, job.fraction) == (JobState.RUNNING, "Counting 2", 0.5)
    running.run_job(home, pk, count)
    assert counted(home) == [0, 1, 2, 3]
    job = job_list.find_job(home, OPERATOR, pk)
    assert (job.state, job.error) == (JobState.DONE, "")


def test_a_cancelled_job_stores_nothing_more(home, pk):
    with pytest.raises(CancelledError):
        running.run_job(home, pk, count, at_two(lambda: job_list.cancel_job(home, OPERATOR, pk)))
    assert counted(home) == [0, 1]
    assert job_list.find_job(home, OPERATOR, pk).state is JobState.CANCELLED


def test_a_failed_job_keeps_its_cause(home, pk):
    with pytest.raises(InputError):
        running.run_job(home, pk, count, at_two(lambda: fail(InputError("No more."))))
    job = job_list.find_job(home, OPERATOR, pk)
    assert (job.state, job.error) == (JobState.FAILED, "No more.")


def test_a_queue_takes_one_job_at_a_time_but_lets_a_command_wait(home, pk):
    with pytest.raises(ConflictError):
        job_list.add_job(home, SCHEDULER, JobKind.CALIBRATE, None, {})
    job_list.add_job(home, OPERATOR, JobKind.CALIBRATE, None, {})
    assert [job.pk for job in job_list.worker_jobs(home)] == [pk]


def test_a_name_does_not_decide_who_runs_a_job(home):
    namesake = User(OPERATOR.name, AccountRole.ADMIN)
    job = job_list.add_job(home, namesake, JobKind.TRAIN, None, {})
    running.fail_abandoned_jobs(home)
    assert job_list.worker_jobs(home) == [job]
