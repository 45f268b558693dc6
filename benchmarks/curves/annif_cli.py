"""Annif, through its command line, in an environment of its own."""

import json
import os
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from configparser import ConfigParser
from pathlib import Path

import click

from benchmarks.curves.annif_files import document_line, id_of, vocabulary
from benchmarks.curves.corpus import PEER_TAGS, Corpus, Tagged
from tagger.domain.tagging.suggestions import Suggestion

REQUIREMENTS = ("annif[omikuji]==1.5.0", "omikuji==0.5.2")
ENVIRONMENT = Path(__file__).resolve().parents[2] / ".venv-annif"
PROGRAMS = Path(sysconfig.get_path("scripts", "venv", {"base": str(ENVIRONMENT)}))

# Bonsai's parameters are those of Annif's tutorial. Ancestors for Bonsai but not for MLLM, and the
# weights, were chosen on held-out training records, once for four corpora together.
PROJECTS = {
    "bonsai": {
        "backend": "omikuji",
        "cluster_balanced": "False",
        "cluster_k": "100",
        "max_depth": "3",
    },
    "mllm": {"backend": "mllm"},
    "ensemble": {"backend": "ensemble", "sources": "bonsai:3,mllm:1"},
}
MLLM_RECORDS = 3000  # the tutorial advises "hundreds or at most a few thousand"
MLLM_HAS_NO_EXAMPLES = ("Not enough positive and negative examples", "Found array with 0 sample")
SNOWBALL = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}


def install() -> None:
    marker, wanted = ENVIRONMENT / ".installed", " ".join(REQUIREMENTS)
    if not marker.exists() or marker.read_text() != wanted:
        click.echo(f"Installing Annif into {ENVIRONMENT}", err=True)
        call(Path.cwd(), sys.executable, "-m", "venv", ENVIRONMENT)
        call(Path.cwd(), PROGRAMS / "python", "-m", "pip", "install", *REQUIREMENTS)
        marker.write_text(wanted)


class Annif:
    """The projects of one corpus. The ensemble reuses a Bonsai that has had the same reviews."""

    def __init__(self, corpus: Corpus, folder: Path, jobs: int = 1) -> None:
        self._corpus, self._folder, self._jobs = corpus, folder, jobs
        self._bonsai_reviews: int | None = None

    def bonsai(self, reviews: int) -> Tagged:
        self._train_bonsai(reviews)
        return self._tag("bonsai")

    def ensemble(self, reviews: int) -> Tagged:
        return self._tag(self.train_ensemble(reviews))

    def train_ensemble(self, reviews: int, mllm_records: int = MLLM_RECORDS) -> str:
        """Returns the project that tags."""
        self._train_bonsai(reviews)
        records = self._corpus.train[: min(reviews, mllm_records)]
        documents = self._documents(document_line(r, r.labels or ()) for r in records)
        try:
            self.train("mllm", documents)
        except click.ClickException as error:
            if not any(cause in error.message for cause in MLLM_HAS_NO_EXAMPLES):
                raise
            click.echo("MLLM found too few names to learn from, so Bonsai runs alone.", err=True)
            return "bonsai"
        return "ensemble"

    def _train_bonsai(self, reviews: int) -> None:
        if self._bonsai_reviews is None:
            self.set_up()
        if self._bonsai_reviews != reviews:
            self.train("bonsai", self.with_ancestors(reviews))
            self._bonsai_reviews = reviews

    def with_ancestors(self, reviews: int) -> Path:
        """The file that Bonsai learns from."""
        records = self._corpus.train[:reviews]
        return self._documents(document_line(r, self._corpus.gold(r)) for r in records)

    def set_up(self) -> None:
        install()
        language = self._corpus.main_language
        shared = {
            "language": language,
            "analyzer": f"snowball({SNOWBALL[language]})" if language in SNOWBALL else "simple",
            "vocab": "taxonomy",
            "limit": str(PEER_TAGS),
        }
        projects = ConfigParser(shared)
        projects.read_dict(PROJECTS)
        with (self._folder / "projects.cfg").open("w", encoding="utf-8") as file:
            projects.write(file)
        (self._folder / "taxonomy.ttl").write_bytes(vocabulary(self._corpus))
        self._annif("load-vocab", "taxonomy", "taxonomy.ttl")

    def train(self, project: str, documents: Path) -> None:
        self._annif("train", project, documents, "--jobs", self._jobs)

    def index(self, project: str, folder: Path) -> None:
        """Tags the folder's text files. `indexed` reads the results."""
        self._annif("index", project, folder, "--limit", PEER_TAGS, "--force")

    def _tag(self, project: str) -> Tagged:
        tests, answers = self._corpus.tests, self._folder / "answers.jsonl"
        documents = self._documents(document_line(r, ()) for test in tests.values() for r in test)
        options = "--limit", PEER_TAGS, "--no-include-doc", "--force", "--output", answers
        self._annif("index", project, documents, *options)
        with answers.open(encoding="utf-8") as lines:
            return {test: [_tags(next(lines)) for _ in records] for test, records in tests.items()}

    def _documents(self, lines: Iterable[str]) -> Path:
        path = self._folder / "documents.tsv"
        path.write_text("".join(lines), encoding="utf-8")
        return path

    def _annif(self, *arguments: object) -> None:
        call(self._folder, PROGRAMS / "annif", *arguments)


def _tags(line: str) -> list[Suggestion]:
    hits = json.loads(line)["results"]
    return [Suggestion(id_of(hit["uri"]), "", hit["score"], selected=False) for hit in hits]


def indexed(text_file: Path) -> list[Suggestion]:
    lines = text_file.with_suffix(".annif").read_text(encoding="utf-8").splitlines()
    hits = (line.split("\t") for line in lines)
    return [Suggestion(id_of(h[0].strip("<>")), "", float(h[-1]), selected=False) for h in hits]


def without_own_projects() -> dict[str, str]:
    """These variables would send Annif to the user's own projects, and overwrite their models."""
    return {key: value for key, value in os.environ.items() if not key.startswith("ANNIF_")}


def call(folder: Path, *command: object) -> None:
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=without_own_projects(),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise click.ClickException(done.stderr or f"{command[0]} ended with {done.returncode}.")
