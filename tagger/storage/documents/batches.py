"""The uploads and commands that documents came in."""

import sqlalchemy as sa

from tagger.domain.documents import Batch
from tagger.storage.schema.documents import batches

_INSERT = batches.insert().returning(batches.c.pk)
_BY_TOKEN = sa.select(batches.c.pk).where(
    batches.c.added_by == sa.bindparam("added_by"), batches.c.token == sa.bindparam("token")
)


def find_or_add(connection: sa.Connection, batch: Batch, added_by: str) -> int:
    key = {"added_by": added_by, "token": batch.token}
    pk: int | None = connection.scalar(_BY_TOKEN, key)
    return pk or connection.scalars(_INSERT, key | {"name": batch.name}).one()
