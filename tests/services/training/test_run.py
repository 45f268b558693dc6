import shutil
from dataclasses import replace

import pytest
from safetensors.torch import load_file, save_file

from tagger.domain.accounts import OPERATOR
from tagger.domain.documents import Text
from tagger.domain.jobs import JobKind, JobState
from tagger.domain.reviews import Side, side_of
from tagger.domain.training.runs import Method, ThresholdMode, TrainingRequest
from tagger.errors import CancelledError, EncoderError, TaggerError
from tagger.model.decision.calibration import Calibration
from tagger.model.runtime.devices import choose_device
from tagger.services.home import Home
from tagger.services.jobs import job_list
from tagger.services.jobs.running import run_job
from tagger.services.review import reviews
from tagger.services.tagging import versions
from tagger.services.tagging.backlog import Backlog
from tagger.services.tagging.live_models import LiveModels, open_model
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import requests
from tagger.services.training.run import run_training
from tests.support.samples import ENCODER, SHIPS, STARS, records

QUICK = TrainingRequest(JobKind.TRAIN, Method.QUICK)


def learn(home, request):
    return run_job(
        home, requests.request_job(home, OPERATOR, find_taxonomy(home), request).pk, run_training
    )


def selected(home, text):
    (tags,) = LiveModels(home).suggester(find_taxonomy(home)).suggest([Text("", text)])
    return {tag.id for tag in tags if tag.selected}


def test_train_recalibrate_and_restore(home, add_records):
    add_records([*records(120), {"id": "waiting", "text": STARS}])
    trained = learn(home, TrainingRequest(JobKind.TRAIN))
    assert (trained.method, trained.verdict.promote) == (Method.HPTD, True)
    assert trained.verdict.new.micro > 90
    job = requests.latest_job(home, find_taxonomy(home))
    assert job.device == str(choose_device())
    assert job.curve.losses[-1][0] == job.curve.merits[-1][0] == trained.effort.epochs
    assert all(0 < loss < 1 for _, loss in job.curve.losses)
    assert all(0 < -merit < 1 for _, merit in job.curve.merits)
    assert selected(home, SHIPS) == {"local", "shelf-a"}

    tuned = learn(home, TrainingRequest(JobKind.CALIBRATE, mode=ThresholdMode.FIXED, force=True))
    before, after = open_model(home, trained), open_model(home, tuned)
    assert after.thresholds.general == 0.5
    assert all(after.network.tensors[name].equal(t) for name, t in before.network.tensors.items())

    live = LiveModels(home)
    for version in (2, 1, 0):
        versions.restore_model(home, OPERATOR, find_taxonomy(home), version)
        Backlog(home, live).score_waiting(entry := find_taxonomy(home))
        assert reviews.view_document(home, entry, "waiting").proposal.model_version == version


def test_the_fast_method_learns_and_tags_without_the_encoders_layers(home, add_records):
    shutil.rmtree(home.settings.cache)
    add_records(records(60))
    trained = learn(home, TrainingRequest(JobKind.TRAIN, Method.FAST, force=True))
    assert (trained.method, trained.verdict.current) == (Method.FAST, None)
    assert selected(home, SHIPS) == {"local", "shelf-a"}
    assert not list(home.settings.cache.glob("layers-*"))

    compared = learn(home, QUICK).verdict
    assert compared.current.micro == trained.verdict.new.micro > 90
    assert list(home.settings.cache.glob("layers-*")) or choose_device().where.type != "cpu"


def test_a_worse_model_is_promoted_only_by_force(home, add_records, monkeypatch):
    add_records(records(90))

    monkeypatch.setattr(Calibration, "fit", lambda *_: Calibration(bias=80))
    verdict = learn(home, QUICK).verdict
    assert verdict.new.micro < verdict.current.micro
    assert "worse" in verdict.reason
    assert find_taxonomy(home).live_version == 0
    learn(home, replace(QUICK, force=True))
    assert find_taxonomy(home).live_version == 2


@pytest.mark.parametrize("count", [0, 1, 5])
def test_training_on_almost_nothing_keeps_a_working_model(home, add_records, count):
    add_records([*records(count), {"id": "waiting", "text": SHIPS}])
    assert learn(home, TrainingRequest(JobKind.TRAIN)).verdict.promote
    assert "astronomy" in selected(home, STARS)


def test_cancelling_leaves_the_live_model(home, entry, add_records):
    add_records(records(30))
    job = requests.request_job(home, OPERATOR, entry, QUICK)
    with pytest.raises(CancelledError):
        run_job(home, job.pk, run_training, lambda *_: job_list.cancel_job(home, OPERATOR, job.pk))
    assert requests.latest_job(home, entry).state is JobState.CANCELLED
    assert [model.version for model in versions.model_history(home, entry)] == [0]


def test_a_damaged_model_is_named_and_training_repairs_it(home, add_records):
    add_records(records(30))
    learn(home, replace(QUICK, force=True))
    (weights,) = home.settings.models.glob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:-4] + b"\0\0\0\1")
    with pytest.raises(TaggerError, match="missing or damaged"):
        selected(home, STARS)
    assert learn(home, QUICK).verdict.promote
    assert "astronomy" in selected(home, STARS)


def test_a_model_follows_its_encoder_and_refuses_other_weights(
    home, add_records, shallow_encoder, tmp_path
):
    def using(folder):
        return Home(replace(home.settings, encoder=str(folder)))

    add_records(records(40))
    first = shutil.copytree(shallow_encoder, tmp_path / "first")
    learn(using(first), TrainingRequest(JobKind.TRAIN, force=True))
    moved = first.rename(tmp_path / "moved")
    with pytest.raises(EncoderError, match="does not exist"):
        selected(home, SHIPS)
    assert "shelf-a" in selected(using(moved), SHIPS)

    weights = load_file(moved / "model.safetensors")
    weights["embeddings.LayerNorm.bias"] += 0.01
    shutil.copytree(moved, first)
    save_file(weights, first / "model.safetensors")
    with pytest.raises(EncoderError, match="other weights"):
        selected(home, SHIPS)
    assert learn(home, TrainingRequest(JobKind.TRAIN)).verdict.promote
    assert "shelf-a" in selected(home, SHIPS)


def test_the_judging_reviews_fit_nothing(home, add_records):
    add_records(rows := records(72))
    first = learn(home, QUICK)
    add_records(
        [r | {"labels": ["arts"]} for r in rows if side_of(Text("", r["text"])) is Side.JUDGE]
    )
    second = learn(home, QUICK)
    assert second.verdict.new != first.verdict.new
    assert second.manifest == first.manifest


def test_han_goes_live_with_evidence_and_hands_the_encoder_on(home, add_records):
    add_records([*records(90), {"id": "waiting", "text": SHIPS}])
    live = LiveModels(home)
    Backlog(home, live).score_waiting(find_taxonomy(home))
    assert (
        learn(
            home, TrainingRequest(JobKind.TRAIN, Method.HAN, "no/such-encoder", force=True)
        ).encoder
        == ""
    )
    assert not list(home.settings.checkpoints.iterdir())
    Backlog(home, live).score_waiting(entry := find_taxonomy(home))
    (sentence,) = reviews.view_document(home, entry, "waiting").proposal.evidence
    assert "".join(text for text, _ in sentence.pieces) == SHIPS
    assert "shelf-a" in selected(home, records(5, seed=1)[4]["text"])

    elsewhere = Home(replace(home.settings, encoder="no/such-encoder"))
    assert learn(elsewhere, replace(QUICK, force=True)).encoder == ENCODER
    (tags,) = live.suggester(find_taxonomy(home)).suggest([Text("", SHIPS)])
    assert {tag.id for tag in tags if tag.selected} == {"local", "shelf-a"}


def test_a_published_method_needs_reviews(home, entry):
    with pytest.raises(TaggerError, match="has 0 to train on"):
        learn(home, TrainingRequest(JobKind.TRAIN, Method.DPT))


def test_a_fine_tuned_encoder_does_not_become_the_quick_stages(home, add_records, tiny_encoder):
    add_records(records(40))
    learn(home, TrainingRequest(JobKind.TRAIN, Method.LINEAR_CLS, tiny_encoder, force=True))
    following = learn(home, TrainingRequest(JobKind.TRAIN, Method.GRU_CLS, force=True))
    assert following.encoder == tiny_encoder
    assert learn(home, QUICK).encoder == ENCODER


def test_an_interrupted_job_resumes_although_reviewing_went_on(home, entry, add_records):
    class PowerCut(BaseException):
        pass

    def cut(stage, *_):
        if stage == "Calibrating":
            raise PowerCut

    add_records(records(40))
    job, stages = (
        requests.request_job(home, OPERATOR, entry, TrainingRequest(JobKind.TRAIN, Method.HAN)),
        set(),
    )
    with pytest.MonkeyPatch.context() as patch, pytest.raises(PowerCut):
        patch.setattr("tagger.services.jobs.running.fail_job", lambda *_: None)
        run_job(home, job.pk, run_training, cut)
    before = requests.latest_job(home, entry).curve
    add_records(records(5, seed=1))
    assert run_job(home, job.pk, run_training, lambda stage, *_: stages.add(stage)).reviews == 40
    assert before.losses
    assert requests.latest_job(home, entry).curve == before
    assert "Calibrating" in stages
    assert not any(stage.startswith("Fine-tuning") for stage in stages)
