"""The commands that measure models: `eval` and `compare`."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagger.cli.terminal import (
    clear_of_progress,
    json_option,
    open_home,
    printable,
    progress_display,
    say,
    taxonomy_option,
)
from tagger.cli.training_options import SEED, EnumChoice, Positive, training_settings, turn_to_train
from tagger.domain.jobs import JobKind
from tagger.domain.training.runs import Ablation, Method, ThresholdMode, TrainingRequest
from tagger.errors import TaggerError
from tagger.settings import encoder_name

if TYPE_CHECKING:
    from tagger.services.home import Home
    from tagger.services.taxonomy.taxonomies import TaxonomyEntry
    from tagger.services.training.labelled_sets import LabelledSet

SHOWN_CONCEPTS = 20
Command = Callable[..., None]


def _labelled(home: Home, entry: TaxonomyEntry, *paths: Path) -> LabelledSet:
    from tagger.services.taxonomy.taxonomies import load_taxonomy
    from tagger.services.training.labelled_sets import read_labelled_set

    name = ", ".join(map(str, paths))
    return read_labelled_set(name, paths, entry, load_taxonomy(home, entry))


@click.command("eval")
@click.argument("paths", nargs=-1, type=Path)
@click.option("--version", type=int, help="The model's.  [default: the live one]")
@click.option("--concepts", "all_concepts", is_flag=True, help="List every concept in use.")
@json_option
@taxonomy_option
def evaluate(
    paths: tuple[Path, ...],
    version: int | None,
    all_concepts: bool,
    as_json: bool,
    taxonomy: str | None,
) -> None:
    """Report on a model, with the held-out reviews or with labelled records."""
    from tagger.formats.reports.evaluation_report import evaluation_tables
    from tagger.services.tagging.versions import find_model
    from tagger.services.taxonomy.taxonomies import find_taxonomy

    home = open_home()
    entry = find_taxonomy(home, taxonomy)
    model, given = (
        find_model(home, entry, version),
        _labelled(home, entry, *paths) if paths else None,
    )
    with progress_display() as progress:
        from tagger.services.training import evaluating

        test, report = evaluating.evaluate(home, entry, model, given, progress)
    for note in test.notes:
        say(f"Warning: {note}")
    if as_json:
        fields = asdict(report)
        for group in (fields, *fields["levels"]):
            group.update(group.pop("measures"))
        named = {"method": model.method, "encoder": model.encoder, "version": model.version}
        click.echo(json.dumps({"model": named, **fields}))
        return
    title = f"Version {model.version} ({model.method}) on {test.name}, n = {report.documents:,}"
    tables = evaluation_tables(report, None if all_concepts else SHOWN_CONCEPTS)
    click.echo(printable(f"## {title}\n\n{tables}"))


class Several(click.ParamType[list[Any]]):
    """An option's type for values with commas between them.

    Where they are choices, "all" stands for every one.
    """

    def __init__(self, each: click.ParamType[Any]) -> None:
        self._each, self.name = each, f"{each.name},…"

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return f"{self._each.get_metavar(param, ctx) or self._each.name.upper()},…"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> list[Any]:
        if isinstance(self._each, EnumChoice) and value.lower() == "all":
            return list(self._each.choices)
        return [self._each.convert(part.strip(), param, ctx) for part in value.split(",")]


class Fraction(Positive):
    """An option's type for a share above 0 and up to 1, typed as 0.1 or 10%."""

    name = "share"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        share = super().convert(value.removesuffix("%"), param, ctx) / (100 if "%" in value else 1)
        if share > 1:
            self.fail("give a share such as 0.1 or 10%.", param, ctx)
        return share


def _several(
    flag: str, each: click.ParamType[Any], default: str, help_: str
) -> Callable[[Command], Command]:
    def flatten(ctx: click.Context, param: click.Parameter, lists: list[list[Any]]) -> list[Any]:
        return list(dict.fromkeys(value for values in lists for value in values))

    defaults = [default] if default else []
    return click.option(
        f"--{flag}", f"{flag}s", type=Several(each), multiple=True, default=defaults,
        show_default=bool(default), callback=flatten, help=help_,
    )  # fmt: skip


@click.command()
@_several("method", EnumChoice(Method), "quick,hptd", "The methods, or all.")
@_several("encoder", click.STRING, "", "Hub names or folders.  [default: the live model's]")
@_several("without", EnumChoice(Ablation), "", "Parts of HPTD to leave out, one at a time, or all.")
@_several("mode", EnumChoice(ThresholdMode), "single", "Threshold modes, or all.")
@_several("seed", SEED, "0", "Two or more give standard deviations.")
@_several("fraction", Fraction(), "100%", "Shares of the training reviews.")
@training_settings
@click.option(
    "--test",
    "tests",
    multiple=True,
    type=Path,
    help="Labelled records to score on.  [default: the held-out reviews]",
)
@click.option("--dev", type=Path, help="Labelled records to tune on, in place of held-out reviews.")
@click.option("--output", type=Path, default="comparison", show_default=True, metavar="DIR")
@click.option("--statistics", is_flag=True, help="Only describe the taxonomy.")
@taxonomy_option
def compare(
    methods: list[Method],
    encoders: list[str],
    withouts: list[Ablation],
    modes: list[ThresholdMode],
    seeds: list[int],
    fractions: list[float],
    tests: tuple[Path, ...],
    dev: Path | None,
    output: Path,
    statistics: bool,
    taxonomy: str | None,
    **settings: Any,
) -> None:
    """Train and score variants on one split. The live model stays as it is."""
    from tagger.domain.training.variants import variants
    from tagger.formats.reports.comparison_report import taxonomy_statistics
    from tagger.services.taxonomy.taxonomies import find_taxonomy, load_taxonomy

    home = open_home()
    entry = find_taxonomy(home, taxonomy)
    described = taxonomy_statistics(load_taxonomy(home, entry), settings["prompts"])
    click.echo(described)
    if statistics:
        return
    names = [encoder_name(each) for each in encoders]
    chosen = variants(
        TrainingRequest(JobKind.TRAIN, **settings), methods, names, withouts, fractions, seeds
    )
    test_sets = [_labelled(home, entry, path) for path in dict.fromkeys(tests)]
    dev_set = _labelled(home, entry, dev) if dev else None
    output.mkdir(parents=True, exist_ok=True)
    with turn_to_train(home), progress_display() as progress:
        from tagger.services.training.comparing import Comparison

        comparison = Comparison(home, entry, test_sets, dev_set, output, progress)
        for number, variant in enumerate(chosen, 1):
            with clear_of_progress():
                say(f"Run {number} of {len(chosen)}: {variant}, seed {variant.request.seed}")
            if remark := comparison.measure(variant, modes):
                with clear_of_progress():
                    say(remark)
            findings = comparison.write_report(described)
    click.echo(printable(f"\n{findings}"))
    say(f"The tables and plots are in {output / 'report.md'}")
    if comparison.failed:
        raise TaggerError("Some runs failed. Their causes are listed under 'Not run'.")
