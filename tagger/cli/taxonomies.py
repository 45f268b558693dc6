"""The commands that read and write taxonomies: `taxonomy import`, `export` and `show`."""

from pathlib import Path

import click

from tagger.cli.output import write_output
from tagger.cli.terminal import (
    json_option,
    naming_file_in_errors,
    open_home,
    print_fields,
    printable,
    say,
    taxonomy_option,
)
from tagger.domain.accounts import OPERATOR
from tagger.domain.taxonomy.changes import ChangeKind
from tagger.files import read_file


@click.group()
def taxonomy() -> None:
    """Import, export and inspect taxonomies."""


@taxonomy.command("import")
@click.argument("file", type=Path)
@click.option("--name", help="[default: the file's name]")
@click.option("--dry-run", is_flag=True, help="List what would change, and change nothing.")
def import_(file: Path, name: str | None, dry_run: bool) -> None:
    """Read a taxonomy, or a new release of one, from SKOS, a table, indented text or DSpace."""
    from tagger.services.taxonomy.taxonomies import import_taxonomy

    home = open_home()
    with naming_file_in_errors(file):
        report = import_taxonomy(home, OPERATOR, file.name, read_file(file), name, dry_run=dry_run)
    for warning in report.warnings:
        say(f"Warning: {warning}")
    for change in report.changes:
        if dry_run:
            reviews = report.reviews.get(change.id)
            touched = "" if reviews is None else f" (reviews: {reviews:,})"
            click.echo(printable("\t".join([*vars(change).values()]) + touched))
        elif change.kind is ChangeKind.CONFLICT:
            say(f"Conflict: {change.label} ({change.id}): {change.detail}.")
    click.echo(f"{'Would import' if dry_run else 'Imported'} {report.name}: {report.summary}.")


@taxonomy.command()
@click.option("--format", "format_name", type=click.Choice(["skos", "csv"]), required=True)
@click.option("--output", type=Path, metavar="FILE", help="[default: standard output]")
@taxonomy_option
def export(format_name: str, output: Path | None, taxonomy: str | None) -> None:
    """Write a taxonomy, with the edits made here, as SKOS in Turtle or as CSV."""
    from tagger.services.taxonomy.files import export_taxonomy
    from tagger.services.taxonomy.taxonomies import find_taxonomy

    home = open_home()
    write_output(
        output, [export_taxonomy(home, find_taxonomy(home, taxonomy), format_name).content]
    )


@taxonomy.command()
@json_option
@taxonomy_option
def show(as_json: bool, taxonomy: str | None) -> None:
    """Count a taxonomy's concepts, roots, levels and retired concepts."""
    from tagger.services.taxonomy.taxonomies import find_taxonomy, load_taxonomy

    home = open_home()
    entry = find_taxonomy(home, taxonomy)
    print_fields({"name": entry.name, **load_taxonomy(home, entry).counts()}, as_json)
