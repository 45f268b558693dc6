"""Imports a catalogue's records, with their subjects as reviews."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tagger.domain.accounts import User
from tagger.domain.catalogues.abridging import is_abridged
from tagger.domain.copies import Sketch, sketch
from tagger.domain.documents import Batch, ReadState, Record, Text
from tagger.domain.intake import IntakeReport, Stored
from tagger.domain.progress import Progress, silent
from tagger.extraction.language import detect_language, normal_code
from tagger.services.home import Home
from tagger.services.intake.imported_reviews import import_reviews
from tagger.services.intake.store_file import restore_if_binned
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.documents import documents, sources
from tagger.storage.sql.database import Connection

# Either holds the write lock for about a fifth of a second.
RECORDS_A_TRANSACTION, CHARACTERS_A_TRANSACTION = 1000, 2_000_000
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")  # no two catalogues share one


def store_records(
    home: Home,
    actor: User,
    entry: TaxonomyEntry | None,
    name: str,
    records: Sequence[Record],
    report: IntakeReport,
    progress: Progress = silent,
    batch: Batch | None = None,
) -> None:
    """Stores records as documents, and their labels, which are concept ids, as reviews.

    Doing it again changes nothing, but takes them from the bin.
    """
    records, done = list(distinct(records, name, report)), 0
    for some in _by_transaction(records):
        progress("Adding records", done, len(records))
        with home.database.read() as connection:
            known = documents.by_id(connection, (record.id for record in some))
        ready = {record.id: _prepared(record) for record in some if record.id not in known}
        taxonomy = load_taxonomy(home, entry) if entry else None
        with home.database.write() as connection:
            kept = _store_documents(connection, actor, name, some, ready, batch, report)
            if entry and taxonomy:
                labels = {each.id: each.labels for each in kept if each.labels is not None}
                import_reviews(connection, actor, entry, taxonomy, labels, report)
        done += len(some)


def _by_transaction(records: Sequence[Record]) -> Iterator[Sequence[Record]]:
    start = characters = 0
    for end, record in enumerate(records, 1):
        characters += len(record.text.body)
        is_full = end - start == RECORDS_A_TRANSACTION or characters >= CHARACTERS_A_TRANSACTION
        if is_full or end == len(records):
            yield records[start:end]
            start, characters = end, 0


def distinct(records: Sequence[Record], name: str, report: IntakeReport) -> Iterator[Record]:
    """Yields the first record with each id, and reports the others as repeated or refused."""
    seen: dict[str, Record] = {}
    for record in records:
        first = seen.setdefault(record.id, record)
        if first is record:
            yield record
        elif (first.text, first.labels) == (record.text, record.labels):
            report.repeated += 1
        else:
            report.refuse(name, f"Two records have the id {record.id}; the first counts.")


def _prepared(record: Record) -> tuple[Record, Sketch]:
    """Finds a new record's language and its sketch, which is the work that needs no lock."""
    language = normal_code(record.language) or detect_language(record.text)
    return replace(record, language=language), sketch(record.text)


def _store_documents(
    connection: Connection,
    actor: User,
    name: str,
    records: Sequence[Record],
    ready: Mapping[str, tuple[Record, Sketch]],
    batch: Batch | None,
    report: IntakeReport,
) -> list[Record]:
    """Stores the new records, restores the binned ones, and returns all that are not refused."""
    known = documents.by_id(connection, (record.id for record in records))
    texts = dict(zip(known, documents.texts_of(connection, list(known.values())), strict=True))
    kept, new = [], []
    for record in records:
        document = known.get(id_ := record.id)
        # An export has no text for a file that could not be read, but its labels still apply.
        if record.text.is_empty and not (document and document.original):
            report.refuse(name, f"The record {id_} has no title or text.")
        elif document is None:
            new.append(ready.get(id_) or _prepared(record))  # unless it was erased just now
            kept.append(record)
        elif (
            record.text.is_empty
            or record.text == texts[id_]
            or _is_same(connection, document, record)
        ):
            report.count(Stored(id_, False, restore_if_binned(connection, document)))
            kept.append(record)
        else:
            where = "text in the bin" if document.state is ReadState.BINNED else "stored text"
            report.refuse(name, f"The id {id_} belongs to another {where}.")
    pks = documents.add_records(connection, new, actor.name, batch)
    pks |= {id_: document.pk for id_, document in known.items()}
    sources.put(connection, {pks[each.id]: each.source for each in kept if each.source})
    report.added += len(new)
    return kept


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
    """Splits a text into words, so that it can be compared whatever its spacing.

    Saving a table again changes its line breaks, and a file's text can end in a page break.
    """
    return text.title.split(), text.body.split()
