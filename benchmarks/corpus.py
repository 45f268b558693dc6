"""Builds a home from a corpus folder, through the tagger command."""

import gzip
import subprocess
import sys
from itertools import islice
from pathlib import Path

import click

corpus_argument = click.argument(
    "corpus", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)


def tagger(
    home: Path, *arguments: object, stdin: str | None = None, env: dict[str, str] | None = None
) -> str:
    """Returns the command's standard output."""
    command = [sys.executable, "-m", "tagger", "--home", str(home), *map(str, arguments)]
    done = subprocess.run(command, input=stdin, env=env, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise click.ClickException(done.stderr or f"Tagger ended with {done.returncode}.")
    return done.stdout


def first_records(corpus: Path, count: int, folder: Path) -> Path:
    """Copies the first training records into the folder."""
    path = folder / "reviews.jsonl"
    with gzip.open(corpus / "train.jsonl.gz") as lines:
        path.write_bytes(b"".join(islice(lines, count)))
    return path
