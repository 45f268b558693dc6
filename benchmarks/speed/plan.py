"""What a run was asked for, and its folders."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import click

from benchmarks.curves.corpus import Corpus

_read_once = cache(Corpus.read)


@dataclass(frozen=True)
class Plan:
    """From `encoder` on, the fields are the command's options."""

    work: Path
    scratch: Path
    encoder: str
    abstracts: Path | None
    catalogue: Path | None
    long: Path | None
    reviews: int
    suggested: int
    trained: int
    long_reviews: int
    long_suggested: int
    methods: tuple[str, ...]
    records: int
    files: int
    concepts: int
    documents: int
    tagged_percent: int
    scale_method: str
    gpu: str | None

    @staticmethod
    def corpora(*folders: Path | None) -> list[Corpus]:
        return [_read_once(folder) for folder in dict.fromkeys(folders) if folder]

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def kept(self, *name: object, build: Callable[[Path], object]) -> Path:
        """A folder of untimed preparation, which a later run with the same --work finds."""
        folder = self.work / "_".join(map(str, name))
        if not (finished := folder / "finished").exists():
            click.echo(f"Preparing {folder.name}", err=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            build(folder)
            finished.touch()
        return folder
