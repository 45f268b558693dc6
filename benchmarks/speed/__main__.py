"""Times Tagger beside its peers, one thing at a time, and prints Markdown tables.

A corpus is a folder with taxonomy.tsv, train.jsonl.gz and test.jsonl.gz. A part runs on those of
its corpora that are given.

\b
hptd        suggest against the published forward pass (--abstracts, --catalogue),
            and training against the published step (--abstracts)
learning    train --method quick against annif train (--catalogue)
bulk        suggest against annif index (--catalogue, --long)
interfaces  the features by command, HTTP and browser (--abstracts)
scale       ten times the documents, and the memory (no corpus)

\b
Only when --only names them:
gpu           hptd on a GPU, and its scores against the CPU's (as hptd)
waiting       of interfaces, only --help, status, a paper and the pages in training
workers       two workers against one, in PostgreSQL (--catalogue)
pdf           reading 20, 100 and 1,000 pages (no corpus)
pages         keys and searches in a home of 100,000 documents (no corpus)
label-studio  pushing against Label Studio's own import (--abstracts)
annif-client  Annif's evaluation of Tagger's /v1 (--abstracts)
"""

import compileall
import os
import sys
import tempfile
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import click

import tagger
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import Report
from tagger.domain.training.runs import Method
from tagger.errors import TaggerError
from tagger.settings import DEFAULT_ENCODER, encoder_name

# By part: its function, and the corpora of which it needs one.
USUAL = {
    "hptd": ("hptd.run", ("abstracts", "catalogue")),
    "learning": ("learning.run", ("catalogue",)),
    "bulk": ("bulk.run", ("catalogue", "long")),
    "interfaces": ("interfaces.run", ("abstracts",)),
    "scale": ("scale.run", ()),
}
PARTS = USUAL | {
    "gpu": ("gpu.run", ("abstracts", "catalogue")),
    "waiting": ("waiting.run", ("abstracts",)),
    "workers": ("workers.run", ("catalogue",)),
    "pdf": ("others.pdf", ()),
    "pages": ("others.large_home_pages", ()),
    "label-studio": ("others.label_studio_push", ("abstracts",)),
    "annif-client": ("others.annif_as_client", ("abstracts",)),
}
# They would slow one side, or every start.
HINDRANCES = ("PYTHONDONTWRITEBYTECODE", "OMP_NUM_THREADS", "MKL_NUM_THREADS")

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _corpus(name: str, help_: str) -> Decorator:
    folder = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
    return click.option(name, type=folder, help=help_)


def _size(name: str, default: int, help_: str, least: int = 1) -> Decorator:
    return click.option(name, type=click.IntRange(least), default=default, help=help_)


def _parts(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    choice = click.Choice(list(PARTS))
    return [choice.convert(name, option, context) for name in typed.replace(",", " ").split()]


@click.command(help=__doc__, context_settings={"show_default": True, "max_content_width": 100})
@_corpus("--abstracts", "A small corpus of abstracts, with few concepts.")
@_corpus("--catalogue", "A large corpus of abstracts, with many concepts.")
@_corpus("--long", "A corpus of long documents.")
@click.option("--only", default="", callback=_parts, help="Parts, with commas between them.")
@click.option(
    "--work",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Keeps trained homes and Annif's projects. Empty it when training has changed.",
)
@click.option("--encoder", default=DEFAULT_ENCODER, help="For all parts but scale.")
@_size("--reviews", 1000, "The most that a model learns from, if its training is not timed.")
@_size("--suggested", 1700, "hptd, bulk: the abstracts to tag.")
@_size("--trained", 5000, "hptd, learning: the most reviews in a timed training.")
@_size("--long-reviews", 300, "bulk: as --reviews, for long documents.")
@_size("--long-suggested", 300, "bulk: the long documents to tag.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    default=("hptd", "fast"),
    help="bulk: Tagger's method. Repeat it.",
)
@_size("--records", 2500, "interfaces: in each large catalogue.", least=10)
@_size("--files", 100, "interfaces: in the large folder, and the large document's pages.", least=10)
@_size("--concepts", 30_000, "interfaces, scale: in the generated taxonomy.", least=100)
@_size("--documents", 100_000, "scale: in the larger home.", least=500)
@click.option(
    "--tagged-percent",
    type=click.IntRange(1, 100),
    default=100,
    help="scale: how much of each backlog the worker tags.",
)
@click.option("--scale-method", default=str(Method.HPTD), help="scale: Tagger's method.")
@click.option("--gpu", help="gpu: cuda or mps, or cpu to try the part out.  [default: the best]")
def main(only: list[str], work: Path | None, encoder: str, **options: Any) -> None:
    lacking = {
        part: " or ".join(f"--{role}" for role in roles)
        for part in only or USUAL
        if (roles := PARTS[part][1]) and not any(map(options.get, roles))
    }
    for part, needed in lacking.items():
        if only:
            raise click.UsageError(f"The part {part} needs {needed}.")
        click.echo(f"Leaving out {part}, which needs {needed}.", err=True)
    for variable in HINDRANCES:
        os.environ.pop(variable, None)
    sys.dont_write_bytecode = False
    compileall.compile_dir(Path(tagger.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        plan = Plan(work or Path(scratch, "kept"), Path(scratch), encoder_name(encoder), **options)
        _run([part for part in only or USUAL if part not in lacking], plan)


def _run(parts: list[str], plan: Plan) -> None:
    """A part that fails does not cost the others' results."""
    # Imported late, because torch reads the limits on its threads when it loads.
    from benchmarks.speed.hardware import describe

    report, failed = Report(), []
    report.note(describe(plan))
    for part in parts:
        report.heading(part)
        module, function = PARTS[part][0].split(".")
        try:
            getattr(import_module(f"benchmarks.speed.{module}"), function)(plan, report)
        except Exception as error:
            expected = isinstance(error, TaggerError | click.ClickException)
            click.echo(error if expected else traceback.format_exc(), err=True)
            failed.append(part)
    if len(parts) > 1:
        report.repeat_goals()
    if failed:
        raise click.ClickException(f"These parts failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
