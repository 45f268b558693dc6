from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.copies import SKETCH_SIZE, resemblance, sketch
from tagger.domain.documents import WORD, Text, spaced


def numbered(start, stop):
    return sketch(Text("", " ".join(f"w{number}" for number in range(start, stop))))


def test_sketches_stay_as_they_are_stored():
    """If this has to change, add a revision that empties `sketches` and `sketch_keys`."""
    pinned = [273931758, 1593634992, 1779274883, 3709563312, 3996220200]
    assert sketch(Text("Große Straße", "the FERRY, 漢字")) == pinned
    assert (len(numbered(0, 999)), sum(numbered(0, 999))) == (SKETCH_SIZE, 33277949383)


def test_resemblance_is_the_share_of_common_word_pairs():
    assert resemblance(numbered(0, 41), numbered(10, 51)) == 30 / 50
    assert resemblance([], []) == 0


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("a1 -漢ก\u0e31\u0301")))
def test_spacing_a_text_gives_its_words(text):
    assert spaced(text).split() == WORD.findall(text)
