"""taxonomy import and taxonomy show."""

from pathlib import Path

import click

from tagger.cli.terminal import about, json_option, open_home, print_fields, say, taxonomy_option
from tagger.domain.accounts import OPERATOR
from tagger.files import read_file


@click.group()
def taxonomy() -> None:
    """Import and inspect taxonomies."""


@taxonomy.command("import")
@click.argument("file", type=Path)
@click.option("--name", help="[default: the file's name]")
def import_(file: Path, name: str | None) -> None:
    """Read a taxonomy from TSV, CSV or SKOS."""
    from tagger.services.taxonomies import import_taxonomy

    home = open_home()
    with about(file):
        report = import_taxonomy(home, OPERATOR, file.name, read_file(file), name)
    for warning in report.warnings:
        say(f"Warning: {warning}")
    click.echo(f"Imported {report.name}: {report.summary}.")


@taxonomy.command()
@json_option
@taxonomy_option
def show(as_json: bool, taxonomy: str | None) -> None:
    """Count a taxonomy's concepts, roots and levels."""
    from tagger.services.taxonomies import find_taxonomy, load_taxonomy

    home = open_home()
    entry = find_taxonomy(home, taxonomy)
    print_fields({"name": entry.name, **load_taxonomy(home, entry).counts()}, as_json)
