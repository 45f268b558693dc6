"""Whatever happens to a model or its training, the cause is told and reviewing goes on."""

import shutil
import subprocess
import sys

import httpx
import pytest

from tagger.domain.accounts import SCHEDULER, AccountRole
from tagger.domain.jobs import TRAINING_QUEUE, JobKind, JobState
from tagger.domain.training.runs import TrainingRequest
from tagger.services.jobs.running import queue_lock
from tagger.services.tagging.worker_report import worker_report
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import requests
from tests.api.clients import bearer
from tests.faults.checks import Acknowledged, assert_whole
from tests.support.samples import records
from tests.support.servers import environment, eventually, serving

# Fine-tuning meets a real limit, in one large tensor. If it came upon the limit little by little,
# any allocation might be the one to fail, and some of oneDNN's crash the process.
SHORT_OF_MEMORY = """
import resource, psutil, torch
from tagger.model.fitting.fine_tuning import FineTuning
from tagger.cli.main import main
def greedy(*_):
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**28, -1))
    torch.zeros(2**28)
FineTuning._step = greedy
main()
"""


def test_a_damaged_model_and_a_missing_encoder(home, add_records, run, tiny_encoder, tmp_path):
    add_records(records(30))
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    variables, sent = {"TAGGER_ENCODER": str(encoder)}, Acknowledged()
    run("train", "--force", **variables)
    weights = max(home.settings.models.iterdir(), key=lambda path: path.stat().st_size)
    whole = weights.read_bytes()
    weights.write_bytes(whole[:-1])
    lines = run("doctor", code=1, **variables).stdout.splitlines()
    assert [line[:30] for line in lines if line[:2] != "ok"] == [
        "FAULT Models    The live model",
        "FAULT Encoder   The model file",
    ]

    headers = bearer(home, "desk", AccountRole.REVIEWER)
    with (
        serving(home.folder, **variables) as server,
        httpx.Client(base_url=server.url, headers=headers) as client,
    ):
        assert "Restore an earlier model" in eventually(lambda: worker_report(home).error)
        sent.upload_and_review(client, "damaged")
    weights.write_bytes(whole)
    shutil.rmtree(encoder)
    with (
        serving(home.folder, **variables) as server,
        httpx.Client(base_url=server.url, headers=headers) as client,
    ):
        eventually(lambda: "does not exist. Put it back" in worker_report(home).error)
        sent.upload_and_review(client, "missing")
    sent.check(home)


def test_training_that_diverges(home, add_records, run, tiny_encoder):
    add_records(records(90))
    told = run("train", "--rate", "1e30", code=1, TAGGER_ENCODER=tiny_encoder).stderr
    assert "diverged. Try a lower" in told
    assert find_taxonomy(home).live_version == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Others do not enforce the limit.")
def test_training_that_runs_out_of_memory(home, entry, add_records, tiny_encoder):
    add_records(records(60))
    command = [sys.executable, "-c", SHORT_OF_MEMORY, "--home", home.folder, "train"]
    done = subprocess.run(
        command,
        env=environment(TAGGER_DEVICE="cpu", TAGGER_ENCODER=tiny_encoder),
        capture_output=True,
        text=True,
    )
    assert "ran out of memory. Close other programs" in done.stderr.splitlines()[-1]
    assert "ran out of memory" in requests.latest_job(home, entry).error
    assert_whole(home)


def test_training_that_the_system_kills(home, entry, add_records, tiny_encoder):
    add_records(records(60))
    requests.request_job(home, SCHEDULER, entry, TrainingRequest(JobKind.TRAIN))

    # Without its turn, the job cannot end before it is found.
    with (
        queue_lock(home, TRAINING_QUEUE),
        serving(home.folder, TAGGER_ENCODER=tiny_encoder) as server,
    ):
        eventually(lambda: server.running("tagger.worker.job_process"))[0].kill()
        eventually(lambda: requests.latest_job(home, entry).state is JobState.FAILED)
    assert "want of memory. Close other programs" in requests.latest_job(home, entry).error
