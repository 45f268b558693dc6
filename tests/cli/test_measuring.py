import json
from functools import partial
from statistics import mean, stdev

import pytest

from tests.support.samples import json_lines, records


def test_eval_scores_what_suggest_prints(run, add_records, tmp_path):
    add_records(reviewed := records(60))
    rows = [row | {"labels": ["botany"]} for row in records(12, seed=1)]
    copy = reviewed[0] | {"id": "copy", "text": reviewed[0]["text"].upper()}
    (tmp_path / "test.jsonl").write_bytes(json_lines([*rows, copy]))
    done = run("eval", "test.jsonl", "--json")
    report = json.loads(done.stdout)
    assert "reviews in this home: 1 of its records" in done.stderr
    lines = run("suggest", "test.jsonl", "--json").stdout.splitlines()[:12]
    ticked = [tag["id"] for line in lines for tag in json.loads(line)["tags"] if tag["selected"]]
    hits = ticked.count("botany") + ticked.count("science")
    assert report["documents"] == 12
    assert report["micro_f1"] == pytest.approx(200 * hits / (len(ticked) + 24))
    assert [level["concepts"] for level in report["levels"]] == [3, 6, 1]
    assert "on held-out reviews" in run("eval").stdout


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"id": "a", "text": "x"}, "The record a has no labels"),
        ({"id": "a", "text": "x", "labels": ["q"]}, "such as q. No record has a known one"),
        ({"text": "x"}, "Line 1"),
    ],
)
def test_a_test_file_that_cannot_be_scored_is_refused(run, entry, tmp_path, row, cause):
    (tmp_path / "test.jsonl").write_bytes(json_lines([row]))
    assert cause in run("eval", "test.jsonl", code=1).stderr


def test_compare_reports_each_variant_and_repeats_none(run, add_records, tmp_path, tiny_encoder):
    run = partial(run, TAGGER_ENCODER=tiny_encoder)
    add_records(records(60))
    (tmp_path / "a|$b$.jsonl").write_bytes(json_lines(records(12, seed=1) + records(2)))
    command = ["compare", "--method", "hptd,han", "--without", "gat,class-bias", "--seed", "1,2"]
    command += ["--mode", "fixed,single", "--fraction", "50%", "--test", "a|$b$.jsonl"]
    printed, folder = run(*command).stdout, tmp_path / "comparison"
    results = json.loads((folder / "results.json").read_text())
    assert [(r["variant"]["Method"], r["variant"]["Without"], r["seed"]) for r in results[::2]] == [
        (method, without, seed)
        for method, without in [("hptd", ""), ("hptd", "gat"), ("han", "")]
        for seed in (1, 2)
    ]
    assert printed == (folder / "report.md").read_text(encoding="utf-8")
    of_han = [result["measures"]["micro_f1"] for result in results[-3::2]]
    assert f"| {mean(of_han):.1f} ± {stdev(of_han):.1f} " in printed
    assert "--without class-bias applies to this method only with" in printed
    assert (folder / "levels-1.png").read_bytes().startswith(b"\x89PNG")
    again = run(*command)
    assert (again.stdout, "Fine-tuning" in again.stderr) == (printed, False)
    assert json.loads(run("status", "--json").stdout)["model"]["version"] == 0


def test_statistics_give_the_text_left(run, entry):
    printed = run("compare", "--statistics").stdout
    assert "512 positions - 3 x 4 prompts - 10 for the classes - 1 end marker = 489" in printed
    assert "512 positions - 3 x 4 prompts - 3 for the classes - 1 end marker = 496" in printed


def test_a_setting_that_changes_nothing_is_refused(run, entry):
    refused = run("train", "--method", "linear-cls", "--without", "gat", code=1)
    assert "--without gat does not apply to the method linear-cls" in refused.stderr
    assert "applies to none of these methods" in run("compare", "--published", code=1).stderr
