from tagger.services import library
from tests.samples import json_lines


def test_each_add_is_one_batch(run, home, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    for name in "papers/a.txt", "papers/b.txt", "c.txt":
        (tmp_path / name).write_text(name)
    (tmp_path / "d.jsonl").write_bytes(json_lines([{"id": "d", "text": "D"}]))
    run("add", folder)
    run("add", "c.txt", "d.jsonl")
    names = [each.name for each in library.list_facets(home).batches]
    assert names == ["c.txt and 1 more", "papers"]
