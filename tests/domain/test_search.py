import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.search import Query


@pytest.mark.parametrize(
    ("typed", "text", "pieces"),
    [
        ("ecole", "L’École™ libre", ["L’", "École", "™ libre"]),
        ("ecole ", "E\u0301cole\u0301.", ["", "E\u0301cole\u0301", "."]),
        ("strasse fin", "Straße, ﬁnale", ["", "Straße", ", ", "ﬁnale", ""]),
        ("art deco", "Artists of art deco", ["Artists of ", "art", " ", "deco", ""]),
        ('"red sea"', "red, Red\nSea, red seas", ["red, ", "Red\nSea", ", red seas"]),
        ("图书", "大学图书馆", ["大学", "图书", "馆"]),
        ("كتاب", "في كِتَاب جديد", ["في ", "كِتَاب", " جديد"]),
    ],
)
def test_matches_are_marked_as_the_text_spells_them(typed, text, pieces):
    assert Query.of(typed).highlight(text) == pieces


@given(st.text(max_size=300), st.data())
def test_marking_changes_no_text(text, data):
    start = data.draw(st.integers(0, len(text)))
    assert "".join(Query.of(text[start : start + 20]).highlight(text)) == text


def test_a_snippet_is_where_the_words_meet():
    text = f"A comet. {'Filler é. ' * 500}The orbit of the comet.\f{'More. ' * 100}"
    snippet = Query.of("comet orbit").snippet(text)
    assert snippet[1::2] == ["orbit", "comet"]
    assert snippet[0].startswith("… ")
    assert Query.of("absent").snippet("Two\nlines") == ["Two lines"]


def test_the_longest_query_is_still_marked():
    words = " ".join(map(chr, range(0x4E00, 0x4E00 + 100)))
    assert Query.of(words).highlight("一")[1] == "一"
