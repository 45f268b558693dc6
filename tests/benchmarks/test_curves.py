import gzip
from dataclasses import replace
from itertools import product

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.curves import results, svm
from benchmarks.curves.__main__ import main
from benchmarks.curves.results import Result
from benchmarks.curves.tables import tables
from benchmarks.curves.thresholds import lifted, tick_alike, tune
from tagger.domain.tagging.suggestions import Suggestion
from tagger.formats.taxonomies.reading import read_taxonomy
from tests.support import samples

TAXONOMY = read_taxonomy("subjects.tsv", samples.TAXONOMY)
CONCEPTS = st.sampled_from(list(TAXONOMY.concepts))
CONFIDENCES = (0.2, 0.5, 0.9)


def tags(**confidences):
    return [Suggestion(id_, "", confidence, False) for id_, confidence in confidences.items()]


def ticks(tagged, gold):
    return [{tag.id for tag in own if tag.selected} for own in tick_alike(TAXONOMY, tagged, gold)]


def test_every_parent_is_lifted_to_its_best_child():
    found = lifted(TAXONOMY, tags(science=0.1, acoustics=0.6, arts=0.8))
    assert found == {"acoustics": 0.6, "science": 0.6, "music": 0.6, "arts": 0.8}


@pytest.mark.parametrize("scale", [1, 1e-6])
def test_each_level_gets_a_threshold_on_any_scale(scale):
    tagged = [tags(science=0.9 * scale, arts=0.5 * scale, botany=0.2 * scale, music=0.1 * scale)]
    assert ticks(tagged * 2, [{"science", "botany"}] * 2) == [{"science", "botany"}] * 2


def test_a_record_is_ticked_by_the_other_halfs_labels():
    tagged = [tags(science=0.9, arts=0.4)] * 2
    assert ticks(tagged, [{"science"}, {"science", "arts"}]) == [{"science", "arts"}, {"science"}]


@given(
    st.lists(st.tuples(st.dictionaries(CONCEPTS, st.sampled_from(CONFIDENCES)), st.sets(CONCEPTS)))
)
def test_no_other_thresholds_give_a_better_f1(judged):
    def f1(thresholds):
        hits = total = 0
        for confidences, gold in judged:
            ticked = {i for i, c in confidences.items() if c >= thresholds[TAXONOMY.depth[i]]}
            hits, total = hits + len(ticked & gold), total + len(ticked) + len(gold)
        return 2 * hits / max(total, 1)

    tuned = tune(TAXONOMY, [record for record, _ in judged], [gold for _, gold in judged])
    others = [dict(enumerate(each, 1)) for each in product([*CONFIDENCES, 2], repeat=3)]
    assert f1(tuned) == pytest.approx(max(map(f1, others)))


def test_tables_leave_unmeasured_cells_empty():
    peer = Result("books", "test", 1000, "svm", False, 40.04, 9.96, None)
    own = replace(peer, test="test-fr", system="tagger", own_ticks=True, ece=0.0312)
    lines = tables([peer, own]).splitlines()
    assert "| Corpus | Reviews | Tagger, own ticks | TF-IDF SVM |" in lines
    assert "| books | 1,000 |  | 40.0 / 10.0 |" in lines
    assert "| books, test-fr | 1,000 | 0.031 |  |" in lines


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "taxonomy.tsv").write_bytes(samples.TAXONOMY)
    for seed, name in enumerate(["train", "test", "test-other"]):
        # Sorted, so that both halves of a test set hold every concept.
        records = sorted(samples.records(36, seed), key=lambda r: r["labels"] if seed else [])
        (folder / f"{name}.jsonl.gz").write_bytes(gzip.compress(samples.json_lines(records)))
    return folder


def curves(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_the_svm_learns_and_finished_runs_are_kept(corpus, tmp_path, monkeypatch):
    output = tmp_path / "curves"
    arguments = corpus, "--output", output, "--systems", "svm", "--reviews", "0,1,all,500"
    first = curves(*arguments)
    f1 = {(result.test, result.reviews): result.micro_f1 for result in results.load(output)}
    assert list(f1) == [("test", 1), ("test", 36), ("test-other", 1), ("test-other", 36)]
    assert f1["test", 1] < 50 < 90 < f1["test", 36]
    assert (output / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert (output / "tables.md").read_text() == first.stdout

    monkeypatch.setattr(svm, "run", lambda *_: pytest.fail("It ran again."))
    assert curves(*arguments).stdout == curves("--output", output).stdout == first.stdout


def test_a_bad_record_is_refused(corpus, tmp_path):
    (corpus / "test.jsonl.gz").write_bytes(gzip.compress(b'{"id": "a", "text": "Ferns"}\n'))
    done = curves(corpus, "--output", tmp_path / "curves", "--systems", "svm")
    assert done.exit_code == 1
    assert 'record a has no "labels"' in done.stderr
