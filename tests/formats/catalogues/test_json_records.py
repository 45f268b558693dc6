import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.catalogues.subjects import Subject
from tagger.domain.documents import Record, Text
from tagger.errors import InputError
from tagger.formats.exports.json_lines import record_line
from tests.support.files.catalogues import read

words = st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1).map(lambda s: f"a{s}z")


@given(words, words, words, st.lists(words, max_size=3))
def test_written_records_read_back(id_, title, body, labels):
    record = Record(id_, Text(title, body), "en", tuple(labels))
    assert read(record_line(record).encode(), "a.jsonl").records == [record]


def test_a_bad_line_costs_only_itself():
    lines = ['{"ID": 7, "Text": "a"}', "", "{oops", '{"text": "b"}', '{"id": "c", "labels": [1.1]}']
    found = read("\r\n".join([*lines, "[" * 10**5]).encode("utf-16"))
    assert found.records == [Record("7", Text("", "a"))]
    assert [each[:6] for each in found.problems] == ["Line 3", "Line 4", "Line 5", "Line 6"]


@pytest.mark.parametrize("indent", [None, 2])
def test_an_array_reads_as_its_lines_do(indent):
    rows = [{"id": "a", "abstract": "Lenses", "labels": []}, {"id": "b", "text": "Ships"}]
    expected = [Record("a", Text("", "Lenses"), labels=()), Record("b", Text("", "Ships"))]
    assert read(json.dumps(rows, indent=indent).encode()).records == expected


def test_annifs_records():
    subjects = [{"uri": "http://example.org/1", "label": "Optics"}, {"label": "Light"}]
    row = {"text": "Lenses", "metadata": {"title": "Glass"}, "subjects": subjects}
    (record,) = read(json.dumps(row, indent=1).encode(), "doc7.json").records
    assert (record.id, record.text) == ("doc7", Text("Glass", "Lenses"))
    assert record.subjects == (Subject("Optics", ("http://example.org/1",)), Subject("Light"))
    (record,) = read(json.dumps(row | {"document_id": "d1", "subjects": []}).encode()).records
    assert record == Record("d1", Text("Glass", "Lenses"))


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"[]", "no records"), (b" \n", "empty"), (b'[\n{"id": "a"},\n]', "not JSON.*line")],
)
def test_unusable_files(content, message):
    with pytest.raises(InputError, match=message):
        read(content, "a.json")
