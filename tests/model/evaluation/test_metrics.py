import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.calibration import calibration_curve
from sklearn.metrics import ndcg_score, precision_recall_fscore_support

from tagger.domain.documents import Text
from tagger.domain.reviews import Example, Side
from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.model.evaluation.metrics import Evaluator

IDS = list("abcdefghijkl")
TREE = Taxonomy(Concept(i, i, () if n < 3 else (IDS[n % 3],)) for n, i in enumerate(IDS))


def example(labels, revision=1):
    return Example("", Text("", ""), tuple(labels), Side.JUDGE, revision)


def scikit(gold, selected, columns, average):
    found = precision_recall_fscore_support(
        gold, selected, labels=columns, average=average, zero_division=0
    )
    return 100 * np.array(found[:3])


@given(st.integers(0, 10**6), st.integers(2, 30))
def test_every_figure_agrees_with_scikit_learn(seed, documents):
    chance, tally = np.random.default_rng(seed), Evaluator(TREE)
    reviews = [
        example(chance.choice(IDS[:10], chance.integers(n < 1, 3))) for n in range(documents)
    ]
    gold = np.array([[i in TREE.with_ancestors(each.labels) for i in IDS] for each in reviews])
    scores = chance.random(gold.shape)
    selected = scores > 0.6
    for review, row in zip(reviews, scores, strict=True):
        tally.add(review, [Suggestion(IDS[n], "", row[n], row[n] > 0.6) for n in (-row).argsort()])
    report = tally.report(reviews)

    groups = [range(12), range(3), range(3, 12)]
    for columns, found in zip(groups, [report, *report.levels], strict=True):
        found, used = found.measures, [n for n in columns if gold[:, n].any()]
        micro = [found.precision, found.recall, found.micro_f1]
        assert micro == pytest.approx(scikit(gold, selected, columns, "micro"))
        assert found.macro_f1_all == pytest.approx(scikit(gold, selected, columns, "macro")[2])
        assert found.macro_f1 == pytest.approx(
            scikit(gold, selected, used, "macro")[2] if used else 0
        )
    assert report.levels[1].mean_examples == pytest.approx(gold[:, 3:].sum(0).mean())
    each = scikit(gold, selected, range(12), None)
    for concept in report.concepts:
        assert [concept.precision, concept.recall, concept.f1] == pytest.approx(
            each[:, IDS.index(concept.id)]
        )

    tagged = gold.any(1)
    for rank in report.at_k:
        best = (-scores).argsort().argsort() < rank.k
        expected = scikit(gold[tagged], best[tagged], None, "samples")[:2]
        assert [rank.precision, rank.recall] == pytest.approx(expected)
        assert rank.ndcg == pytest.approx(100 * ndcg_score(gold[tagged], scores[tagged], k=rank.k))

    correct, confidence = calibration_curve(gold[scores >= 0.1], scores[scores >= 0.1], n_bins=10)
    assert [each.correct for each in report.calibration] == pytest.approx(correct)
    assert [each.confidence for each in report.calibration] == pytest.approx(confidence)
    sizes = np.bincount((scores[scores >= 0.1] * 10).astype(int))
    error = np.average(abs(correct - confidence), weights=sizes[sizes > 0])
    assert report.calibration_error == pytest.approx(error)


def test_a_concept_added_after_a_review_is_no_error_there():
    tree = Taxonomy([Concept("old", ""), Concept("new", "", since=2)])
    for revision, precision in [(1, 100), (2, 50)]:
        tally = Evaluator(tree)
        tally.add(
            example(["old"], revision), [Suggestion(i, "", 0.9, True) for i in ("new", "old")]
        )
        assert tally.report([]).measures.precision == precision
