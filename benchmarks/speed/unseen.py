"""Records that a home has never met, and their tagging by the whole command."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import click

from benchmarks.curves.corpus import Corpus, full_text
from benchmarks.curves.tagger_cli import tags_in
from benchmarks.speed.homes import Site
from benchmarks.speed.report import timed
from tagger.domain.documents import Record
from tagger.domain.tagging.suggestions import Suggestion
from tests.support.samples import json_lines


class Unseen:
    """The test records, then the training records past the reviews.

    None repeats another or a review, because Tagger encodes equal texts once.
    """

    def __init__(self, corpus: Corpus, reviews: int) -> None:
        self._name, self._reviews = corpus.name, reviews
        self._met = {"", *(record.text.letters() for record in corpus.train[:reviews])}
        test = corpus.tests.get("test") or next(iter(corpus.tests.values()))
        self._left = chain(test, corpus.train[reviews:])

    def records(self, count: int) -> list[Record]:
        return [self._next() for _ in range(count)]

    def texts(self, count: int) -> list[str]:
        return list(map(full_text, self.records(count)))

    def words(self, count: int) -> list[str]:
        words: list[str] = []
        while len(words) < count:
            words += full_text(self._next()).split()
        return words[:count]

    def _next(self) -> Record:
        for record in self._left:
            if (letters := record.text.letters()) not in self._met:
                self._met.add(letters)
                return record
        raise click.ClickException(
            f"{self._name} has too few texts besides its first {self._reviews:,} training "
            "records. Ask for fewer reviews, or for fewer texts to tag."
        )


def as_catalogue(records: Sequence[Record], folder: Path) -> Path:
    rows = (
        {"id": f"unseen-{n}", "title": r.text.title, "text": r.text.body, "lang": r.language}
        for n, r in enumerate(records)
    )
    (path := folder / "unseen.jsonl").write_bytes(json_lines(rows))
    return path


def as_text_files(records: Sequence[Record], folder: Path) -> list[Path]:
    """Their names sort in the order of the records."""
    paths = [folder / f"{number:07}.txt" for number in range(len(records))]
    for path, record in zip(paths, records, strict=True):
        path.write_text(full_text(record), encoding="utf-8")
    return paths


def time_suggest(
    site: Site, path: Path, count: int, *options: str
) -> tuple[float, list[list[Suggestion]]]:
    """The tags are in the order of the input."""
    taken, output = timed(lambda: site.run("suggest", path, "--json", *options))
    tagged = list(map(tags_in, output.splitlines()))
    if (with_tags := sum(map(bool, tagged))) != count:
        raise click.ClickException(f"Tagger gave tags for {with_tags:,} of {count:,} texts.")
    return taken, tagged
