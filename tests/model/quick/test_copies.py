import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.copies import NEAR_COPY, resemblance, sketch
from tagger.domain.documents import Text
from tagger.model.quick.copies import CopyIndex

WORDS = [f"word{'abcdefghij'[n // 10]}{'abcdefghij'[n % 10]}" for n in range(100)]


@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=60), max_size=6), st.data())
def test_the_index_finds_what_comparing_with_every_text_would(texts, data):
    wanted = data.draw(st.lists(st.sampled_from(WORDS), min_size=3, max_size=60))
    texts += [wanted, [*wanted, "more"], wanted[len(wanted) // 2 :]]
    own, *others = (sketch(Text("", " ".join(words))) for words in [wanted, *texts])
    index = CopyIndex([np.array(each, np.uint32) for each in others])
    same, near = index.find(np.array(own, np.uint32))
    assert same == [row for row, other in enumerate(others) if other == own]
    assert near == [
        row
        for row, other in enumerate(others)
        if other != own and resemblance(own, other) >= NEAR_COPY
    ]
