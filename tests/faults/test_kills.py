"""Sends SIGKILL at seeded random moments. `--kills` says how often."""

import json
import multiprocessing
import os
import random
import shutil
import subprocess
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from tagger.domain.accounts import OPERATOR, SCHEDULER, AccountRole
from tagger.domain.jobs import JobKind, JobState
from tagger.domain.progress import silent
from tagger.domain.training.runs import Method, TrainingRequest
from tagger.services.home import Home
from tagger.services.intake import store_file
from tagger.services.jobs import job_list
from tagger.services.jobs.running import RunningJob
from tagger.services.library import status_counts
from tagger.services.tagging import versions
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import new_model, requests
from tagger.settings import Settings
from tagger.storage import jobs as stored_jobs
from tagger.storage.backends.sqlite import Sqlite
from tests.api.clients import bearer
from tests.faults.checks import Acknowledged, assert_whole, rows, stored_labels
from tests.support import processes
from tests.support.records import add_rows
from tests.support.samples import SHIPS, json_lines, records
from tests.support.servers import ROOT, environment, eventually, serving

KINDS = 6
FORK = multiprocessing.get_context("fork")


@pytest.fixture
def kills(request):
    return -(-request.config.getoption("--kills") // KINDS)


@pytest.fixture
def chance(request):
    return random.Random(request.node.name)


@pytest.fixture
def start(home, tiny_encoder):
    def start(*arguments):
        env = environment(TAGGER_ENCODER=tiny_encoder)
        command = "tagger", "--home", home.folder, *arguments
        return processes.start(*command, env=env, stdout=nowhere, stderr=nowhere)

    with Path(os.devnull).open("w") as nowhere:
        yield start


def seconds_of(action):
    began = time.monotonic()
    action()
    return time.monotonic() - began


class Moments:
    """Random moments in a piece of work, which was timed on a machine that may have been busy."""

    def __init__(self, chance, whole, earliest=0):
        self._chance, self._whole, self._earliest = chance, whole, earliest

    def strike(self, kill):
        """`kill` is given the seconds to wait, and says whether the work was still going on."""
        seconds = self._chance.uniform(self._earliest, 1) * self._whole
        if not (struck := kill(seconds)):
            self._whole = seconds
        return struck


def killed_after(process, seconds):
    """False if it ended well before that."""
    try:
        assert process.wait(seconds) == 0
    except subprocess.TimeoutExpired:
        process.kill()
    return process.wait() != 0


def fork_and_kill(action, seconds):
    """Forking spares each round the seconds that imports take."""
    (child := FORK.Process(target=action)).start()
    child.join(seconds)
    child.kill()
    child.join()
    assert child.exitcode in (0, -9)
    return child.exitcode != 0


def test_the_server(home, entry, kills, chance, tiny_encoder):
    headers, everything = bearer(home, "desk", AccountRole.REVIEWER), Acknowledged()
    for number in range(kills):
        sent = Acknowledged()
        with serving(home.folder, TAGGER_ENCODER=tiny_encoder) as server:
            senders = [sent.keep_sending(server.url, headers, f"{number} {n}") for n in range(3)]
            eventually(lambda sent=sent: sent.reviews, every=0.01)
            time.sleep(chance.uniform(0, 0.5))
            server.process.kill()
            for sender in senders:
                sender.join()
        sent.check(home)
        assert_whole(home)
        everything.reviews |= sent.reviews
    with serving(home.folder, TAGGER_ENCODER=tiny_encoder):
        eventually(lambda: status_counts.count_documents(home, entry).pending == 0)
    assert everything.reviews.items() <= stored_labels(home).items()
    assert status_counts.count_documents(home, entry).failed == 0


def test_the_worker(home, entry, kills, chance, tiny_encoder, monkeypatch):
    monkeypatch.setenv("TAGGER_ENCODER", tiny_encoder)
    add_rows(home, records(60))
    worker, files = partial(processes.start_module, "tagger.worker.main", str(home.folder)), 0

    def give_work():
        nonlocal files
        for files in range(files + 1, files + 21):  # noqa: B020
            store_file.add_file(home, OPERATOR, "a.txt", f"{files}. {SHIPS}".encode())
        if not job_list.worker_jobs(home):
            requests.request_job(home, SCHEDULER, entry, TrainingRequest(JobKind.TRAIN))

    def finish():
        give_work()
        with worker() as last:
            eventually(
                lambda: (
                    not (
                        job_list.worker_jobs(home)
                        or status_counts.count_documents(home, entry).pending
                    )
                ),
                600,
            )
            last.kill()

    whole = seconds_of(finish)
    for _ in range(kills):
        give_work()
        assert killed_after(worker(), chance.uniform(0, min(whole, 8)))
        assert_whole(home)
    finish()
    assert_whole(home)
    assert status_counts.count_documents(home, entry).to_review == files
    assert job_list.count_jobs(home, OPERATOR, [JobState.FAILED]) == 0


def test_an_import(home, entry, kills, chance, start, tmp_path):
    path, wanted = tmp_path / "records.jsonl", {}

    def new_import():
        path.write_bytes(json_lines(new := records(1200, seed=len(wanted))))
        wanted.update({row["id"]: row["labels"] for row in new})
        return start("add", path), new

    moments = Moments(chance, seconds_of(new_import()[0].wait), 0.1)
    while kills:
        process, new = new_import()
        kills -= moments.strike(partial(killed_after, process))
        counts = status_counts.count_documents(home, entry)
        assert counts.documents == counts.reviewed == rows(home, "SELECT count(*) FROM texts")[0][0]
        assert add_rows(home, new).failures == []
    assert_whole(home)
    assert stored_labels(home) == wanted
    assert rows(home, "SELECT count(*) FROM reviews") == [(len(wanted),)]


def test_training(home, entry, kills, chance, start):
    add_rows(home, given := records(90))
    train = partial(start, "train", "--force", "--seed")
    moments = Moments(chance, seconds_of(train("0").wait), 0.1)
    while kills:
        kills -= moments.strike(partial(killed_after, train(str(kills))))
        assert_whole(home)
    assert train("1").wait() == 0
    assert_whole(home)
    assert job_list.count_jobs(home, OPERATOR, stored_jobs.ACTIVE) == 0
    assert stored_labels(home) == {row["id"]: row["labels"] for row in given}


def test_a_promotion(home, entry, kills, chance, tiny_encoder):
    add_rows(home, records(60))
    request = TrainingRequest(JobKind.TRAIN, Method.QUICK, tiny_encoder, force=True)
    home.settings = replace(home.settings, encoder=tiny_encoder)
    made = new_model.make_model(
        home, entry, requests.request_job(home, OPERATOR, entry, request), silent
    )
    told = FORK.Value("i", 0, lock=False)

    def keep_promoting():
        own = Home(home.settings)
        while True:
            job = requests.request_job(own, OPERATOR, entry, request)
            with own.database.write() as connection:
                stored_jobs.update(connection, job.pk, JobState.QUEUED, state=JobState.RUNNING)
            # So that each has a file of its own to write.
            model = replace(made.model, calibration=replace(made.model.calibration, bias=job.pk))
            told.value = new_model.store_model(
                RunningJob(own, job), find_taxonomy(own), replace(made, model=model)
            ).version

    while kills:
        home.database.engine.dispose()  # no connection may cross a fork
        before = told.value
        assert fork_and_kill(keep_promoting, chance.uniform(0.05, 0.5))
        kills -= told.value > before
        assert_whole(home)
        newest = versions.model_history(home, entry)[0].version
        assert told.value <= newest == find_taxonomy(home).live_version


def test_a_migration(kills, chance, tmp_path):
    def released(number):
        shutil.unpack_archive(ROOT / "tests" / "released" / "format-1.zip", tmp_path / str(number))
        return Settings(tmp_path / str(number) / "home")

    Home(released("warm"))
    whole = seconds_of(partial(Sqlite, released("timed").database_file))
    moments, rounds = Moments(chance, whole), 0
    expected = json.loads((tmp_path / "warm" / "expected.json").read_text())["labels"]
    while kills:
        settings = released(rounds := rounds + 1)
        kills -= moments.strike(partial(fork_and_kill, partial(Home, settings)))
        home = Home(settings)
        assert stored_labels(home) == expected
        assert_whole(home)
        (copy,) = settings.home.glob("earlier/*.db")
        assert Sqlite(copy).faults() == []
        home.database.engine.dispose()
