"""When all of a taxonomy's waiting documents were last sent to be scored again."""

from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from tagger.storage.schema.base import now
from tagger.storage.schema.reviews import reviews
from tagger.storage.schema.taggings import sweeps


@dataclass(frozen=True)
class Sweep:
    started: datetime
    last_review_pk: int  # the newest review at that time


def latest(connection: sa.Connection, taxonomy_pk: int) -> Sweep | None:
    row = connection.execute(sweeps.select().where(sweeps.c.taxonomy_pk == taxonomy_pk)).first()
    return Sweep(row.started, row.last_review_pk) if row else None


def record(connection: sa.Connection, taxonomy_pk: int) -> None:
    """Records that a sweep starts, in place of the taxonomy's last one."""
    newest = connection.scalar(sa.select(sa.func.max(reviews.c.pk))) or 0
    row = {"taxonomy_pk": taxonomy_pk, "started": now(), "last_review_pk": newest}
    connection.execute(sweeps.delete().filter_by(taxonomy_pk=taxonomy_pk))
    connection.execute(sweeps.insert(), row)
