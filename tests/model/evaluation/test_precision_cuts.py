import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from tagger.domain.documents import Text
from tagger.domain.reviews import Example, Side
from tagger.domain.tagging.ticking import Rated, TickingRule
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.domain.training.runs import Selection
from tagger.model.evaluation.diagnosis import Ratings
from tagger.model.evaluation.intervals import Share
from tagger.model.evaluation.metrics import Outcome
from tagger.model.evaluation.precision_cuts import TagOverlap, cut_for, cuts

TREE = Taxonomy([Concept("root", ""), Concept("a", "", ("root",)), Concept("b", "", ("root",))])


def cuts_of(confidences, right):
    documents = [
        (Example("", Text("", ""), ("a" if ok else "b",), Side.JUDGE), [Rated("a", c, 0.3, True)])
        for c, ok in zip(confidences, right, strict=True)
    ]
    flat = Taxonomy([Concept("a", ""), Concept("b", "")])
    return cuts(Ratings(flat, TickingRule(Selection.THRESHOLD), documents))


@given(st.lists(st.booleans(), min_size=1, max_size=80), st.integers(1, 5))
def test_intervals_are_exact_and_count_documents_not_tags(right, tags):
    found = Share.of((tags * each, tags) for each in right).estimate()
    expected = binomtest(sum(right), len(right)).proportion_ci()
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-6)


def test_a_lucky_small_sample_promises_little():
    assert cut_for(cuts_of([0.99] * 35, [True] * 35), 90) is None
    assert cut_for(cuts_of([0.99] * 36, [True] * 36), 90).share.value == 1
    assert cuts_of([0.1] * 50, [True] * 50) == []


def test_the_choice_of_the_cut_does_not_flatter_it():
    """Confidences say nothing here, and every cut's true precision is just short of the promise."""
    chance = np.random.default_rng(0)
    runs = [cuts_of(chance.uniform(0.3, 1, 150), chance.random(150) < 0.795) for _ in range(200)]
    picking_the_best = sum(any(c.agreement.precision.low >= 0.8 for c in each) for each in runs)
    assert sum(cut_for(each, 80) is not None for each in runs) <= 5 < picking_the_best


def test_ancestors_earn_nothing():
    sibling = Outcome({"root", "a"}, {"root", "b"})
    assert TagOverlap.of(TREE, sibling) == TagOverlap(right=0, ticks=1, found=0, wanted=1)
    broader = Outcome({"root"}, {"root", "b"})
    assert TagOverlap.of(TREE, broader) == TagOverlap(right=1, ticks=1, found=0, wanted=1)
