"""Takes in files and records."""

from collections.abc import Iterator
from dataclasses import replace

from tagger.domain.accounts import User
from tagger.domain.documents import Batch, Extraction, ReadState, Record, Text, shown_name
from tagger.domain.intake import Report as Report
from tagger.domain.intake import Stored as Stored
from tagger.domain.progress import Progress, silent
from tagger.errors import InputError
from tagger.extraction.language import detect_language, normal_code
from tagger.formats.records import is_record_file, read_records
from tagger.services.bin import take_out
from tagger.services.home import Home
from tagger.services.rescoring import rescore_after_reviews
from tagger.services.reviews import ImportOutcome, import_review
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import documents
from tagger.storage.database import Connection
from tagger.storage.originals import content_hash

RECORDS_A_TRANSACTION = 200
ID_LENGTH = 20  # of a file's content hash


def file_id(content: bytes) -> str:
    return content_hash(content)[:ID_LENGTH]


def add_file(
    home: Home, actor: User, name: str, content: bytes, batch: Batch | None = None
) -> Stored:
    """Once this returns, the file is on disk. Adding a file that failed tries it again."""
    if is_record_file(name):
        raise InputError("It holds records, not a document. Use the Upload page or 'tagger add'.")
    if not content:
        raise InputError("It is empty.")
    id_, hash_ = file_id(content), home.originals.put(content)
    shown = shown_name(name.replace("\\", "/").rpartition("/")[2]) or id_
    with home.database.write() as connection:
        known = documents.find(connection, id_)
        if not home.originals.path(hash_).exists():  # discarded while we waited for the lock
            home.originals.put(content)
        if known is None:
            documents.add(connection, id_, shown, actor.name, batch, original=hash_)
            return Stored(id_, True)
        if known.original is None:  # its record came first, from another home's export
            documents.set_original(connection, known.pk, shown, hash_)
        elif known.state is ReadState.FAILED:
            documents.set_state(connection, known.pk, ReadState.WAITING)
        return Stored(id_, known.state is ReadState.FAILED, _restore(connection, known))


def _restore(connection: Connection, known: documents.Document) -> bool:
    if binned := known.state is ReadState.BINNED:
        take_out(connection, [known.pk])
    return binned


def add_records(
    home: Home,
    actor: User,
    entry: TaxonomyEntry | None,
    name: str,
    content: bytes,
    report: Report,
    progress: Progress = silent,
    batch: Batch | None = None,
) -> None:
    """Adding the same records again changes nothing, but takes them out of the bin."""
    taxonomy = load_taxonomy(home, entry) if entry else None
    records = list(_usable(read_records(content), name, report))
    if taxonomy is None and any(record.labels is not None for record in records):
        raise InputError("Its records have labels, so import their taxonomy first.")
    for start in range(0, len(records), RECORDS_A_TRANSACTION):
        progress("Adding records", start, len(records))
        some = list(map(_with_language, records[start : start + RECORDS_A_TRANSACTION]))
        with home.database.write() as connection:
            reviewed_pks = []
            for record in some:
                pk = _store_record(connection, actor, record, name, batch, report)
                if not (pk and entry and taxonomy) or record.labels is None:
                    continue
                labels = [label for label in record.labels if label in taxonomy]
                report.unknown_labels |= {id_: None for id_ in record.labels if id_ not in taxonomy}
                if labels or not record.labels:
                    outcome = import_review(connection, actor, entry, taxonomy, record.id, labels)
                    report.reviews += outcome is ImportOutcome.STORED
                    report.disputed += outcome is ImportOutcome.DISPUTED
                    if outcome is ImportOutcome.STORED:
                        reviewed_pks.append(pk)
            if entry:
                rescore_after_reviews(connection, entry, reviewed_pks)


def _usable(records: Iterator[Record | InputError], name: str, report: Report) -> Iterator[Record]:
    seen: dict[str, Record] = {}
    for record in records:
        if isinstance(record, InputError):
            report.failures.append(f"{name}: {record}")
        elif seen.setdefault(record.id, record) != record:
            report.failures.append(
                f"{name}: Two records have the id {record.id}; the first counts."
            )
        else:
            yield record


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
            report.failures.append(f'{name}: The record {id_} has no "text".')
            return None
    elif known is None:
        pk = documents.add(connection, id_, id_, actor.name, batch, language=record.language)
        documents.set_text(connection, pk, Extraction(record.text))
        report.added += 1
        return pk
    elif not any(_same(each, record.text) for each in documents.editions(connection, known)):
        where = "text in the bin" if known.state is ReadState.BINNED else "stored text"
        report.failures.append(f"{name}: The id {id_} belongs to another {where}.")
        return None
    report.count(Stored(id_, False, _restore(connection, known)))
    return known.pk


def _same(stored: Text, given: Text) -> bool:
    # A stored file's text can start or end with the break of an empty page.
    return (stored.title, stored.body.strip()) == (given.title, given.body)
