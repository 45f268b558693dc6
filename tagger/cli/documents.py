"""add, extract and suggest."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from tagger.cli.terminal import (
    clear_of_progress,
    files_in,
    json_option,
    open_home,
    paths_argument,
    printable,
    progress_display,
    say,
    taxonomy_option,
)
from tagger.domain.accounts import OPERATOR
from tagger.domain.documents import PAGE_BREAK, Batch, ReadState, Record
from tagger.domain.progress import Progress, silent
from tagger.domain.suggestions import Suggestion
from tagger.domain.taxonomy import Taxonomy
from tagger.errors import InputError
from tagger.extraction.parser import Parser
from tagger.files import read_file
from tagger.formats.records import is_record_file, read_records

MAX_LISTED_FAILURES = 100
TAGGED_AT_ONCE = 256


def _end_with(failures: list[str]) -> None:
    for failure in failures[:MAX_LISTED_FAILURES]:
        say(f"Error: {failure}")
    if len(failures) > MAX_LISTED_FAILURES:
        say(f"{len(failures) - MAX_LISTED_FAILURES:,} more errors are not shown.")
    if failures:
        sys.exit(1)


def _batch_name(paths: tuple[Path, ...]) -> str:
    first = paths[0].resolve().name if paths[0].is_dir() else paths[0].name
    return f"{first} and {len(paths) - 1:,} more" if len(paths) > 1 else first


@click.command()
@paths_argument
@taxonomy_option
def add(paths: tuple[Path, ...], taxonomy: str | None) -> None:
    """Store files, folders or JSON Lines records. Records with labels count as reviewed."""
    from tagger.services import ingest, reading, taxonomies

    home, parser, report, files = open_home(), Parser(), ingest.Report(), files_in(paths)
    needs_taxonomy = taxonomy or any(is_record_file(path.name) for path in files)
    entry = taxonomies.find_taxonomy_if_any(home, taxonomy) if needs_taxonomy else None
    warnings, batch = [], Batch.new(_batch_name(paths))
    with progress_display() as progress:
        for number, path in enumerate(files):
            try:
                content = read_file(path)
                if is_record_file(path.name):
                    ingest.add_records(
                        home, OPERATOR, entry, str(path), content, report, progress, batch
                    )
                    continue
                progress("Adding files", number, len(files))
                stored = ingest.add_file(home, OPERATOR, path.name, content, batch)
                document = reading.read_document(home, parser, stored.id)
                if document and document.state is ReadState.FAILED:
                    raise InputError(document.problem)
                if document and document.problem:
                    warnings.append(f"{path}: {document.problem}")
                report.count(stored)
            except InputError as error:
                report.failures.append(f"{path}: {error}")
    for warning in filter(None, [*warnings, report.warning()]):
        say(f"Warning: {warning}")
    click.echo(report.summary())
    _end_with(report.failures)


def _records(files: list[Path], failures: list[str], progress: Progress) -> Iterator[Record]:
    """A document is read as a record whose id is its file's name."""
    parser = Parser()
    names = [path.name for path in files]
    ambiguous = len(set(names)) < len(names)
    for number, path in enumerate(files):
        progress("Reading files", number, len(files))
        try:
            if is_record_file(path.name):
                for record in read_records(read_file(path)):
                    if isinstance(record, InputError):
                        failures.append(f"{path}: {record}")
                    else:
                        yield record
            else:
                extraction = parser.extract(path)
                if extraction.warning:
                    say(f"Warning: {path}: {extraction.warning}")
                yield Record(str(path) if ambiguous else path.name, extraction.text)
        except InputError as error:
            failures.append(f"{path}: {error}")


@click.command()
@click.argument("path", type=Path)
def extract(path: Path) -> None:
    """Print the text that would be read."""
    failures: list[str] = []
    for record in _records(files_in((path,)), failures, silent):
        title, body = record.text.title, record.text.body.replace(PAGE_BREAK, "\n\n")
        # A file's title is already part of its text; a record's is not.
        click.echo(f"{title}\n{body}" if title and is_record_file(path.name) else body)
    _end_with(failures)


@click.command()
@paths_argument
@json_option
@taxonomy_option
def suggest(paths: tuple[Path, ...], as_json: bool, taxonomy: str | None) -> None:
    """Tag files, folders or JSON Lines records, and store nothing."""
    from tagger.services.taxonomies import find_taxonomy, load_taxonomy

    home, failures = open_home(), list[str]()
    entry = find_taxonomy(home, taxonomy)
    with progress_display() as progress:
        records = list(_records(files_in(paths), failures, progress))
        if records:
            from tagger.services.suggesting import LiveModels

            suggester = LiveModels(home, progress).suggester(entry)
        for start in range(0, len(records), TAGGED_AT_ONCE):
            progress("Tagging", start, len(records))
            batch = records[start : start + TAGGED_AT_ONCE]
            suggested = suggester.suggest([record.text for record in batch])
            with clear_of_progress():
                for record, tags in zip(batch, suggested, strict=True):
                    if as_json:
                        click.echo(json.dumps({"id": record.id, "tags": list(map(asdict, tags))}))
                    else:
                        click.echo(_line(record, tags, load_taxonomy(home, entry)))
    _end_with(failures)


def _line(record: Record, tags: list[Suggestion], taxonomy: Taxonomy) -> str:
    confidence = {tag.id: tag.confidence for tag in tags}
    selected = taxonomy.most_specific(tag.id for tag in tags if tag.selected)
    shown = [
        f"{' > '.join(map(taxonomy.label, taxonomy.path(id_)))} ({confidence[id_]:.0%})"
        for id_ in sorted(selected, key=lambda id_: -confidence[id_])
    ]
    return printable(f"{record.id}\t{'; '.join(shown) or 'no tag is confident enough'}")
