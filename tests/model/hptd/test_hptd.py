from dataclasses import replace

import pytest
import torch

from tagger.domain.documents import Text
from tagger.domain.progress import silent
from tagger.domain.training.runs import Ablation, Method
from tagger.errors import InapplicableError
from tagger.model.artefacts import load_model, save_model
from tagger.model.decision.calibration import Calibration
from tagger.model.encoder.architectures import layer_stack, read_one_way
from tagger.model.fitting.fine_tuning import FineTuning
from tagger.model.hptd.network import Hptd, HptdShape, Network, Shortlists
from tagger.model.hptd.prompts import level_prompts
from tagger.model.methods.shortlist.training import RECIPE, ShortlistedExamples, hptd_task
from tagger.model.suggester import Suggester
from tagger.model.training import train
from tests.support.checkpoints import FAMILIES
from tests.support.samples import ENCODER, SHIPS, STARS

TEXTS = [Text("", STARS), Text("Ships", SHIPS * 9)]
CONCEPTS = torch.arange(10).expand(2, -1)


def listed(logits, concepts=CONCEPTS):
    return Shortlists(concepts, logits, torch.stack([logits, logits.cos()], 2))


def untrained(context, encoder, first_layer=1, train_text=False, without=()):
    torch.manual_seed(0)
    cached = context.encoders.load(encoder)
    network = Network(
        cached.encoder, HptdShape(first_layer, train_text, 3, ["music"], 4, without, 2)
    )
    network.initialise(context.hierarchy, cached)
    return Hptd(network, context.hierarchy, cached)


def unsilenced(hptd):
    torch.nn.init.normal_(hptd.network.positions.weight)
    if hptd.network.pretrained_head:
        torch.nn.init.ones_(hptd.network.gain)
    else:
        torch.nn.init.normal_(hptd.network.head.output.weight)
    return hptd


@pytest.mark.parametrize("family", FAMILIES)
def test_untrained_it_equals_the_quick_stage(context, tiny, family):
    hptd = untrained(context, tiny[family])
    encoded = hptd.cached.encode(TEXTS, hptd.state_layers)
    assert hptd.corrections(encoded, listed(torch.randn(2, 10))).eq(0).all()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("form", [(1, False), (0, True)])
def test_order_padding_and_companions_change_no_score(context, tiny, family, form):
    hptd = unsilenced(untrained(context, tiny[family], *form))
    logits, order = torch.randn(2, 10), torch.randperm(10)
    encoded = hptd.cached.encode(TEXTS, hptd.state_layers)
    scores = hptd.correct(encoded, listed(logits))
    permuted = hptd.correct(encoded, listed(logits[:, order], CONCEPTS[:, order]))
    alone = hptd.correct(encoded[:1], listed(logits)[:1])
    other_text = hptd.correct(encoded[1:], listed(logits)[:1])
    assert torch.allclose(permuted, scores[:, order], atol=1e-3)
    assert torch.allclose(alone, scores[:1], atol=1e-3)
    assert not torch.allclose(alone, other_text, atol=1e-2)


def test_without_shared_positions_the_order_matters(context, tiny):
    hptd = unsilenced(untrained(context, tiny["bert"], without=[Ablation.SHARED_POSITIONS]))
    encoded, logits = hptd.cached.encode(TEXTS, hptd.state_layers), torch.zeros(2, 10)
    backwards = hptd.correct(encoded, listed(logits, CONCEPTS.flip(1))).flip(1)
    assert not torch.allclose(backwards, hptd.correct(encoded, listed(logits)), atol=1e-2)


@pytest.mark.parametrize("family", FAMILIES)
def test_one_way_attention_is_the_encoders_own_layer(encoders, tiny, family):
    encoder = encoders.load(tiny[family]).encoder
    (encoding,) = encoder.encode(encoder.tokenize([STARS]), [1, 2])
    before, after = encoding.states.float()[:, None]
    mask, slots = torch.ones(before.shape[:2], dtype=torch.bool), torch.arange(before.shape[1])
    read = read_one_way(encoder, layer_stack(encoder)[1], before, mask, slots, slots[3:])
    assert torch.allclose(read, after[:, 3:], atol=0.02)


@pytest.mark.parametrize(("published", "moved"), [(False, [1]), (True, [])])
def test_a_levels_prompt_comes_from_its_own_concepts_unless_as_published(context, published, moved):
    names, prompts = torch.randn(10, 8), []
    for shift in (0, 1):
        torch.manual_seed(0)
        shifted = names + shift * (context.hierarchy.level == 1)[:, None]
        prompts.append(level_prompts(context.hierarchy, shifted, 3, published=published))
    assert (prompts[0] != prompts[1]).any(1).nonzero().flatten().tolist() == moved


def test_it_learns_from_the_text_when_the_quick_stage_knows_nothing(
    context, examples, shallow_encoder
):
    def shortlists(chosen):
        concepts = torch.arange(10).expand(len(chosen), -1)
        targets = context.hierarchy.gold_and_known(chosen)
        return ShortlistedExamples(
            [e.text for e in chosen], listed(torch.full(concepts.shape, -1.4), concepts), *targets
        )

    hptd, held_out = untrained(context, shallow_encoder, 0), shortlists(examples[60:])
    task = hptd_task(hptd, shortlists(examples[:60] * 8), held_out)
    FineTuning(task, RECIPE, context.device, 10).run(None, silent)
    scores = held_out.correction(hptd, torch.arange(12))
    leaves = [context.hierarchy.index[e.labels[0]] for e in examples[:6]]
    assert scores[:, leaves].argmax(1).tolist() == [0, 1, 2, 3, 4, 5] * 2


@pytest.mark.parametrize(("family", "layers"), [("bert", 2), ("bert", None), ("deberta", 2)])
def test_a_saved_model_reloads_to_the_same_scores(context, new_run, tiny, tmp_path, family, layers):
    context.encoders.settings = replace(context.encoders.settings, hptd_layers=layers)
    model = train(context, new_run(Method.HPTD, tiny[family], rate=1e-2))
    model = replace(model, calibration=Calibration(correction_weight=1))
    loaded = load_model(tmp_path, save_model(model, tmp_path))
    suggested = Suggester.open(context, model).suggest(TEXTS)
    assert Suggester.open(context, loaded).suggest(TEXTS) == suggested
    assert Suggester.open(context, replace(model, network=None)).suggest(TEXTS) != suggested


@pytest.mark.usefixtures("default_combiner")
def test_a_discriminator_leaves_the_quick_stage_its_sentence_encoder(context, new_run, tiny):
    model = train(context, new_run(Method.HPTD, tiny["electra"]))
    assert (model.encoder.name, model.sentence_encoder.name) == (tiny["electra"], ENCODER)
    assert {"gain", "class_bias.weight"} <= model.network.tensors.keys()


@pytest.mark.usefixtures("default_combiner")
def test_each_ablation_changes_the_scores(context, new_run, tiny):
    scores = []
    for without in [(), *((part,) for part in Ablation)]:
        model = train(context, new_run(Method.HPTD, tiny["electra"], without=without))
        logits = (
            Suggester.open(context, model).scorer.score(TEXTS, stored=False, held_out=False).logits
        )
        scores.append(str(logits.correction.tolist()))
    assert len(set(scores)) == 7


@pytest.mark.parametrize("part", [Ablation.PRETRAINED_HEAD, Ablation.CLASS_BIAS])
def test_a_part_that_a_fresh_head_lacks_cannot_be_left_out(context, new_run, tiny, part):
    with pytest.raises(InapplicableError, match="only with ELECTRA or DeBERTaV3"):
        train(context, new_run(Method.HPTD, tiny["bert"], without=(part,)))
