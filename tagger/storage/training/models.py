"""The history of a taxonomy's models."""

from dataclasses import asdict, dataclass
from datetime import datetime

import sqlalchemy as sa

from tagger.domain.training.quality import Estimate
from tagger.domain.training.runs import Effort, Method, Scores, Verdict
from tagger.storage.schema.models import models


@dataclass(frozen=True)
class ModelEntry:
    """What is recorded of one version of a model. Its manifest names its files."""

    version: int
    method: Method
    encoder: str
    manifest: str = ""  # the starter model has none
    reviews: int = 0
    rival_version: int = 0  # the one that was live when it was judged
    verdict: Verdict | None = None
    effort: Effort | None = None
    created: datetime | None = None
    lean: int = 0  # as in its manifest
    moved_from: int | None = None  # the version that it is, but for the lean
    f1: Estimate | None = None  # the verdict's, with an interval; earlier releases stored none

    @property
    def measured_as(self) -> int:
        """The version whose ratings of held-out reviews hold for this one."""
        return self.version if self.moved_from is None else self.moved_from


def next_version(connection: sa.Connection, taxonomy_pk: int) -> int:
    query = sa.select(sa.func.max(models.c.version)).where(models.c.taxonomy_pk == taxonomy_pk)
    return int(connection.scalar(query) or 0) + 1


def add(connection: sa.Connection, taxonomy_pk: int, entry: ModelEntry) -> None:
    row = asdict(entry) | {"taxonomy_pk": taxonomy_pk}
    del row["created"]
    connection.execute(models.insert(), row)


def history(connection: sa.Connection, taxonomy_pk: int) -> list[ModelEntry]:
    """Lists the taxonomy's stored models, newest first."""
    return _fetch(connection, taxonomy_pk=taxonomy_pk)


def find(connection: sa.Connection, taxonomy_pk: int, version: int) -> ModelEntry | None:
    return next(iter(_fetch(connection, taxonomy_pk=taxonomy_pk, version=version)), None)


def _fetch(connection: sa.Connection, **wanted: int) -> list[ModelEntry]:
    query, entries = models.select().filter_by(**wanted), []
    for row in connection.execute(query.order_by(models.c.version.desc())):
        scores = {
            key: row.verdict[key] and Scores(**row.verdict[key]) for key in ("new", "current")
        }
        entries.append(
            ModelEntry(
                row.version,
                Method(row.method),
                row.encoder,
                row.manifest,
                row.reviews,
                row.rival_version,
                Verdict(**row.verdict | scores),
                row.effort and Effort(**row.effort),
                row.created,
                row.lean,
                row.moved_from,
                row.f1 and Estimate(**row.f1),
            )
        )
    return entries
