import json
import re
import sys
from dataclasses import asdict
from pathlib import Path

import pytest

import tagger
from tagger.services.library import status_counts
from tests.support import samples
from tests.support.samples import SHIPS, STARS, locked_pdf, pdf


@pytest.fixture(autouse=True)
def default_home(home, monkeypatch):
    monkeypatch.setenv("TAGGER_HOME", str(home.folder))
    monkeypatch.setenv("TAGGER_ENCODER", samples.ENCODER)


def test_texts_and_files_get_the_commands_tags(home, entry, run, tmp_path):
    model = tagger.load(str(home.folder))
    stars, empty = model.tag_texts(iter([STARS, " "]))
    assert ([tag.path for tag in stars.tags], empty.tags) == (["Science > Astronomy"], [])
    (tmp_path / "stars.pdf").write_bytes(pdf(STARS, SHIPS))
    name = "locked.pdf" if sys.platform == "win32" else "Locks: a history.pdf"
    (locked := tmp_path / name).write_bytes(locked_pdf())
    with pytest.warns(UserWarning, match="password"):
        read, refused = model.tag_files(locked, tmp_path.glob("stars.*"))
    assert (refused.id, refused.tags, "password" in refused.problem) == (str(locked), [], True)
    printed = json.loads(run("suggest", "stars.pdf", "--json").stdout)
    assert {"id": read.id, "tags": list(map(asdict, read.suggestions))} == printed
    assert status_counts.count_documents(home, entry).documents == 0
    for mistake in lambda: model.tag_files(locked), lambda: model.tag_texts([STARS, float("nan")]):
        with pytest.raises(tagger.TaggerError, match=r"password|Text 1 is a float"):
            mistake()


def test_the_manuals_example(entry, capsys):
    manual = (Path(__file__).parents[1] / "docs" / "python.md").read_text()
    exec(re.search("```python(.*?)```", manual, re.DOTALL)[1])
    assert capsys.readouterr().out.startswith("astronomy Science > Astronomy ")


def test_a_mistyped_home_is_not_created(tmp_path):
    with pytest.raises(tagger.TaggerError, match="not a Tagger home"):
        tagger.load(tmp_path / "hmoe")
    assert not (tmp_path / "hmoe").exists()
