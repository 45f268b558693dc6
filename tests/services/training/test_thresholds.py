import random

import pytest

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.jobs import JobKind
from tagger.domain.progress import silent
from tagger.domain.training.runs import Method, TrainingRequest
from tagger.errors import ConflictError, ForbiddenError, InputError
from tagger.services.jobs.running import run_job
from tagger.services.review import reviews
from tagger.services.tagging import versions
from tagger.services.tagging.backlog import Backlog
from tagger.services.tagging.live_models import LiveModels, open_model
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import requests
from tagger.services.training.evaluating import evaluate
from tagger.services.training.held_out import held_out
from tagger.services.training.run import run_training
from tagger.services.training.thresholds import apply_lean, preview_leans
from tests.support.held_out import measured_model
from tests.support.samples import WORDS, records


def test_the_real_model_does_what_the_preview_said(home, add_records):
    def learn(kind):
        request = TrainingRequest(kind, Method.QUICK, force=True)
        return run_job(
            home,
            requests.request_job(home, OPERATOR, find_taxonomy(home), request).pk,
            run_training,
        )

    def ticks_of_waiting():
        Backlog(home, live).score_waiting(entry := find_taxonomy(home))
        found = [reviews.view_document(home, entry, row["id"]).proposal for row in unreviewed]
        assert {each.model_version for each in found} == {entry.live_version}
        return sum(tag.selected for each in found for tag in each.suggestions)

    # Noisy reviews spread the confidences, so that thresholds matter.
    chance, live = random.Random(0), LiveModels(home)
    noisy = [r | {"labels": [chance.choice([*r["labels"] * 6, *WORDS])]} for r in records(90)]
    unreviewed = [{"id": r["id"], "text": r["text"]} for r in records(6, seed=1)]
    add_records([*noisy, *unreviewed])
    trained = learn(JobKind.TRAIN)
    by_lean = preview_leans(home, OPERATOR, find_taxonomy(home)).by_lean
    assert by_lean[0].f1 == trained.f1
    assert by_lean[-10].recall.value > by_lean[7].recall.value

    ticks = []
    for lean in (-10, 7):
        moved = apply_lean(home, OPERATOR, find_taxonomy(home), lean)
        found = evaluate(home, find_taxonomy(home), moved, None, silent)[1].measures
        said = by_lean[lean].precision, by_lean[lean].recall, by_lean[lean].f1
        assert [found.precision, found.recall, found.micro_f1] == pytest.approx(
            [100 * each.value for each in said]
        )
        ticks.append(ticks_of_waiting())
    assert ticks[0] > ticks[1]
    assert len(list(home.settings.models.glob("*.safetensors"))) == 1

    again = learn(JobKind.CALIBRATE)
    assert (again.lean, open_model(home, again).thresholds.lean) == (7, 7)
    assert again.verdict.new == again.verdict.current == trained.verdict.new

    # A run measures the live model too, so the starter has figures now.
    versions.restore_model(home, OPERATOR, find_taxonomy(home), 0)
    assert len(held_out(home, find_taxonomy(home)).ratings.documents) == trained.verdict.documents
    with pytest.raises(InputError, match="Recalibrate"):
        apply_lean(home, OPERATOR, find_taxonomy(home), 1)


def test_moving_back_and_forth_adds_no_version_twice(home, entry):
    measured_model(home)
    made = [apply_lean(home, OPERATOR, find_taxonomy(home), lean) for lean in (5, -2, 5, 0)]
    assert [model.version for model in made] == [2, 3, 2, 1]
    assert find_taxonomy(home).live_version == 1
    assert (made[0].verdict.current.micro, made[0].verdict.new.micro) == (90, 75)


def test_a_move_is_refused_with_its_cause(home, entry):
    assert preview_leans(home, OPERATOR, entry) is None
    entry = measured_model(home, [(3, "music", "music", 0.9)])
    with pytest.raises(ForbiddenError):
        apply_lean(home, User("r", AccountRole.REVIEWER), entry, 1)
    with pytest.raises(InputError, match="up to 10 steps"):
        apply_lean(home, OPERATOR, entry, 11)
    apply_lean(home, OPERATOR, entry, 1)
    with pytest.raises(ConflictError, match="just changed"):
        apply_lean(home, OPERATOR, entry, 2)
    requests.request_job(home, OPERATOR, entry, TrainingRequest(JobKind.CALIBRATE))
    with pytest.raises(ConflictError, match="under way"):
        apply_lean(home, OPERATOR, find_taxonomy(home), 2)
