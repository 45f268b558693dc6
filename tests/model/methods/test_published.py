from dataclasses import replace

import pytest
import torch

from tagger.domain.documents import Text
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.domain.training.runs import Method, Selection, ThresholdMode
from tagger.model.artefacts import load_model, save_model
from tagger.model.context import Encoders, ModelContext
from tagger.model.decision.calibration import UNSCORED, Calibration
from tagger.model.fitting.fine_tuning import Recipe
from tagger.model.methods.published.sentences import sentences
from tagger.model.runtime.devices import Device, choose_device
from tagger.model.suggester import Suggester
from tagger.model.training import calibrate, train
from tests.support.samples import SHIPS, STARS, records

PUBLISHED = [method for method in Method if not method.uses_quick_stage]
UNSEEN = records(12, seed=1)
TEXTS = [Text("", STARS), Text("Ships", f"{SHIPS} " * 40), Text("", "?")]


def calibrated(context, run, selection=Selection.THRESHOLD):
    return calibrate(
        context, train(context, run), run.split.tune, [ThresholdMode.SINGLE], selection
    )[0]


def confidences(suggester, texts):
    return [{tag.id: tag.confidence for tag in tags} for tags in suggester.suggest(texts)]


@pytest.mark.parametrize("method", PUBLISHED)
def test_it_learns_and_reloads_to_the_same_scores(
    context, new_run, shallow_encoder, tmp_path, method, monkeypatch
):
    # The usual twenty epochs take too long. In one layer, the first token needs a higher rate.
    by_first_token = method in (Method.LINEAR_CLS, Method.GRU_CLS)
    changes = {"epochs": 12, "encoder_rate": 1e-3} if by_first_token else {"epochs": 7}
    if method is not Method.HAN:
        at_rate = Recipe.at_rate
        monkeypatch.setattr(Recipe, "at_rate", lambda *given: replace(at_rate(*given), **changes))
    suggester = calibrated(context, new_run(method, shallow_encoder), Selection.BEST)
    suggested = suggester.suggest([Text("", row["text"]) for row in UNSEEN])
    best = [
        context.hierarchy.taxonomy.most_specific(t.id for t in tags if t.selected)
        for tags in suggested
    ]
    assert sum(own == row["labels"] for own, row in zip(best, UNSEEN, strict=True)) >= 10

    together = confidences(suggester, TEXTS)
    for text, scores in zip(TEXTS, together, strict=True):
        assert confidences(suggester, [text])[0] == pytest.approx(scores, abs=1e-3)
    loaded = Suggester.open(context, load_model(tmp_path, save_model(suggester.model, tmp_path)))
    assert loaded.suggest(TEXTS) == suggester.suggest(TEXTS)


@pytest.mark.parametrize("method", PUBLISHED)
def test_the_published_recipe_trains_everything_and_is_not_calibrated(
    context, new_run, tiny, method
):
    model = calibrated(context, new_run(method, tiny["bert"], published=True, minutes=1e-9)).model
    trains_embeddings = "backbone.embeddings.word_embeddings.weight" in model.network.tensors
    assert trains_embeddings == (method is not Method.HAN)
    assert model.calibration == Calibration()


def test_a_short_budget_freezes_the_lower_layers(context, new_run, tiny, monkeypatch):
    monkeypatch.setattr(Device, "nominal_flops", lambda _: 1e10)
    for minutes, layers in [(1e-6, {"1", "2"}), (10, {"0", "1", "2"})]:
        model = train(context, new_run(Method.LINEAR_CLS, tiny["bert"], minutes=minutes))
        assert {n.split(".")[3] for n in model.network.tensors if "backbone" in n} == layers


def test_a_new_release_of_the_taxonomy_moves_no_score(context, new_run, taxonomy, tiny):
    suggester = calibrated(context, new_run(Method.HPTD_PAPER, tiny["bert"], minutes=1e-9))
    kept = [each for each in reversed(taxonomy.concepts.values()) if each.id != "acoustics"]
    release = ModelContext(Taxonomy([Concept("new", "New"), *kept]), context.encoders)
    before, after = (
        confidences(s, TEXTS)[0] for s in (suggester, Suggester.open(release, suggester.model))
    )
    assert after["new"] == 0
    assert "acoustics" not in after
    assert all(after[id_] == before[id_] for id_ in ("botany", "painting", "shelf-a", "local"))


@pytest.fixture
def untrained(context, new_run, tiny):
    def untrained(method, **settings):
        model = train(context, new_run(method, tiny["bert"], minutes=1e-9, **settings))
        return Suggester.open(context, model).scorer.network

    return untrained


def test_pooling(untrained):
    mask = torch.tensor([[True] * 5, [True] * 2 + [False] * 3])
    states = torch.tensor([[1.0, 2, 3, 4, 5], [6, 8, 0, 0, 0]])[..., None]
    assert untrained(Method.LINEAR_CLS).pool(states, mask).tolist() == [[1], [6]]
    assert untrained(Method.LINEAR_MEAN).pool(states, mask).tolist() == [[3], [7]]
    concat = untrained(Method.LINEAR_CONCAT, concat_tokens=2)
    assert concat.pool(states, mask).tolist() == [[1, 2, 3, 4.5], [6, 8, 0, 0]]
    assert concat.pool(states[1:, :2], mask[1:, :2]).tolist() == [[6, 8, 0, 0]]


def test_only_multi_level_trains_on_ancestors(untrained, context, examples):
    tree, gold = context.hierarchy, context.hierarchy.gold_and_known(examples[:1])[0]
    for method, ids in [(Method.LINEAR_CONCAT, []), (Method.MULTI_LEVEL, ["science"])]:
        network = untrained(method)
        assert network.targets(gold)[0].bool().equal(tree.marks(["astronomy", *ids]))
        scored = network(network.read(TEXTS))[0] > UNSCORED
        # Reviews stop at music, although it has a child.
        assert (~scored).equal(tree.marks(["science", "arts", "local"]))


def test_the_gru_scores_only_the_children_of_what_it_chose(untrained, context):
    network, tree = untrained(Method.GRU_CLS), context.hierarchy
    torch.nn.init.zeros_(network.output.weight)
    network.output.bias.data = torch.where(tree.marks(["arts", "music"]), 0.0, -2.0)
    chances = dict(zip(tree.index, network(network.read(TEXTS))[0].sigmoid().tolist(), strict=True))
    assert (chances["arts"], chances["music"]) == pytest.approx((0.5, 0.25))
    assert {i for i, chance in chances.items() if not chance} == {
        "astronomy",
        "botany",
        "shelf-a",
        "shelf-b",
    }


def test_hans_evidence_is_the_text_with_its_attention(untrained):
    text = Text("", f"{STARS} “{SHIPS}”\n\nOven!")
    evidence = untrained(Method.HAN).evidence(text)
    texts = {"".join(piece for piece, _ in sentence.pieces) for sentence in evidence}
    assert texts == {STARS, f"“{SHIPS}”", "Oven!"}
    assert sum(sentence.weight for sentence in evidence) == pytest.approx(1, abs=1e-3)
    for sentence in evidence:
        assert sum(w for _, w in sentence.pieces) == pytest.approx(sentence.weight**0.5, abs=2e-3)


def test_a_long_sentence_is_read_whole_as_several():
    text = ", ".join(f"w{number}" for number in range(150))
    parts = sentences(Text("", text))
    assert [len(part.words) for part in parts] == [64, 64, 22]
    assert "".join(part.text for part in parts) == text


def test_selection_rules(context, new_run, tiny):
    suggester = calibrated(context, new_run(Method.LINEAR_MEAN, tiny["bert"], minutes=1e-9))

    def ticked(selection, threshold):
        rule = replace(suggester.model.thresholds, selection=selection, general=threshold)
        own = Suggester(
            replace(suggester.model, thresholds=rule), suggester.scorer, context.hierarchy
        )
        return sum(tag.selected for tag in own.suggest(TEXTS)[0])

    assert [ticked(selection, 0.99) for selection in Selection] == [0, 2, 2]
    assert [ticked(selection, 0) for selection in Selection] == [10, 2, 10]


@pytest.mark.skipif(choose_device().where.type == "cpu", reason="needs CUDA or MPS")
@pytest.mark.parametrize("method", list(Method))
def test_a_model_trained_on_the_gpu_scores_alike_on_the_cpu(
    context, new_run, examples, tmp_path, method
):
    encoders = Encoders(replace(context.encoders.settings, home=tmp_path / "gpu"))
    on_gpu = calibrated(
        ModelContext(context.hierarchy.taxonomy, encoders, examples), new_run(method)
    )
    (gpu,), (cpu,) = (
        confidences(s, TEXTS[:1]) for s in (on_gpu, Suggester.open(context, on_gpu.model))
    )
    assert gpu == pytest.approx(cpu, abs=0.05)
