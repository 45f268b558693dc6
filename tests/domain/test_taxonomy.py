import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.errors import InputError, TooLargeError
from tests.support.strategies import taxonomies


@given(taxonomies(), st.data())
def test_most_specific_concepts_imply_the_rest(taxonomy, data):
    chosen = data.draw(st.sets(st.sampled_from(list(taxonomy.concepts))))
    specific = taxonomy.most_specific(chosen)
    assert taxonomy.with_ancestors(specific) == taxonomy.with_ancestors(chosen)
    assert not taxonomy.ancestors(specific) & set(specific)


def test_depth_is_the_longest_path():
    tree = Taxonomy([Concept("c", "C", ("a", "b")), Concept("b", "B", ("a",)), Concept("a", "A")])
    counts = {"concepts": 3, "roots": 1, "multi_parent": 1, "max_depth": 3, "deprecated": 0}
    assert tree.counts() == counts
    assert list(tree.concepts) == ["a", "b", "c"]


def test_a_cycle_is_named():
    with pytest.raises(InputError, match="a > b > a"):
        Taxonomy([Concept("a", "A", ("b",)), Concept("b", "B", ("a",))])


def test_an_orphan_becomes_a_root_with_a_warning():
    tree = Taxonomy([Concept("a", "A", retired=True), Concept("b", "B", ("a",))])
    assert tree.concepts["b"].parents == ()
    assert "became a root" in tree.warnings[0]


def test_too_deep_is_refused():
    with pytest.raises(TooLargeError, match="50 levels"):
        Taxonomy(Concept(str(n), "X", (str(n - 1),)) for n in range(5000))
