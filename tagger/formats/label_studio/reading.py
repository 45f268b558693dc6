"""Reads tasks as Label Studio returns them, and what their annotations say."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.errors import InputError
from tagger.formats.label_studio.tasks import (
    CONTROL,
    OURS,
    SEAL,
    VERSION_PREFIX,
    checksum,
    is_subjects,
    seal,
)
from tagger.formats.label_studio.tree import Json

# The server applies the list to a task's annotations too.
FIELDS = (
    "id,data,meta,created_at,draft_exists,annotations,"
    "result,updated_at,completed_by,updated_by,import_id,was_cancelled"
)


@dataclass(frozen=True)
class Annotation:
    id: int
    key: str  # ids are used again after a deletion
    result: list[Any]
    made_by: int | None
    updated_by: int | None
    updated: datetime
    review_pk: int | None  # that it was pushed for; None if someone made it in Label Studio
    same_ticks: bool  # as it was pushed with

    @property
    def pushed(self) -> bool:
        return self.review_pk is not None

    @property
    def as_pushed(self) -> bool:
        """Tells whether the annotation is still as Tagger pushed it.

        What someone entered in a control of their own is an edit too.
        """
        return self.same_ticks and all(map(is_subjects, self.result))


@dataclass(frozen=True)
class Task:
    id: int
    doc_id: str
    data: Json
    meta: Json
    annotations: list[Annotation]  # without cancelled ones, the oldest first
    predictions: list[Json]  # only Tagger's, and only if they were asked for
    drafted: bool  # someone has work on it that is not submitted
    touched: bool  # someone has worked on it

    @property
    def record(self) -> Json:
        """Gives what the last push noted, or nothing for a task that Tagger did not make."""
        return dict(self.meta.get(OURS, {}))


def read_task(raw: Json) -> Task:
    data, meta = raw["data"], raw["meta"] if isinstance(raw["meta"], dict) else {}
    record = meta.get(OURS, {})
    listed = sorted(raw["annotations"], key=lambda each: each["id"])
    annotations = [_annotation(each) for each in listed if not each["was_cancelled"]]
    predictions = [
        each
        for each in sorted(raw.get("predictions", ()), key=lambda each: each["id"])
        if str(each["model_version"]).startswith(VERSION_PREFIX)
    ]
    drafted = bool(raw["draft_exists"])
    touched = (
        drafted
        or len(listed) > sum(each.as_pushed for each in annotations)
        or record.get("sent") != {k: checksum(v) for k, v in data.items() if k != "doc_id"}
    )
    doc_id = str(record.get("id") or data.get("doc_id", ""))
    return Task(raw["id"], doc_id, data, meta, annotations, predictions, drafted, touched)


def _annotation(raw: Json) -> Annotation:
    result = raw["result"] if isinstance(raw["result"], list) else [raw["result"]]
    review_pk, sealed = divmod(raw["import_id"] or 0, SEAL)
    return Annotation(
        id=raw["id"],
        key=f"{raw['id']} {datetime.fromisoformat(raw['created_at']).timestamp()}",
        result=result,
        made_by=raw["completed_by"],
        updated_by=raw["updated_by"],
        updated=datetime.fromisoformat(raw["updated_at"]),
        review_pk=review_pk or None,
        same_ticks=bool(review_pk) and seal(result) == sealed,
    )


@dataclass(frozen=True)
class PathChecker:
    """Checks an annotation's paths against the taxonomy, as Label Studio checks none itself."""

    taxonomy: Taxonomy
    moved: Collection[str]  # concepts that once had other parents
    controls: Collection[str]  # of the labelling config

    def labels(self, result: list[Any]) -> list[str]:
        """Returns the most specific concepts that a result ticks, in today's tree.

        One bad path spoils the annotation.
        """
        ticked = [self._end_of(path) for path in self._paths(result)]
        return self.taxonomy.most_specific(self.taxonomy.after_merges(ticked))

    def _paths(self, result: list[Any]) -> Iterator[Any]:
        for item in result:
            if is_subjects(item):
                value = item.get("value")
                paths = value.get("taxonomy") if isinstance(value, dict) else None
                if item.get("type") != "taxonomy" or not isinstance(paths, list):
                    raise InputError(f"Its answer to {CONTROL!r} is not a taxonomy's.")
                yield from paths
            elif not isinstance(item, dict):
                raise InputError("Its result is not a list of answers.")
            elif item.get("type") != "relation" and str(item.get("from_name")) not in self.controls:
                name = str(item.get("from_name"))
                raise InputError(f"It answers {name!r:.80}, which the labelling config lacks.")

    def _end_of(self, path: Any) -> str:
        if not (isinstance(path, list) and path and all(isinstance(id_, str) for id_ in path)):
            raise InputError(f"{path!r:.80} is not a path: a list of concept ids from a root down.")
        if unknown := [id_ for id_ in path if id_ not in self.taxonomy]:
            raise InputError(f"The taxonomy has no concept with the id {unknown[0]!r:.80}.")
        retired = self.taxonomy.retired
        for parent, id_ in zip([None, *path], path, strict=False):
            excused = id_ in self.moved or id_ in retired or parent in retired
            if not (excused or parent in (self.taxonomy.concepts[id_].parents or [None])):
                place = f"lie under {parent!r}" if parent else "start a path"
                raise InputError(f"The concept {id_!r} does not {place}.")
        return str(path[-1])
