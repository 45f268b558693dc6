"""The queue of the files that wait to be read, in which long scans have a line of their own."""

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.storage.documents.documents import COLUMNS, Document, from_row
from tagger.storage.schema.documents import documents

_WAITS = documents.c.state == ReadState.WAITING


def oldest(connection: sa.Connection, limit: int, *, long: bool) -> list[Document]:
    """Lists the files that wait to be read, oldest first: the `long` scans, or all the others."""
    is_long = documents.c.ocr_pages > 0
    query = sa.select(*COLUMNS).where(_WAITS, is_long if long else ~is_long)
    rows = connection.execute(query.order_by(documents.c.pk).limit(limit))
    return list(map(from_row, rows))


def note_long_scan(connection: sa.Connection, id_: str, done: int, pages: int) -> bool:
    """Marks the file as a long scan, with its progress. Says whether it still waits."""
    note = documents.update().where(documents.c.id == id_, _WAITS)
    return bool(connection.execute(note.values(ocr_done=done, ocr_pages=pages)).rowcount)
