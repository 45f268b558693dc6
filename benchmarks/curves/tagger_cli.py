"""Tagger, through its command line."""

import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.corpus import first_records, tagger
from benchmarks.curves.corpus import RECORDS, Corpus, Tagged
from tagger.domain.tagging.suggestions import Suggestion
from tagger.settings import Settings


def run(corpus: Corpus, cache: Path, train_options: Sequence[object], reviews: int) -> Tagged:
    """Starts from an empty home. Only the encoder's output is shared with other runs."""
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        home.mkdir()
        cache.mkdir(parents=True, exist_ok=True)
        Settings(home).cache.symlink_to(cache, target_is_directory=True)
        tagger(home, "taxonomy", "import", corpus.folder / "taxonomy.tsv")
        if reviews:
            tagger(home, "add", first_records(corpus.folder, reviews, Path(folder)))
            tagger(home, "train", *train_options)
        return {test: _suggest(home, corpus.folder / f"{test}{RECORDS}") for test in corpus.tests}


def _suggest(home: Path, records: Path) -> list[list[Suggestion]]:
    return list(map(tags_in, tagger(home, "suggest", records, "--json").splitlines()))


def tags_in(line: str) -> list[Suggestion]:
    """Reads a line of `suggest --json`."""
    tags = json.loads(line)["tags"]
    return [Suggestion(t["id"], t["label"], t["confidence"], t["selected"]) for t in tags]
