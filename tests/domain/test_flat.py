from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.tagging.flat_ranking import flat_ranking
from tagger.domain.tagging.ticking import Rated
from tagger.domain.taxonomy.concepts import Concept, Muted, Taxonomy
from tests.support.strategies import taxonomies


def ranked(taxonomy, confidences):
    rated = [Rated(id_, confidence, 0.5, True) for id_, confidence in confidences.items()]
    return [(each.id, each.confidence) for each in flat_ranking(taxonomy, rated)]


def test_a_parent_leads_only_if_no_child_that_may_be_suggested_fits():
    children = Concept("a", "A", ("top",)), Concept("b", "B", ("top",), muted=Muted.CONCEPT)
    taxonomy = Taxonomy([Concept("top", "Top"), *children])
    assert ranked(taxonomy, {"top": 1, "a": 0.8, "b": 0}) == [("a", 0.8), ("top", 0.04)]
    assert ranked(taxonomy, {"top": 1, "a": 0.1, "b": 0.9}) == [("top", 0.81), ("a", 0.1)]


@given(taxonomies(), st.data())
def test_leaves_keep_their_confidence_and_nothing_gains(taxonomy, data):
    confidences = {id_: data.draw(st.integers(1, 100)) / 100 for id_ in taxonomy.concepts}
    scores = dict(ranked(taxonomy, confidences))
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    for id_, confidence in confidences.items():
        assert scores.get(id_, 0) <= confidence
        assert taxonomy.children[id_] or scores[id_] == confidence
