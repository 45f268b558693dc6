"""Catches a job in the middle, however quick it is."""

from contextlib import contextmanager

from tagger.domain.jobs import JobState
from tagger.storage import jobs
from tests.support.servers import eventually


@contextmanager
def while_a_job_runs(home):
    """Holds the write lock, without which the job cannot end."""

    def is_running():
        with home.database.read() as connection:
            return jobs.count(connection, JobState.RUNNING)

    eventually(is_running, every=0.01)
    with home.database.write():
        assert is_running()
        yield
