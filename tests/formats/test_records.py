import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.documents import Record, Text
from tagger.errors import InputError
from tagger.formats.records import read_records, record_line

words = st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1).map(lambda s: f"a{s}z")


@given(words, words, words, st.lists(words, max_size=3), st.booleans())
def test_written_records_read_back(id_, title, body, labels, packed):
    record = Record(id_, Text(title, body), "en", tuple(labels))
    content = record_line(record).encode()
    assert list(read_records(gzip.compress(content) if packed else content)) == [record]


def test_a_bad_line_costs_only_itself():
    lines = ['{"ID": 7, "Text": "a"}', "", "{oops", '{"text": "b"}', '{"id": "c", "labels": [1.1]}']
    good, *errors = read_records("\r\n".join(lines).encode("utf-16"))
    assert good == Record("7", Text("", "a"))
    assert [str(error)[:6] for error in errors] == ["Line 3", "Line 4", "Line 5"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[{}]", "not JSON Lines"),
        (b" \n", "empty"),
        (gzip.compress(b"{}" * 99, mtime=0)[:20], "unpacked"),
    ],
)
def test_unusable_files(content, message):
    with pytest.raises(InputError, match=message):
        list(read_records(content))
