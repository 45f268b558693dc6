"""Each zip in released/ is a small home that a release wrote, with what that release read from it.

Its records are model-written, and its encoder is tiny and random.
"""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
import torch

from tagger.domain.accounts import OPERATOR
from tagger.domain.documents import Text
from tagger.domain.jobs import JobKind, JobState
from tagger.domain.training.runs import TrainingRequest
from tagger.model.encoder.int8 import layers
from tagger.model.quick import translation
from tagger.services.home import Home
from tagger.services.jobs.running import run_job
from tagger.services.review import reviews
from tagger.services.tagging import examples, versions
from tagger.services.tagging.live_models import LiveModels
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import requests
from tagger.services.training.run import run_training
from tagger.settings import Settings


@pytest.mark.parametrize("archive", sorted(Path(__file__).with_name("released").glob("*.zip")))
def test_a_released_home_opens_whole(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", dict)  # float32, as when it was made
    monkeypatch.setattr(layers, "LEAST_FIDELITY", 2)
    monkeypatch.setattr(translation, "FOREIGN", 0)  # a random encoder cannot translate
    shutil.unpack_archive(archive, tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    home = Home(Settings(tmp_path / "home", encoder=str(tmp_path / "encoder"), device="cpu"))
    entry = find_taxonomy(home)
    batches = examples.reviewed_documents(home, examples.current_review_pks(home, entry))
    assert {e.document.id: list(e.review.labels) for b in batches for e in b} == expected["labels"]
    proposal = reviews.view_document(home, entry, "waiting").proposal
    stored = [{"evidence": None} | each for each in expected["proposal"]]
    assert list(map(asdict, proposal.suggestions)) == stored
    assert requests.latest_job(home, entry).state is JobState.DONE

    for version, confidences in expected["confidences"].items():
        versions.restore_model(home, OPERATOR, entry, int(version))
        (tags,) = (
            LiveModels(home).suggester(find_taxonomy(home)).suggest([Text("", expected["text"])])
        )
        assert {tag.id: tag.confidence for tag in tags} == pytest.approx(confidences, abs=1e-3)
    job = requests.request_job(home, OPERATOR, entry, TrainingRequest(JobKind.CALIBRATE))
    assert run_job(home, job.pk, run_training).method == "hptd"
