"""Stores records that another program sends as values, and not as a file."""

from collections.abc import Sequence
from dataclasses import replace

from tagger.domain.accounts import User
from tagger.domain.documents import Batch, Record
from tagger.domain.intake import IntakeReport, Stored
from tagger.errors import ConflictError, InputError
from tagger.formats.catalogues.gathering import MAX_ID_CHARACTERS as MAX_ID_CHARACTERS
from tagger.formats.catalogues.gathering import derived_id
from tagger.services.home import Home
from tagger.services.intake.catalogues import store_records
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy


def with_id(record: Record) -> Record:
    """Gives a record without an id the one that it would get in a file."""
    return record if record.id else replace(record, id=derived_id(record.text.letters()))


def add_record(
    home: Home, actor: User, entry: TaxonomyEntry | None, record: Record, batch: Batch | None
) -> tuple[Stored, bool]:
    """Stores one record, and also says whether its labels went to the review queue.

    They go there if they differ from a review made here.
    """
    if record.text.is_empty:
        raise InputError("The record has no title or text.")
    if record.id in (".", ".."):
        raise InputError(f"The id {record.id!r} cannot be part of a web address.")
    if entry and record.labels:
        taxonomy = load_taxonomy(home, entry)
        if unknown := [label for label in record.labels if label not in taxonomy]:
            raise InputError(f"{entry.name} has no concept with the id {unknown[0]!r}.")
        record = replace(record, labels=tuple(taxonomy.after_merges(record.labels)))
    record = with_id(record)
    report = store_all(home, actor, entry, [record], batch)
    return Stored(record.id, bool(report.added), bool(report.restored)), bool(report.disputed)


def store_all(
    home: Home,
    actor: User,
    entry: TaxonomyEntry | None,
    records: Sequence[Record],
    batch: Batch | None = None,
) -> IntakeReport:
    """Stores records, and raises a conflict if one's id belongs to another text.

    The others are stored first.
    """
    report = IntakeReport()
    store_records(home, actor, entry, "The request", records, report, batch=batch)
    if report.failures:
        raise ConflictError(report.failures[0].cause)
    return report
