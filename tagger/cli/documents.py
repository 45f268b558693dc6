"""The commands that read or tag documents and store nothing: `extract` and `suggest`."""

import json
from itertools import batched
from pathlib import Path

import click

from tagger.cli.column_options import column_options
from tagger.cli.terminal import (
    clear_of_progress,
    end_with,
    json_option,
    open_home,
    paths_argument,
    printable,
    progress_display,
    settings,
    taxonomy_option,
)
from tagger.domain.catalogues.contents import Roles
from tagger.domain.documents import PAGE_BREAK, Record
from tagger.domain.intake import IntakeReport
from tagger.domain.tagging.suggestions import Suggestion, chosen_tags
from tagger.domain.taxonomy.concepts import Taxonomy

PRINTED_AT_ONCE = 32


def _ocr_languages() -> tuple[str, ...]:
    """Returns the home's choice of OCR languages, and opens the home only if that can matter.

    `extract` needs no home, and opening one takes longer than reading most files.
    """
    from tagger.extraction.ocr.languages import installed

    if len(installed()) < 2 or not settings().home.is_dir():
        return ()
    from tagger.services.intake.ocr import chosen_languages

    return chosen_languages(open_home())


@click.command()
@click.argument("path", type=Path)
@column_options
def extract(path: Path, roles: Roles) -> None:
    """Print the text that would be read."""
    from tagger.services.intake.unstored import records_in

    report = IntakeReport()
    for given, record in records_in([path], report, roles, _ocr_languages()):
        title, body = record.text.title, record.text.body.replace(PAGE_BREAK, "\n\n")
        # A file's title is already part of its text; a record's is not.
        click.echo(f"{title}\n{body}" if title and given.format else body)
    end_with(report)


@click.command()
@paths_argument
@json_option
@click.option("--no-evidence", is_flag=True, help="Leave it out of the JSON, which saves time.")
@taxonomy_option
@column_options
def suggest(
    paths: tuple[Path, ...], as_json: bool, no_evidence: bool, taxonomy: str | None, roles: Roles
) -> None:
    """Tag documents, catalogues, folders or ZIP files, and store nothing."""
    from tagger.services.intake.unstored import named_records
    from tagger.services.taxonomy.taxonomies import find_taxonomy

    home, report = open_home(), IntakeReport()
    entry = find_taxonomy(home, taxonomy)
    with progress_display() as progress:
        records = named_records(paths, report, roles, _ocr_languages(), progress)
        if records:
            from tagger.services.tagging.live_models import LiveModels

            suggester = LiveModels(home, progress).suggester(entry)
            tree, texts = suggester.hierarchy.taxonomy, [record.text for record in records]
            suggested = suggester.stream(texts, progress, evidence=as_json and not no_evidence)
            lines = (
                json.dumps({"id": record.id, "tags": tags}, default=vars)
                if as_json
                else _line(record, tags, tree)
                for record, tags in zip(records, suggested, strict=True)
            )
            for some in batched(lines, PRINTED_AT_ONCE):
                with clear_of_progress():
                    click.echo("\n".join(some))
    end_with(report)


def _line(record: Record, tags: list[Suggestion], taxonomy: Taxonomy) -> str:
    shown = [f"{tag.path} ({tag.confidence:.0%})" for tag in chosen_tags(taxonomy, tags)]
    return printable(f"{record.id}\t{'; '.join(shown) or 'no tag is confident enough'}")
