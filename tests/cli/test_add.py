from tagger.services.library import facets, status_counts
from tests.support.samples import json_lines


def test_each_add_is_one_batch(run, home, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    for name in "papers/a.txt", "papers/b.txt", "c.txt":
        (tmp_path / name).write_text(name)
    (tmp_path / "d.jsonl").write_bytes(json_lines([{"id": "d", "text": "D"}]))
    run("add", folder)
    run("add", "c.txt", "d.jsonl")
    names = [each.name for each in facets.list_facets(home).batches]
    assert names == ["c.txt and 1 more", "papers"]


def test_a_catalogue_is_previewed_mapped_and_imported(run, home, entry, tmp_path):
    (tmp_path / "a.csv").write_text("Nro;Nimeke;Subjects\n1;Stars;Astronomy|Comets\n2;Tails;Comets")
    assert "Choose one of: 'Nro', 'Nimeke'" in run("add", "a.csv", code=1).stderr
    options = "a.csv", "--id", "Nro", "--title", "nimeke"
    shown = run("add", *options, "--dry-run").stdout
    assert "2 records: 2 to store, 1 of them as reviewed." in shown
    assert "No match\t2\tComets\tnot in the taxonomy" in shown
    assert status_counts.count_documents(home, entry).documents == 0
    done = run("add", *options)
    assert done.stdout == "2 added, 1 imported as reviewed.\n"
    assert "id from Nro; title from Nimeke; subjects from Subjects" in done.stderr
    assert run("extract", *options).stdout.split() == ["Stars", "Tails"]
