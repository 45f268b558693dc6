import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from tagger.domain.documents import Text
from tagger.domain.reviews import Example, Side
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.domain.training.runs import ThresholdMode
from tagger.model.decision.calibration import NARROW_PRIOR, Calibration, Logits
from tagger.model.decision.thresholds import Thresholds, published_thresholds, tune_thresholds
from tagger.model.evaluation.metrics import Outcome, f1_scores
from tagger.model.runtime.hierarchy import Hierarchy

tags = st.sets(st.sampled_from("abcde"))
RIGHT = Outcome({"a"}, {"a"})


@given(st.lists(st.builds(Outcome, tags, tags), max_size=12))
def test_f1_agrees_with_scikit_learn(outcomes):
    outcomes = [*outcomes, RIGHT]
    binarise = MultiLabelBinarizer().fit(["abcde"]).transform
    gold, selected = binarise([o.gold for o in outcomes]), binarise([o.selected for o in outcomes])
    macro = f1_score(gold, selected, labels=gold.any(0).nonzero()[0], average="macro")
    scores = f1_scores(outcomes)
    assert scores.micro == pytest.approx(100 * f1_score(gold, selected, average="micro"), abs=0.06)
    assert scores.macro == pytest.approx(100 * macro, abs=0.06)


def test_a_rare_concept_needs_less_confidence():
    tree = Hierarchy(Taxonomy(Concept(str(number), "") for number in range(2000)))
    reviews = [Example("", Text("", ""), (i,), Side.TRAIN) for i in ["0"] * 997 + ["1"] * 3]
    common, rare, unused = (
        Thresholds(general=0.4).with_review_counts(tree, reviews).by_concept(tree)[:3]
    )
    assert 0.4 > common > 0.39 > rare > unused > 0.2


def test_calibration_finds_the_true_weights():
    torch.manual_seed(0)
    quick, correction = 2 * torch.randn(2, 5000, 10)
    gold = (0.7 * quick + 0.4 * correction - 0.5).sigmoid().bernoulli()
    fitted = Calibration.fit(
        Logits(gold, quick, correction, 0 * gold), gold, torch.ones_like(gold), NARROW_PRIOR
    )
    assert list(vars(fitted).values()) == pytest.approx([0.7, 0.4, -0.5], abs=0.05)


@pytest.mark.parametrize("mode", [ThresholdMode.LEVEL, ThresholdMode.CLASS])
def test_groups_get_their_own_threshold_only_with_enough_examples(mode):
    torch.manual_seed(0)
    tree = Hierarchy(
        Taxonomy(Concept(i, i, tuple(p)) for i, p in [("a", ""), ("b", "a"), ("c", "b")])
    )
    confidences = torch.rand(2000, 3)
    gold = (confidences > torch.tensor([0.1, 0.7, 0.999])).float()
    concepts = torch.arange(3).expand(2000, -1)
    tuned = tune_thresholds(mode, tree, concepts, confidences, gold, torch.ones_like(gold))
    generous, strict, rare = tuned.by_concept(tree).tolist()
    assert generous <= 0.3 < 0.5 <= strict
    assert len(tuned.special) == 2
    assert rare == pytest.approx(tuned.general)


def test_the_papers_thresholds():
    tree = Hierarchy(
        Taxonomy([Concept("a", ""), Concept("b", "", ("a",)), Concept("c", "", ("a",))])
    )
    reviews = [Example("", Text("", ""), labels, Side.TUNE) for labels in [("b",), ()] * 100]
    confidences = torch.tensor([[0.9, 0.35, 0], [0.45, 0.25, 0]]).repeat(100, 1)

    def tuned(mode):
        found = published_thresholds(
            mode, tree, torch.arange(3).expand(200, -1), confidences, reviews
        )
        return found.by_concept(tree).tolist()

    assert tuned(ThresholdMode.FIXED) == [0.5] * 3
    assert tuned(ThresholdMode.SINGLE) == pytest.approx([0.3] * 3)
    assert tuned(ThresholdMode.LEVEL) == pytest.approx([0.5, 0.3, 0.3])
    assert tuned(ThresholdMode.CLASS) == pytest.approx([0.5, 0.3, 0.5])
