"""Scores a run, and keeps its scores in a file of their own."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.curves.corpus import Corpus, Tagged
from benchmarks.curves.thresholds import tick_alike
from tagger.domain.reviews import Example, Side
from tagger.domain.tagging.suggestions import Suggestion
from tagger.files import write_whole
from tagger.model.evaluation.metrics import Evaluator

TITLES = {
    "tagger": "Tagger",
    "tagger-quick": "Tagger, quick stage",
    "svm": "TF-IDF SVM",
    "bonsai": "Annif Bonsai",
    "ensemble": "Annif Bonsai + MLLM",
}
TAGGERS = ("tagger", "tagger-quick")


@dataclass(frozen=True)
class Curve:
    system: str
    own_ticks: bool

    @property
    def title(self) -> str:
        return TITLES[self.system] + (", own ticks" if self.own_ticks else "")


@dataclass(frozen=True)
class Result:
    corpus: str
    test: str
    reviews: int
    system: str
    own_ticks: bool  # as the system ticks by itself, and not by the common rule
    micro_f1: float
    macro_f1: float
    ece: float | None  # None if no tag is confident enough to be binned

    @property
    def curve(self) -> Curve:
        return Curve(self.system, self.own_ticks)

    @property
    def test_title(self) -> str:
        return self.corpus if self.test == "test" else f"{self.corpus}, {self.test}"


def curves_in(results: Sequence[Result]) -> list[Curve]:
    present = {result.curve for result in results}
    return [c for system in TITLES for own in (False, True) if (c := Curve(system, own)) in present]


def score(corpus: Corpus, system: str, reviews: int, tagged: Tagged) -> Iterator[Result]:
    for test, records in corpus.tests.items():
        alike = tick_alike(corpus.taxonomy, tagged[test], list(map(corpus.gold, records)))
        yield Result(corpus.name, test, reviews, system, False, *measure(corpus, test, alike))
        if system in TAGGERS:
            own = measure(corpus, test, tagged[test])
            yield Result(corpus.name, test, reviews, system, True, *own)


def measure(
    corpus: Corpus, test: str, tagged: Sequence[Sequence[Suggestion]]
) -> tuple[float, float, float | None]:
    """Micro-F1, macro-F1 and the expected calibration error."""
    tally = Evaluator(corpus.taxonomy)
    for record, tags in zip(corpus.tests[test], tagged, strict=True):
        tally.add(Example(record.id, record.text, record.labels or (), Side.JUDGE), tags)
    report = tally.report(training=())
    return report.measures.micro_f1, report.measures.macro_f1, report.calibration_error


def result_file(output: Path, corpus: str, system: str, reviews: int) -> Path:
    return output / "results" / f"{corpus}.{system}.{reviews}.json"


def save(path: Path, results: Sequence[Result]) -> None:
    # A file that exists counts as finished, so it must not be seen half written.
    write_whole(path, f"{json.dumps(list(map(asdict, results)), indent=1)}\n".encode())


def load(output: Path) -> list[Result]:
    files = output.glob("results/*.json")
    results = [Result(**fields) for file in files for fields in json.loads(file.read_bytes())]
    return sorted(results, key=lambda result: (result.corpus, result.test, result.reviews))
