"""The command that stores documents and catalogues: `add`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tagger.cli.column_options import column_options
from tagger.cli.terminal import (
    clear_of_progress,
    end_with,
    open_home,
    paths_argument,
    printable,
    progress_display,
    say,
    taxonomy_option,
)
from tagger.domain.accounts import OPERATOR
from tagger.domain.catalogues.contents import Column, Role, Roles
from tagger.domain.documents import Batch
from tagger.domain.intake import Stored
from tagger.errors import InputError

if TYPE_CHECKING:
    from tagger.services.intake.add import CataloguePreview, Intake
    from tagger.services.intake.unpack import Input


def _batch_name(paths: tuple[Path, ...]) -> str:
    first = paths[0].resolve().name if paths[0].is_dir() else paths[0].name
    return f"{first} and {len(paths) - 1:,} more" if len(paths) > 1 else first


@click.command()
@paths_argument
@taxonomy_option
@click.option("--dry-run", is_flag=True, help="Preview catalogues, and change nothing.")
@column_options
def add(paths: tuple[Path, ...], taxonomy: str | None, dry_run: bool, roles: Roles) -> None:
    """Store documents, catalogues, folders or ZIP files. Subjects that match count as reviews."""
    from tagger.services.intake import extract, unpack
    from tagger.services.intake.add import Intake
    from tagger.services.taxonomy import taxonomies

    home, files = open_home(), unpack.files_in(paths)
    if taxonomy:
        taxonomies.find_taxonomy(home, taxonomy)
    with progress_display() as progress:
        intake = Intake(home, OPERATOR, taxonomy, Batch.new(_batch_name(paths)), progress)
        report = intake.report

        def stored_documents() -> Iterator[tuple[str, Stored]]:
            for given in unpack.unpacked(files, report.failures, progress):
                with unpack.noting_refusal(report.failures, given.name):
                    if dry_run:
                        _print_preview(intake, given, roles)
                    elif not given.format:
                        yield given.name, intake.add_document(given)
                    elif mapping := _mapping(intake.add_catalogue(given, roles).columns):
                        with clear_of_progress():
                            say(f"{given.name}: {mapping}.")

        extract.read_all(home, stored_documents(), report, progress)
    if report.tally.misses:
        report.notes.append(f"{report.warning()} --dry-run lists them all.")
    if not dry_run:
        click.echo(report.summary())
    end_with(report)


def _print_preview(intake: Intake, given: Input, roles: Roles) -> None:
    preview = intake.preview(given, roles) if given.format else None
    lines = _lines(preview) if preview else [f"{given.name}: a document"]
    with clear_of_progress():
        click.echo(printable("\n".join(lines)))
    if preview and preview.obstacle:
        raise InputError(preview.obstacle)


def _mapping(columns: Iterable[Column]) -> str:
    names = {role: [each.name for each in columns if each.role is role] for role in Role}
    return "; ".join(f"{role} from {', '.join(own)}" for role, own in names.items() if own)


def _lines(preview: CataloguePreview) -> Iterator[str]:
    from tabulate import tabulate

    yield f"{preview.name} ({preview.format})"
    if not preview.obstacle:
        counts = preview.records, preview.usable, preview.reviewed
        yield "{:,} records: {:,} to store, {:,} of them as reviewed.".format(*counts)
    rows = [
        [
            column.name,
            column.role or "-",
            f"{column.filled:,}",
            f"{preview.matched[column.name]:,} of {given:,}" if given else "",
            " ".join(column.example.split())[:50],
        ]
        for column in preview.columns
        for given in [preview.given[column.name]]
    ]
    if rows:
        headings = ["Column", "Used as", "Filled", "Matched", "Example"]
        yield f"\n{tabulate(rows, headings, disable_numparse=True)}\n"
    yield from preview.notes
    yield from (f"Refused: {problem}" for problem in preview.problems)
    yield from (f"No match\t{n}\t{miss.subject}\t{miss.cause}" for miss, n in preview.misses)
