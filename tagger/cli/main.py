"""The command group, with the one error boundary of the command line."""

import io
import sys
from pathlib import Path

import click

from tagger.cli import (
    accounts,
    adding,
    documents,
    exports,
    label_studio,
    learning,
    measuring,
    ocr,
    running,
    taxonomies,
    upkeep,
)
from tagger.cli.terminal import say
from tagger.errors import TaggerError, explained
from tagger.processes import tune_for_speed


@click.group(
    commands=[
        running.serve,
        running.worker,
        running.status,
        taxonomies.taxonomy,
        adding.add,
        documents.extract,
        documents.suggest,
        ocr.ocr,
        learning.train,
        learning.calibrate,
        measuring.evaluate,
        measuring.compare,
        exports.export,
        label_studio.label_studio,
        accounts.user,
        accounts.token,
        upkeep.backup,
        upkeep.restore,
        upkeep.doctor,
        upkeep.move_to_postgresql,
    ]
)
@click.option("--home", type=Path, metavar="DIR", help="Where Tagger keeps its data.")
@click.version_option(package_name="tagger")
def tagger(home: Path | None) -> None:
    """Hierarchical subject tagging that learns from every review."""


def main() -> None:
    tune_for_speed()
    # Windows would write redirected output in its local code page.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        tagger(prog_name="tagger")
    except (TaggerError, OSError) as error:
        say(f"Error: {explained(error)}")
        sys.exit(1)
