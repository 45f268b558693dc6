"""The command that writes documents with their tags: `export`."""

import sys
from datetime import datetime
from pathlib import Path

import click

from tagger.cli.output import write_output
from tagger.cli.terminal import open_home, say, taxonomy_option
from tagger.errors import InputError

_DATES = ["%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M:%S%z"]


@click.command()
@click.argument("format_name", metavar="FORMAT")
@click.option("--output", type=Path, metavar="FILE", help="[default: standard output]")
@click.option("--automatic", is_flag=True, help="Add automatic tags, marked as machine-made.")
@click.option("--id", "ids", multiple=True, metavar="ID", help="Only this document. Repeatable.")
@click.option("--batch", default="", metavar="NAME", help="Only this upload, by name or number.")
@click.option("--branch", default="", metavar="CONCEPT", help="Only those tagged in this branch.")
@click.option("--search", default="", metavar="WORDS", help="Only those that the Library finds.")
@click.option(
    "--since", type=click.DateTime(_DATES), metavar="DATE", help="Only those tagged since, in UTC."
)
@click.option("--marc-field", metavar="650|084", help="For subjects, or for classes. Remembered.")
@click.option("--source-code", metavar="CODE", help="The scheme's code in MARC. Remembered.")
@click.option("--organisation", metavar="CODE", help="Your MARC organization code. Remembered.")
@click.option("--label-language", metavar="CODE", help="The labels' language. Remembered.")
@click.option("--dspace-field", metavar="FIELD", help="Such as dc.subject[en]. Remembered.")
@taxonomy_option
def export(
    format_name: str,
    output: Path | None,
    automatic: bool,
    ids: tuple[str, ...],
    batch: str,
    branch: str,
    search: str,
    since: datetime | None,
    taxonomy: str | None,
    **preferences: str | None,
) -> None:
    """Write the reviewed labels.

    \b
    FORMAT is one of:
      marc, marcxml                          for a catalogue
      dspace, dspace-zip                     for DSpace's batch editing
      csv, xlsx                              for people
      jsonl                                  for 'tagger add'
      annif, annif-jsonl, annif-vocabulary   for Annif
      label-studio, label-studio-config      for Label Studio

    An empty value, as in --source-code "", forgets a remembered one.
    """
    from tagger.domain.accounts import OPERATOR
    from tagger.domain.exporting import ExportChoice
    from tagger.services.exports.choices import save_preferences
    from tagger.services.exports.exports import find_format, start_export
    from tagger.services.taxonomy.taxonomies import find_taxonomy

    is_packed = find_format(format_name).file_name.endswith((".xlsx", ".zip"))
    if is_packed and output is None and sys.stdout.isatty():
        raise InputError(f"A terminal cannot show {format_name}. Give --output FILE.")
    if format_name == "annif" and output and output.suffix.lower() == ".jsonl":
        format_name = "annif-jsonl"  # Annif goes by a file's name
    home = open_home()
    entry = find_taxonomy(home, taxonomy)
    if changes := {name: value for name, value in preferences.items() if value is not None}:
        save_preferences(home, OPERATOR, entry, changes)
    choice = ExportChoice(ids, batch, branch, search, since)
    started = start_export(home, entry, format_name, choice, automatic=automatic)
    write_output(output, started.chunks)
    say(started.summary())
    for line in started.notes.lines():
        say(f"Warning: {line}")
