import pytest

from tagger.domain.queue import certainty
from tagger.domain.tagging.suggestions import Suggestion


def test_certainty_is_the_expected_f1():
    tags = [Suggestion("a", "A", 0.8, True), Suggestion("b", "B", 0.2, False)]
    assert certainty(tags) == pytest.approx(0.8)
    assert certainty(tags[1:]) == certainty([]) == 0
