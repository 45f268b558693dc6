import json
import shutil

import pytest

from tests.support.samples import (
    SHIPS,
    STARS,
    TAXONOMY,
    json_lines,
    locked_pdf,
    pdf,
    records,
)


def test_the_whole_loop_offline_with_a_local_encoder(run, shallow_encoder, tmp_path):
    """Only a new interpreter reads the variables that keep the hub's client offline."""
    shutil.copytree(shallow_encoder, tmp_path / "encoder")
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty"), "fresh": True}
    (tmp_path / "subjects.tsv").write_bytes(TAXONOMY)
    (tmp_path / "train.jsonl").write_bytes(json_lines(records(60)))
    (tmp_path / "new.jsonl").write_bytes(
        json_lines([{"id": 1, "text": SHIPS}, {"id": 2, "text": ""}])
    )
    (tmp_path / "stars.pdf").write_bytes(pdf(STARS))

    run("taxonomy", "import", "subjects.tsv")
    shown = json.loads(run("taxonomy", "show", "--json").stdout)
    assert shown == {
        "name": "subjects",
        "concepts": 10,
        "roots": 3,
        "multi_parent": 1,
        "deprecated": 0,
        "max_depth": 3,
    }
    run("add", "train.jsonl", "stars.pdf")
    trained = run("train", "--minutes", "1", "--encoder", "encoder", "--force", **offline)
    assert "held-out reviews" in trained.stdout
    assert "Fine-tuning HPTD" in trained.stderr
    assert "Version 2" in run("calibrate", "--mode", "level", "--force").stdout

    lines = run("suggest", "stars.pdf", "new.jsonl", "--json", **offline).stdout.splitlines()
    tags = {line["id"]: line["tags"] for line in map(json.loads, lines)}
    assert {id_: {tag["id"] for tag in tags[id_] if tag["selected"]} for id_ in tags} == {
        "stars.pdf": {"science", "astronomy"},
        "1": {"local", "shelf-a"},
        "2": set(),
    }
    assert json.loads(run("status", "--json").stdout) == {
        "documents": 61,
        "reviewed": 60,
        "pending": 1,
        "failed": 0,
        "model": {"method": "hptd", "encoder": str((tmp_path / "encoder").resolve()), "version": 2},
    }
    run("export", "jsonl", "--output", "out.jsonl")
    exported = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [{key: row[key] for key in ("id", "text", "labels")} for row in exported] == records(60)


def test_suggest_prints_the_evidence(run, add_records, tmp_path):
    add_records(rows := records(6))
    (tmp_path / "new.pdf").write_bytes(pdf(SHIPS, f"Astronomy. {STARS}"))
    tags = json.loads(run("suggest", "new.pdf", "--json").stdout)["tags"]
    evidence = next(tag["evidence"] for tag in tags if tag["id"] == "astronomy")
    assert evidence["page"] == 2
    assert evidence["passage"].split() == f"Astronomy. {STARS}".split()
    assert evidence["names"] == [{"words": "Astronomy", "count": 1}]
    assert [each["id"] for each in evidence["similar"]] == [rows[0]["id"]]
    plain = json.loads(run("suggest", "new.pdf", "--json", "--no-evidence").stdout)["tags"]
    assert plain == [tag | {"evidence": None} for tag in tags]


def test_a_bad_file_is_named_and_the_rest_are_added(run, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    (folder / "locked.pdf").write_bytes(locked_pdf())
    (folder / "ships.txt").write_text(SHIPS)
    (folder / ".hidden").write_text(STARS)
    (folder / "Desktop.ini").write_text("[.ShellClassInfo]")
    done = run("add", "papers", "missing.txt", code=1)
    assert done.stdout == "1 added, 2 refused.\n"
    assert "locked.pdf: The PDF is password-protected" in done.stderr
    assert "missing.txt: It cannot be opened" in done.stderr
    assert run("extract", folder / "ships.txt").stdout == SHIPS + "\n"


def test_several_taxonomies_need_a_name(run, entry, tmp_path):
    (tmp_path / "t.csv").write_text("id,label\na,Alone\n")
    run("taxonomy", "import", "t.csv", "--name", "second")
    assert "subjects, second" in run("taxonomy", "show", code=1).stderr
    assert "concepts: 1\n" in run("taxonomy", "show", "--taxonomy", "second").stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train"], "no taxonomy yet"),
        (["export", "pdf"], "Choose from"),
        (["token", "add", "nobody"], "no account named nobody"),
        (["taxonomy", "import", "missing.tsv"], "missing.tsv: It cannot be opened"),
    ],
)
def test_failures_go_to_standard_error(run, arguments, cause):
    done = run(*arguments, code=1)
    assert (done.stdout, cause in done.stderr) == ("", True)
