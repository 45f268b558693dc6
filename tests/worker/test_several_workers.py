"""Each worker stands for a machine: it has a local folder of its own, and shares only the home."""

import sqlite3
from contextlib import ExitStack, closing, suppress

import pytest

from tagger.domain.accounts import OPERATOR, SCHEDULER
from tagger.domain.jobs import JobKind, JobState
from tagger.domain.training.runs import TrainingRequest
from tagger.services.documents import bin, erasure
from tagger.services.intake import store_file
from tagger.services.jobs import job_list
from tagger.services.library import status_counts
from tagger.services.training import requests
from tagger.services.training.schedule import Schedule, save_schedule
from tests.faults.checks import assert_whole, rows
from tests.support import processes
from tests.support.processes import start_module
from tests.support.samples import STARS, records
from tests.support.servers import environment, eventually, is_gone
from tests.worker.catching import while_a_job_runs

pytestmark = pytest.mark.databases("postgresql")


@pytest.fixture
def machine(home, entry, tmp_path, tiny_encoder):
    save_schedule(home, OPERATOR, Schedule(enabled=False))
    with ExitStack() as running:

        def start(name, work):
            env = environment(
                XDG_STATE_HOME=str(tmp_path / name), TAGGER_WORK=work, TAGGER_ENCODER=tiny_encoder
            )
            worker = running.enter_context(
                start_module("tagger.worker.main", str(home.folder), env=env)
            )
            running.callback(worker.kill)
            return worker

        yield start


def cached_texts(folder):
    keys = set()
    for path in folder.glob("tagger/*/cache/embeddings.db"):
        with closing(sqlite3.connect(path)) as cache, suppress(sqlite3.OperationalError):
            keys |= {
                key.split()[2]
                for (key,) in cache.execute("SELECT key FROM tensors")
                if " text " in key
            }
    return keys


def test_two_share_a_backlog_and_both_forget_what_is_erased(
    home, entry, machine, add_records, tmp_path
):
    for name in "ab":
        machine(name, "tagging")
    eventually(lambda: all(list(tmp_path.glob(f"{name}/**/*.onnx")) for name in "ab"))
    add_records({"id": row["id"], "text": row["text"]} for row in records(600))
    for number in range(30):
        store_file.add_file(home, OPERATOR, "a.txt", f"{number}. {STARS}".encode())
    job = requests.request_job(home, SCHEDULER, entry, TrainingRequest(JobKind.TRAIN))
    eventually(lambda: status_counts.count_documents(home, entry).pending == 0)
    first, second = (cached_texts(tmp_path / name) for name in "ab")
    assert (bool(first), bool(second), first & second) == (True, True, set())
    assert rows(home, "SELECT count(*) FROM proposals") == [(630,)]
    assert job_list.find_job(home, OPERATOR, job.pk).state is JobState.QUEUED

    erasure.erase(home, OPERATOR, bin.move_to_bin(home, range(1, 631)))
    eventually(lambda: not any(cached_texts(tmp_path / name) for name in "ab"))
    assert rows(home, "SELECT count(*) FROM search") == [(0,)]


def test_a_dead_workers_training_passes_to_another(home, entry, machine, add_records):
    add_records([*records(40), {"id": "waiting", "text": STARS}])
    doomed = machine("a", "training")
    requests.request_job(home, SCHEDULER, entry, TrainingRequest(JobKind.TRAIN))
    with while_a_job_runs(home):
        family = processes.family(doomed)
        doomed.kill()
        eventually(lambda: all(map(is_gone, family)))
    machine("b", "training")
    eventually(lambda: not job_list.worker_jobs(home))
    assert requests.latest_job(home, entry).model_version == 1
    assert rows(home, "SELECT count(*) FROM proposals") == [(0,)]
    assert_whole(home)
