from dataclasses import replace

import pytest
import torch

from tagger.domain.documents import Text
from tagger.domain.progress import silent
from tagger.domain.reviews import Side
from tagger.domain.training import Method, ThresholdMode
from tagger.model.artefacts import load_model, save_model
from tagger.model.calibration import Calibration
from tagger.model.devices import choose_device
from tagger.model.encoder import Encoder
from tagger.model.fine_tuning import Shortlists, fine_tune
from tagger.model.hptd import Hptd, Network, Shape, _attend
from tagger.model.prompts import level_prompts
from tagger.model.quick import QuickStage
from tagger.model.reader import Reader
from tagger.model.suggester import Suggester
from tagger.model.training import Trainer, gold_and_known
from tests.samples import ENCODER, SHIPS, STARS

TEXTS = [Text("", STARS), Text("Ships", SHIPS * 9)]
CONCEPTS = torch.arange(10).expand(2, -1)


def untrained(quick, first_layer=4, train_text=False):
    torch.manual_seed(0)
    network = Network(quick.reader.encoder, Shape(first_layer, train_text, 3, ["music"]))
    return Hptd(network, quick.hierarchy, quick.reader)


def test_untrained_it_equals_the_quick_stage(quick):
    hptd = untrained(quick)
    readings = quick.reader.read(TEXTS, hptd.state_layers)
    assert hptd.corrections(readings, CONCEPTS, torch.randn(2, 10)).eq(0).all()


@pytest.mark.parametrize("form", [(4, False), (0, True)])
def test_order_padding_and_companions_change_no_score(quick, form):
    hptd, logits, order = untrained(quick, *form), torch.randn(2, 10), torch.randperm(10)
    torch.nn.init.normal_(hptd.network.output.weight)
    readings = quick.reader.read(TEXTS, hptd.state_layers)
    scores = hptd.correct(readings, CONCEPTS, logits)
    permuted = hptd.correct(readings, CONCEPTS[:, order], logits[:, order])
    alone = hptd.correct(readings[:1], CONCEPTS[:1], logits[:1])
    other_text = hptd.correct(readings[1:], CONCEPTS[:1], logits[:1])
    assert torch.allclose(permuted, scores[:, order], atol=1e-3)
    assert torch.allclose(alone, scores[:1], atol=1e-3)
    assert not torch.allclose(alone, other_text, atol=1e-2)


def test_one_way_attention_is_the_encoders_own_layer(encoder):
    (encoding,) = encoder.encode(encoder.tokenize([STARS]), [4, 5])
    before, after = encoding.states.float()[:, None]
    mask = torch.ones(before.shape[:2], dtype=torch.bool)
    assert torch.allclose(
        _attend(encoder.network.encoder.layer[4], before, before, mask), after, atol=0.02
    )


def test_a_levels_prompt_comes_from_its_own_concepts(quick):
    names, prompts = torch.randn(10, 8), []
    for shift in (0, 1):
        torch.manual_seed(0)
        shifted = names + shift * (quick.hierarchy.level == 1)[:, None]
        prompts.append(level_prompts(quick.hierarchy, shifted, 3))
    assert (prompts[0] != prompts[1]).any(1).tolist() == [False, True, False]


def test_it_learns_from_the_text_when_the_quick_stage_knows_nothing(quick, examples):
    def shortlists(chosen):
        concepts = torch.arange(10).expand(len(chosen), -1)
        targets = gold_and_known(quick.hierarchy, chosen, concepts)
        return Shortlists(
            [e.text for e in chosen], concepts, torch.full(concepts.shape, -1.4), *targets
        )

    hptd, held_out = untrained(quick), shortlists(examples[60:])
    fine_tune(hptd, quick.reader, shortlists(examples[:60] * 8), held_out, 10, silent)
    readings = quick.reader.read(held_out.texts, hptd.state_layers)
    scores = hptd.corrections(readings, held_out.concepts, held_out.logits)
    leaves = [quick.hierarchy.index[e.labels[0]] for e in examples[:6]]
    assert scores[:, leaves].argmax(1).tolist() == [0, 1, 2, 3, 4, 5] * 2


def test_the_time_budget_ends_fine_tuning(quick, examples):
    stages = []
    Trainer(quick, examples, lambda stage, *_: stages.append(stage)).train(Method.HPTD, 1e-9, 2)
    assert stages.count("Fine-tuning HPTD") == 1


def test_the_judging_reviews_fit_nothing(quick, examples):
    """Without them as neighbours, what is fitted must be the same whatever their labels are."""
    quick.remember = lambda batch, keep=quick.remember: keep(
        e for e in batch if e.side != Side.JUDGE
    )
    altered = [replace(e, labels=("arts",)) if e.side is Side.JUDGE else e for e in examples]
    first, second = (
        trainer.calibrate(trainer.train(Method.QUICK, 1, 2), ThresholdMode.SINGLE)
        for trainer in (Trainer(quick, examples, silent), Trainer(quick, altered, silent))
    )
    assert altered != examples
    assert (first.calibration, first.thresholds) == (second.calibration, second.thresholds)


@pytest.mark.parametrize("layers", [2, None])
def test_a_saved_model_reloads_to_the_same_scores(quick, examples, tmp_path, layers):
    model = Trainer(quick, examples, silent).train(Method.HPTD, 10, layers)
    model = replace(model, calibration=Calibration(hptd_weight=1))
    loaded = load_model(tmp_path, save_model(model, tmp_path))
    suggested = Suggester(model, quick).suggest(TEXTS)
    assert Suggester(loaded, quick).suggest(TEXTS) == suggested
    assert Suggester(replace(model, hptd=None), quick).suggest(TEXTS) != suggested


@pytest.mark.skipif(choose_device().where.type == "cpu", reason="needs CUDA or MPS")
def test_a_model_trained_on_the_gpu_scores_alike_on_the_cpu(quick, examples, tmp_path):
    reader = Reader(Encoder(ENCODER, choose_device()), tmp_path / "gpu")
    on_gpu = QuickStage(quick.hierarchy.taxonomy, reader)
    model = Trainer(on_gpu, examples, silent).train(Method.HPTD, 10, 2)
    model = replace(model, calibration=Calibration(hptd_weight=1))
    quick.remember(examples)
    gpu, cpu = (
        {tag.id: tag.confidence for tag in Suggester(model, stage).suggest(TEXTS)[0]}
        for stage in (on_gpu, quick)
    )
    assert gpu == pytest.approx(cpu, abs=0.05)
