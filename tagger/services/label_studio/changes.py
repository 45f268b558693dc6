"""Works out how a task in Label Studio must change, without undoing what anyone did there."""

from dataclasses import dataclass, field

from tagger.formats.label_studio.reading import Annotation, Task
from tagger.formats.label_studio.tasks import OURS, checksum, digest
from tagger.formats.label_studio.tree import Json
from tagger.services.exports.label_studio_tasks import OutgoingTask
from tagger.storage.review import reviews
from tagger.storage.review.reviews import Review
from tagger.storage.sql.database import Connection


@dataclass
class Changes:
    """What a push must change in one task. It is false if there is nothing to change."""

    data: Json = field(default_factory=dict)  # the fields that change
    meta: Json | None = None
    annotation: Json | None = None
    replaces: int | None = None  # the annotation to overwrite, which is ours and unedited
    prediction: Json | None = None
    stale_predictions: list[int] = field(default_factory=list)
    edited_there: bool = False  # something stays as it is for that reason

    def __bool__(self) -> bool:
        return bool(self.meta or self.annotation or self.prediction or self.stale_predictions)


def changes(connection: Connection, here: OutgoingTask, there: Task) -> Changes:
    """Works out the changes that bring the task `there` up to date with the one `here`."""
    pulled = reviews.pulled(connection, here.tagging)
    made, record = Changes(), there.record
    new_record: Json = {"id": there.doc_id, "sent": {}, "review": None} | record
    _change_predictions(made, here, there)
    if here.review and _change_annotation(made, here, here.review, there, pulled):
        new_record["review"] = here.review.pk
    names = ["title", "text"]
    # Confidences drift with every review. A request for each task is not worth that alone.
    if made.prediction or here.tagging.is_blind:
        names.append("suggestions")
    if made.annotation or record.get("review") not in (None, new_record["review"]):
        names.append("reviewed_by")
    for name in names:
        wanted, found = here.task["data"][name], there.data.get(name, "")
        sent = new_record["sent"].get(name)
        if wanted == found or checksum(wanted) == sent:
            continue
        if checksum(found) == sent:
            made.data[name] = wanted
            new_record["sent"] = new_record["sent"] | {name: checksum(wanted)}
        else:
            made.edited_there = True
    if made.data or made.annotation or (record and new_record != record):
        made.meta = there.meta | {OURS: new_record}
    return made


def has_news(annotation: Annotation, pulled: dict[str | None, Review]) -> bool:
    """Says whether an annotation's ticks are other than Tagger last pushed or pulled."""
    if earlier := pulled.get(annotation.key):
        return earlier.annotation_digest != digest(annotation.result)
    return not annotation.same_ticks


def _change_predictions(made: Changes, here: OutgoingTask, there: Task) -> None:
    """Plans which predictions go and come, so that a task keeps one for each model version."""
    (wanted,) = here.task.get("predictions", [None])
    kept = set()
    for each in there.predictions:
        version = each["model_version"]
        outdated = (
            wanted
            and version == wanted["model_version"]
            and digest(each["result"] or []) != digest(wanted["result"])
        )
        if outdated or version in kept or here.tagging.is_blind:
            made.stale_predictions.append(each["id"])
        else:
            kept.add(version)
    if wanted and wanted["model_version"] not in kept:
        made.prediction = wanted


def _change_annotation(
    made: Changes, here: OutgoingTask, review: Review, there: Task, pulled: dict[str | None, Review]
) -> bool:
    """Plans any change to our annotation, and says whether the review will then stand there."""
    (wanted,) = here.task["annotations"]
    said = digest(wanted["result"])
    pushed = [each for each in there.annotations if each.pushed]
    # Once it has been edited, it is its annotator's for good.
    if ours := next((each for each in pushed if each.as_pushed and each.key not in pulled), None):
        if digest(ours.result) != said or ours.review_pk != review.pk:
            if there.drafted:  # the server deletes an annotation's drafts when it changes
                made.edited_there = True
                return False
            made.annotation, made.replaces = wanted, ours.id
        return True
    if review.annotation or any(digest(each.result) == said for each in there.annotations):
        return False
    was_sent = there.record.get("review") == review.pk
    unpulled = any(has_news(each, pulled) for each in pushed)
    if was_sent or unpulled or (pushed and here.tagging.dispute_pk):
        made.edited_there = True
        return False
    made.annotation = wanted
    return True
