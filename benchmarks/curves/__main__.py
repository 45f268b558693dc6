"""Draws the learning curves of Tagger and its peers, with thresholds tuned alike for all.

Each of the CORPORA is a folder with taxonomy.tsv, train.jsonl.gz and test*.jsonl.gz. A system
learns from the first training records, and is scored on every test set.

Each run leaves a file in OUTPUT/results, and is not repeated while that file exists, even with
other --minutes. All the files there go into curves.png and tables.md, so with no CORPORA the
command only draws. Annif is installed into .venv-annif when it is first needed.
"""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product
from pathlib import Path

import click

from benchmarks.curves import results, svm, tagger_cli
from benchmarks.curves.annif_cli import Annif
from benchmarks.curves.corpus import Corpus, Tagged
from benchmarks.curves.plot import draw
from benchmarks.curves.results import TAGGERS, TITLES
from benchmarks.curves.tables import tables
from tagger.errors import TaggerError

ALL = "all"


def review_counts(wanted: Sequence[str], available: int) -> list[int]:
    counts = {available if count == ALL else int(count) for count in wanted}
    return sorted(count for count in counts if count <= available)


def run_missing(
    corpus: Corpus, systems: Sequence[str], counts: Sequence[int], minutes: float, output: Path
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        annif = Annif(corpus, Path(folder))
        tagger = partial(tagger_cli.run, corpus, output / "cache" / corpus.name)
        runners: dict[str, Callable[[int], Tagged]] = {
            "tagger": partial(tagger, ("--minutes", minutes)),
            "tagger-quick": partial(tagger, ("--method", "quick")),
            "svm": partial(svm.run, corpus),
            "bonsai": annif.bonsai,
            "ensemble": annif.ensemble,
        }
        for reviews, system in product(counts, systems):
            path = results.result_file(output, corpus.name, system, reviews)
            can_run = reviews > 0 or system in TAGGERS
            if can_run and not path.exists():
                click.echo(f"{corpus.name}, {reviews:,} reviews: {TITLES[system]}", err=True)
                tagged = runners[system](reviews)
                results.save(path, list(results.score(corpus, system, reviews, tagged)))


def _counts(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    counts = typed.replace(",", " ").split()
    if not all(count == ALL or count.isdecimal() for count in counts):
        raise click.BadParameter(f"give whole numbers or '{ALL}', with commas between them.")
    return counts


def _systems(context: click.Context, option: click.Parameter, typed: str) -> list[str]:
    choice = click.Choice(list(TITLES))
    return [choice.convert(name, option, context) for name in typed.replace(",", " ").split()]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument(
    "corpora",
    nargs=-1,
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
)
@click.option(
    "--output", required=True, type=click.Path(file_okay=False, resolve_path=True, path_type=Path)
)
@click.option(
    "--reviews",
    default=f"0,10,30,100,300,1000,5000,{ALL}",
    callback=_counts,
    help="As far as the corpus goes. Only Tagger runs with none.",
)
@click.option(
    "--systems",
    default="tagger,svm,bonsai,ensemble",
    callback=_systems,
    help=f"Of {', '.join(TITLES)}.",
)
@click.option(
    "--minutes",
    type=click.FloatRange(0, min_open=True),
    default=10,
    help="Bounds Tagger's fine-tuning.",
)
def main(
    corpora: tuple[Path, ...], output: Path, reviews: list[str], systems: list[str], minutes: float
) -> None:
    if len({folder.name for folder in corpora}) < len(set(corpora)):
        raise click.UsageError("Results are filed by folder name, so the names must differ.")
    try:
        for corpus in map(Corpus.read, corpora):
            run_missing(corpus, systems, review_counts(reviews, len(corpus.train)), minutes, output)
    except TaggerError as error:
        raise click.ClickException(str(error)) from error
    if not (found := results.load(output)):
        raise click.ClickException(f"{output} holds no results to draw.")
    draw(found, output / "curves.png")
    (output / "tables.md").write_text(tables(found), encoding="utf-8")
    click.echo(tables(found), nl=False)


if __name__ == "__main__":
    main()
