"""Adds, finds and changes documents and their text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import sqlalchemy as sa

from tagger.domain.copies import Sketch, sketch
from tagger.domain.documents import Batch, Extraction, ReadState, Record, Text
from tagger.domain.reviews import side_of
from tagger.storage.documents import batches, copies, word_sets
from tagger.storage.schema.base import now
from tagger.storage.schema.documents import corrections, documents, texts
from tagger.storage.schema.taggings import taggings
from tagger.storage.schema.taxonomies import taxonomies
from tagger.storage.sql.key_lists import GIVEN_KEYS, among, key_table, numbers


@dataclass(frozen=True)
class Document:
    pk: int
    id: str
    name: str
    original: str | None
    state: ReadState
    remark: str  # why it failed, or a warning
    title: str
    language: str
    pages: int
    edition: int
    held: bool  # until the OCR languages change
    ocr_pages: int  # of a long scan, while it waits to be read
    ocr_done: int

    @property
    def problem(self) -> str:
        """Says all that keeps it from being read, or from being read whole."""
        if self.ocr_pages:
            return f"OCR has read {self.ocr_done:,} of {self.ocr_pages:,} pages."
        again = " It is held, and is read again when the OCR languages change."
        return self.remark + again * self.held


NO_REMARKS = {"remark": "", "held": False, "ocr_pages": 0, "ocr_done": 0}
# In the order of the fields, and first in a row, since reading a row by names is slow.
COLUMNS = [documents.c[field.name] for field in fields(Document)]


def from_row(row: Sequence[Any]) -> Document:
    """Makes a document of a row that starts with `COLUMNS`."""
    pk, id_, name, original, state, *rest = row[: len(COLUMNS)]
    return Document(pk, id_, name, original, ReadState(state), *rest)


# Built once, because building a statement takes longer than running it.
_BY_IDS = sa.select(*COLUMNS).where(among(documents.c.id, GIVEN_KEYS))
_BODIES = texts.select().where(among(texts.c.document_pk, GIVEN_KEYS))
_SIDES = sa.select(documents.c.pk, documents.c.side).where(among(documents.c.pk, GIVEN_KEYS))
_INSERT = documents.insert().returning(documents.c.id, documents.c.pk)
_UPDATE = documents.update().where(documents.c.pk == sa.bindparam("document"))
_UPDATE_ALL = documents.update().where(among(documents.c.pk, GIVEN_KEYS))
_INSERT_TAGGINGS = taggings.insert().from_select(
    ["taxonomy_pk", "document_pk", "stale"],
    sa.select(taxonomies.c.pk, numbers(_new := key_table(GIVEN_KEYS)), sa.literal(1)).join_from(
        taxonomies, _new, sa.true()
    ),
)
# RETURNING makes it one statement for many rows. After each, the search index writes a segment.
_INSERT_TEXTS = texts.insert().returning(texts.c.document_pk)


def by_id(connection: sa.Connection, ids: Iterable[str]) -> dict[str, Document]:
    found = map(from_row, connection.execute(_BY_IDS, {"keys": list(ids)}))
    return {document.id: document for document in found}


def find(connection: sa.Connection, id_: str) -> Document | None:
    return by_id(connection, [id_]).get(id_)


def _insert(
    connection: sa.Connection, rows: list[dict[str, Any]], added_by: str, batch: Batch | None
) -> dict[str, int]:
    batch_pk = batches.find_or_add(connection, batch, added_by) if batch else None
    insert = _INSERT.values(added_by=added_by, batch_pk=batch_pk, created=now())
    pks: dict[str, int] = dict(connection.execute(insert, rows).all())
    connection.execute(_INSERT_TAGGINGS, {"keys": sorted(pks.values())})
    return pks


def _insert_texts(connection: sa.Connection, new: Mapping[int, tuple[Text, Sketch]]) -> None:
    """Stores texts, and fixes each document's side: that of its closest near copy, if any."""
    closest = copies.add(connection, {pk: sketched for pk, (_, sketched) in new.items()})
    sides = dict(connection.execute(_SIDES, {"keys": list(closest.values())}).all())
    by_side = defaultdict(list)
    for pk, (text, _) in new.items():
        sides[pk] = sides[closest[pk]] if pk in closest else side_of(text)
        by_side[sides[pk]].append(pk)
    for side, pks in by_side.items():
        connection.execute(_UPDATE_ALL, {"keys": pks, "side": side})
    rows = [{"document_pk": pk, "body": text.body} for pk, (text, _) in new.items()]
    connection.execute(_INSERT_TEXTS, rows)
    word_sets.refresh(connection, list(new))


def add(
    connection: sa.Connection,
    id_: str,
    name: str,
    added_by: str,
    batch: Batch | None = None,
    original: str | None = None,
) -> int:
    """Adds the document of a file, which then waits to be read. Returns its key."""
    row = {"id": id_, "name": name, "original": original, "state": ReadState.WAITING}
    pk = _insert(connection, [row], added_by, batch)[id_]
    word_sets.refresh(connection, [pk])
    return pk


def add_records(
    connection: sa.Connection,
    new: Sequence[tuple[Record, Sketch]],
    added_by: str,
    batch: Batch | None = None,
) -> dict[str, int]:
    """Adds records as documents that need no reading, and returns their keys, by id."""
    if not new:
        return {}
    rows = [
        {"id": r.id, "name": r.id, "title": r.text.title, "language": r.language}
        | {"state": ReadState.READ}
        for r, _ in new
    ]
    pks = _insert(connection, rows, added_by, batch)
    _insert_texts(connection, {pks[record.id]: (record.text, sketched) for record, sketched in new})
    return pks


def set_text(
    connection: sa.Connection, pk: int, extraction: Extraction, sketched: Sketch | None = None
) -> None:
    """Stores a file's text and marks it as read. That happens once for each file."""
    text = extraction.text
    read = {"state": ReadState.READ, "remark": extraction.warning, "pages": extraction.pages}
    connection.execute(_UPDATE, {"document": pk, "title": text.title, **NO_REMARKS, **read})
    _insert_texts(connection, {pk: (text, sketch(text) if sketched is None else sketched)})


def set_original(connection: sa.Connection, pk: int, name: str, hash_: str) -> None:
    connection.execute(_UPDATE, {"document": pk, "name": name, "original": hash_})
    word_sets.refresh(connection, [pk])


def set_language(connection: sa.Connection, pk: int, language: str) -> None:
    connection.execute(_UPDATE, {"document": pk, "language": language})


def set_state(
    connection: sa.Connection, pk: int, state: ReadState, remark: str = "", *, held: bool = False
) -> None:
    values = NO_REMARKS | {"state": state, "remark": remark, "held": held}
    connection.execute(_UPDATE, {"document": pk, **values})


def restore(connection: sa.Connection, pks: Sequence[int]) -> None:
    """Takes documents out of the bin. One that has no text is read again."""
    state = sa.case(
        (documents.c.side.is_(None), ReadState.WAITING.value), else_=ReadState.READ.value
    )
    binned = documents.c.pk.in_(pks) & (documents.c.state == ReadState.BINNED)
    # New models and taxonomies passed them by, so their proposals are made again.
    undecided = taggings.c.review_pk.is_(None) & taggings.c.automatic_pk.is_(None)
    restored = taggings.c.document_pk.in_(sa.select(documents.c.pk).where(binned))
    connection.execute(
        taggings.update().where(restored, undecided).values(stale=taggings.c.stale + 1)
    )
    connection.execute(documents.update().where(binned).values(state=state))


def texts_of(connection: sa.Connection, found: Sequence[Document]) -> list[Text]:
    stored = bodies(connection, [document.pk for document in found])
    return [Text(document.title, stored.get(document.pk, "")) for document in found]


def text(connection: sa.Connection, document: Document) -> Text:
    return texts_of(connection, [document])[0]


def bodies(
    connection: sa.Connection, pks: Collection[int], longest: int | None = None
) -> dict[int, str]:
    """Loads the documents' texts without their titles, by key.

    With `longest`, it loads only texts of up to so many characters, so that a batch stays small.
    """
    query = _BODIES if longest is None else _BODIES.where(sa.func.length(texts.c.body) <= longest)
    return dict(connection.execute(query, {"keys": list(pks)}).all())


def editions(connection: sa.Connection, document: Document) -> list[Text]:
    """Lists a document's text, and what that was before each correction, newest first."""
    found = [text(connection, document)]
    if document.edition:
        own = corrections.select().where(corrections.c.document_pk == document.pk)
        for row in connection.execute(own.order_by(corrections.c.pk.desc())):
            title = found[-1].title if row.title is None else row.title
            found.append(Text(title, found[-1].body if row.body is None else row.body))
    return found


def failed(connection: sa.Connection, limit: int) -> list[Document]:
    """Lists the files that could not be read, newest first."""
    query = sa.select(*COLUMNS).where(documents.c.state == ReadState.FAILED)
    query = query.order_by(documents.c.pk.desc()).limit(limit)
    return [from_row(row) for row in connection.execute(query)]


def originals(connection: sa.Connection) -> dict[str, str]:
    """Returns the names of all stored files, by hash."""
    query = sa.select(documents.c.original, documents.c.name)
    return dict(connection.execute(query.where(documents.c.original.is_not(None))).all())
