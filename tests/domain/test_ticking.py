from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.tagging.ticking import LEANS, Rated, TickingRule
from tagger.domain.taxonomy.concepts import Concept, Muted, Taxonomy
from tagger.domain.training.runs import Selection

TREE = Taxonomy(
    Concept(str(n), "", (str(n % 3),) * (n > 2), muted=Muted.CONCEPT if n in (1, 5) else Muted.NO)
    for n in range(20)
)
chances = st.floats(0, 0.06) | st.floats(0, 1)
candidates = st.lists(st.tuples(chances, st.floats(0.11, 0.6)), min_size=20, max_size=20).map(
    lambda pairs: [Rated(str(n), *pair, n > 2) for n, pair in enumerate(pairs)]
)


@given(candidates, st.sampled_from(Selection))
def test_what_is_kept_gives_the_same_ticks_at_every_lean(rated, selection):
    kept = TickingRule(selection).worth_keeping(TREE, rated)
    for rule in (TickingRule(selection, lean) for lean in LEANS):
        assert rule.ticked(TREE, kept) == rule.ticked(TREE, rated)


@given(candidates)
def test_a_step_towards_precision_only_removes_ticks(rated):
    ticks = [TickingRule(Selection.THRESHOLD, lean).ticked(TREE, rated) for lean in LEANS]
    assert all(stricter <= laxer for laxer, stricter in pairwise(ticks))
    assert "5" not in ticks[0]


def test_no_lean_overrules_the_review_of_a_near_copy():
    rated = [Rated("3", 0.75, 0.3, True, copied=True), Rated("4", 0.85, 0.3, True)]
    assert TickingRule(Selection.THRESHOLD, 10).ticked(TREE, rated) == {"0", "3"}
