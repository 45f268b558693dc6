import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.queue import certainty, most_useful
from tagger.domain.tagging.suggestions import Suggestion

subjects = st.dictionaries(st.sampled_from("abcde"), st.floats(0, 1))


def test_certainty_is_the_expected_f1():
    tags = [Suggestion("a", "A", 0.8, True), Suggestion("b", "B", 0.2, False)]
    assert certainty(tags) == pytest.approx(0.8)
    assert certainty(tags[1:]) == certainty([]) == 0


def test_the_useful_differ_from_each_other():
    candidates = {1: {"a": 0.4}, 2: {"a": 0.5}, 3: {"b": 0.5}, 4: {"c": 0.5}}
    assert most_useful(candidates, [], 9) == [1, 3, 4, 2]
    assert most_useful(candidates, [{"a": 1}, {"b": 1}], 2) == [4, 1]


@given(st.dictionaries(st.integers(), subjects), st.lists(subjects), st.integers(0, 9))
def test_the_head_is_the_start_of_one_whole_order(candidates, seen, count):
    whole = most_useful(candidates, seen, len(candidates))
    assert sorted(whole) == sorted(candidates)
    assert most_useful(candidates, seen, count) == whole[:count]
