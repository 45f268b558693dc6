"""Scans that failed for want of an OCR language, and are held until the languages change."""

import sqlalchemy as sa

from tagger.domain.documents import ReadState
from tagger.storage.documents.documents import COLUMNS, NO_REMARKS, Document, from_row
from tagger.storage.schema.documents import documents

_IS_HELD = (documents.c.state == ReadState.FAILED) & documents.c.held


def held(connection: sa.Connection, limit: int) -> list[Document]:
    """Lists the scans that are held for an OCR language, newest first."""
    query = sa.select(*COLUMNS).where(_IS_HELD).order_by(documents.c.pk.desc()).limit(limit)
    return [from_row(row) for row in connection.execute(query)]


def release(connection: sa.Connection) -> int:
    """Has every held scan read again, and counts them."""
    again = documents.update().where(_IS_HELD).values(state=ReadState.WAITING, **NO_REMARKS)
    return connection.execute(again).rowcount
