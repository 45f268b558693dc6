"""Scans that wait for OCR or for a language. Their `problem` text tells them from other files."""

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.storage.documents.documents import COLUMNS, Document, from_row
from tagger.storage.schema.documents import documents

HELD = "It is held, and is read again when the OCR languages change."
LONG = "OCR has read"
_BEFORE_OCR = "Run it through an OCR program, and add the result."  # as releases up to 0.4 said

_state, _problem = documents.c.state, documents.c.problem
_is_held = (_state == ReadState.FAILED) & (_problem.endswith(HELD) | _problem.endswith(_BEFORE_OCR))


def held(connection: sa.Connection, limit: int) -> list[Document]:
    query = sa.select(*COLUMNS).where(_is_held).order_by(documents.c.pk.desc()).limit(limit)
    return [from_row(row) for row in connection.execute(query)]


def release(connection: sa.Connection) -> int:
    again = documents.update().where(_is_held).values(state=ReadState.WAITING, problem="")
    return connection.execute(again).rowcount


def waiting(connection: sa.Connection, limit: int, *, long: bool) -> list[Document]:
    """Oldest first."""
    is_long = _problem.startswith(LONG)
    query = sa.select(*COLUMNS).where(_state == ReadState.WAITING, is_long if long else ~is_long)
    return [
        from_row(row) for row in connection.execute(query.order_by(documents.c.pk).limit(limit))
    ]


def note_progress(connection: sa.Connection, id_: str, done: int, total: int) -> bool:
    """Marks the scan as a long one. False if it no longer waits."""
    note = documents.update().where(documents.c.id == id_, _state == ReadState.WAITING)
    return bool(
        connection.execute(note.values(problem=f"{LONG} {done:,} of {total:,} pages.")).rowcount
    )
