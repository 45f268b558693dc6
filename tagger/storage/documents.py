"""Documents and their text."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from tagger.domain.copies import Sketch, sketch
from tagger.domain.documents import Batch, Extraction, ReadState, Text
from tagger.domain.reviews import side_of
from tagger.storage import batches, copies
from tagger.storage.key_lists import among
from tagger.storage.schema.documents import corrections, documents, texts
from tagger.storage.schema.reviews import reviews
from tagger.storage.schema.taggings import taggings
from tagger.storage.schema.taxonomies import taxonomies


@dataclass(frozen=True)
class Document:
    pk: int
    id: str
    name: str
    original: str | None
    state: ReadState
    problem: str
    title: str
    language: str
    pages: int
    edition: int


def from_row(row: sa.Row[*tuple[Any, ...]]) -> Document:
    state = ReadState(row.state)
    return Document(
        row.pk,
        row.id,
        row.name,
        row.original,
        state,
        row.problem,
        row.title,
        row.language,
        row.pages,
        row.edition,
    )


# Built once, because an import runs them for every record.
_BY_ID = documents.select().where(documents.c.id == sa.bindparam("id"))
_SIDE = sa.select(documents.c.side).where(documents.c.pk == sa.bindparam("document"))
_INSERT = documents.insert().returning(documents.c.pk)
_UPDATE = documents.update().where(documents.c.pk == sa.bindparam("document"))
_INSERT_TAGGINGS = taggings.insert().from_select(
    ["taxonomy_pk", "document_pk", "stale"],
    sa.select(taxonomies.c.pk, sa.bindparam("document", type_=sa.Integer), sa.literal(1)),
)


def find(connection: sa.Connection, id_: str) -> Document | None:
    row = connection.execute(_BY_ID, {"id": id_}).first()
    return from_row(row) if row else None


def add(
    connection: sa.Connection,
    id_: str,
    name: str,
    added_by: str,
    batch: Batch | None = None,
    **more: str,
) -> int:
    """`more` is a file's `original` or a record's `language`."""
    row = {"id": id_, "name": name, "added_by": added_by, "state": ReadState.WAITING, **more}
    batch_pk = batches.find_or_add(connection, batch, added_by) if batch else None
    pk: int = connection.execute(_INSERT, row | {"batch_pk": batch_pk}).scalar_one()
    connection.execute(_INSERT_TAGGINGS, {"document": pk})
    return pk


def set_text(
    connection: sa.Connection, pk: int, extraction: Extraction, sketched: Sketch | None = None
) -> None:
    """Happens once, and fixes the document's side: that of its closest near copy, if it has one."""
    text = extraction.text
    closest = copies.add(connection, pk, sketch(text) if sketched is None else sketched)
    side = connection.scalar(_SIDE, {"document": closest}) if closest else side_of(text)
    read = {"state": ReadState.READ, "problem": extraction.warning, "pages": extraction.pages}
    connection.execute(_UPDATE, {"document": pk, "title": text.title, "side": side, **read})
    connection.execute(texts.insert(), {"document_pk": pk, "body": text.body})


def set_original(connection: sa.Connection, pk: int, name: str, hash_: str) -> None:
    connection.execute(_UPDATE, {"document": pk, "name": name, "original": hash_})


def set_language(connection: sa.Connection, pk: int, language: str) -> None:
    connection.execute(_UPDATE, {"document": pk, "language": language})


def set_state(connection: sa.Connection, pk: int, state: ReadState, problem: str = "") -> None:
    connection.execute(_UPDATE, {"document": pk, "state": state, "problem": problem})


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


def text(connection: sa.Connection, document: Document) -> Text:
    body = connection.scalar(sa.select(texts.c.body).where(texts.c.document_pk == document.pk))
    return Text(document.title, body or "")


def bodies(
    connection: sa.Connection, pks: Collection[int], longest: int | None = None
) -> dict[int, str]:
    """With `longest`, only texts of up to so many characters, so that a batch stays small."""
    query = sa.select(texts.c.document_pk, texts.c.body).where(among(texts.c.document_pk, pks))
    if longest is not None:
        query = query.where(sa.func.length(texts.c.body) <= longest)
    return dict(connection.execute(query).all())


def editions(connection: sa.Connection, document: Document) -> list[Text]:
    """Its text, and what that was before each correction, the newest first."""
    found = [text(connection, document)]
    if document.edition:
        own = corrections.select().where(corrections.c.document_pk == document.pk)
        for row in connection.execute(own.order_by(corrections.c.pk.desc())):
            title = found[-1].title if row.title is None else row.title
            found.append(Text(title, found[-1].body if row.body is None else row.body))
    return found


def in_state(connection: sa.Connection, state: ReadState, limit: int) -> list[Document]:
    """Waiting documents come oldest first; the others, newest first."""
    order = documents.c.pk.asc() if state is ReadState.WAITING else documents.c.pk.desc()
    query = documents.select().where(documents.c.state == state).order_by(order).limit(limit)
    return [from_row(row) for row in connection.execute(query)]


def remove_unreviewed(connection: sa.Connection, ids: Sequence[str]) -> dict[str, str]:
    """Returns the hashes of their originals, by id."""
    reviewed = sa.exists().where(reviews.c.document_pk == documents.c.pk)
    delete = documents.delete().where(documents.c.id.in_(ids), ~reviewed)
    removed = connection.execute(delete.returning(documents.c.id, documents.c.original))
    return {id_: hash_ for id_, hash_ in removed if hash_}
