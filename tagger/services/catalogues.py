"""Imports a catalogue's records, with their subjects as reviews."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tagger.domain.abridging import is_abridged
from tagger.domain.accounts import User
from tagger.domain.documents import Batch, Extraction, ReadState, Record, Text
from tagger.domain.intake import Report, Stored
from tagger.domain.progress import Progress, silent
from tagger.extraction.language import detect_language, normal_code
from tagger.services.home import Home
from tagger.services.ingest import restore_if_binned
from tagger.services.rescoring import rescore_after_reviews
from tagger.services.reviews import ImportOutcome, import_review
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import documents, sources
from tagger.storage.database import Connection

RECORDS_A_TRANSACTION = 200
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")  # no two catalogues share one


def store_records(
    home: Home,
    actor: User,
    entry: TaxonomyEntry | None,
    name: str,
    records: Sequence[Record],
    report: Report,
    progress: Progress = silent,
    batch: Batch | None = None,
) -> None:
    """Their labels are concept ids. Doing it again changes nothing, but takes them from the bin."""
    records = list(distinct(records, name, report))
    for start in range(0, len(records), RECORDS_A_TRANSACTION):
        progress("Adding records", start, len(records))
        some = list(map(_with_language, records[start : start + RECORDS_A_TRANSACTION]))
        taxonomy = load_taxonomy(home, entry) if entry else None
        with home.database.write() as connection:
            reviewed_pks = []
            for record in some:
                pk = _store_record(connection, actor, record, name, batch, report)
                if pk and entry and taxonomy and (labels := record.labels) is not None:
                    outcome = import_review(connection, actor, entry, taxonomy, record.id, labels)
                    report.reviews += outcome is ImportOutcome.STORED
                    report.disputed += outcome is ImportOutcome.DISPUTED
                    if outcome is ImportOutcome.STORED:
                        reviewed_pks.append(pk)
            if entry:
                rescore_after_reviews(connection, entry, reviewed_pks)


def distinct(records: Sequence[Record], name: str, report: Report) -> Iterator[Record]:
    seen: dict[str, Record] = {}
    for record in records:
        first = seen.setdefault(record.id, record)
        if first is record:
            yield record
        elif (first.text, first.labels) == (record.text, record.labels):
            report.repeated += 1
        else:
            report.refuse(name, f"Two records have the id {record.id}; the first counts.")


def _with_language(record: Record) -> Record:
    return replace(record, language=normal_code(record.language) or detect_language(record.text))


def _store_record(
    connection: Connection,
    actor: User,
    record: Record,
    name: str,
    batch: Batch | None,
    report: Report,
) -> int | None:
    """Returns the key of its document, unless it is refused."""
    id_, known = record.id, documents.find(connection, record.id)
    if record.text.is_empty:
        # An export has no text for a file that could not be read, but its labels still apply.
        if known is None or known.original is None:
            report.refuse(name, f"The record {id_} has no title or text.")
            return None
    elif known is None:
        pk = documents.add(connection, id_, id_, actor.name, batch, language=record.language)
        documents.set_text(connection, pk, Extraction(record.text))
        if record.source:
            sources.add(connection, pk, record.source)
        report.added += 1
        return pk
    elif not _is_same(connection, known, record):
        where = "text in the bin" if known.state is ReadState.BINNED else "stored text"
        report.refuse(name, f"The id {id_} belongs to another {where}.")
        return None
    if record.source:
        sources.refresh(connection, known.pk, record.source)
    report.count(Stored(id_, False, restore_if_binned(connection, known)))
    return known.pk


def _is_same(connection: Connection, known: documents.Document, record: Record) -> bool:
    editions = documents.editions(connection, known)
    if any(_spaced_alike(each) == _spaced_alike(record.text) for each in editions):
        return True
    of_file = known.original is not None
    if any(is_abridged(record.text, each, known.name, of_file=of_file) for each in editions):
        return True
    # A catalogue goes on adding to its records, and an export must start from the newest.
    title = Text(record.text.title, "").letters()
    same_title = title in {Text(each.title, "").letters() for each in editions} - {""}
    return bool(
        record.source
        and (same_title or _UUID.fullmatch(record.id))
        and sources.of_documents(connection, [known.pk], record.source.kind)
    )


def _spaced_alike(text: Text) -> tuple[list[str], list[str]]:
    """Saving a table again changes its line breaks, and a file's text can end in a page break."""
    return text.title.split(), text.body.split()
