"""Writes a document as a task, with its prediction and annotation."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any

from tagger.domain.documents import PAGE_BREAK, Text
from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.formats.label_studio.tree import Json

CONTROL, SHOWN = "subjects", "text"
VERSION_PREFIX = "tagger-"
OURS = "tagger"  # the key in a task's `meta`
ALTERNATIVES, WORTH_SHOWING = 5, 0.1
SEAL = 10**7


def checksum(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def shown_text(body: str) -> str:
    return body.replace(PAGE_BREAK, "\n\n")


def task(
    id_: str, pk: int, text: Text, suggestions: str, author: str, review_pk: int | None
) -> Json:
    """Makes a document's task.

    `meta` records what was sent, so that a later push can tell whether anyone edited it.
    """
    fields = {
        "title": text.title,
        "text": shown_text(text.body),
        "suggestions": suggestions,
        "reviewed_by": author,
    }
    sent = {name: checksum(value) for name, value in fields.items()}
    return {
        "data": {"doc_id": id_} | fields,
        "meta": {OURS: {"id": id_, "pk": pk, "sent": sent, "review": review_pk}},
    }


def annotation(taxonomy: Taxonomy, labels: Iterable[str], review_pk: int) -> Json:
    """Makes a review's annotation.

    Label Studio keeps its id as `import_id`, which names the review and shows any later edit.
    """
    result = _result(taxonomy, labels)
    return {"id": review_pk * SEAL + seal(result), "ground_truth": False, "result": result}


def prediction(
    taxonomy: Taxonomy,
    suggestions: Sequence[Suggestion],
    model_version: int,
    automatic: Sequence[str] | None = None,
) -> Json:
    """Makes a prediction of the automatic tags, or else of the ticked suggestions.

    The suggestions are in today's taxonomy.
    """
    ticked = {each.id: each.confidence for each in suggestions if each.selected}
    proposed = taxonomy.most_specific(ticked) if automatic is None else automatic
    suffix = "" if automatic is None else "-automatic"
    return {
        "model_version": f"{VERSION_PREFIX}{model_version}{suffix}",
        "score": min((ticked.get(id_, 0) for id_ in proposed), default=0),
        "result": _result(taxonomy, proposed),
    }


def confidences(taxonomy: Taxonomy, suggestions: Sequence[Suggestion]) -> str:
    """Lists the suggestions with their confidences as text, as a prediction has only one score."""
    found = sorted(suggestions, key=lambda each: -each.confidence)
    implied = taxonomy.ancestors(each.id for each in found if each.selected)
    ticked = [each for each in found if each.selected and each.id not in implied]
    others = [each for each in found if not each.selected and each.confidence >= WORTH_SHOWING]
    return " ".join(
        f"{heading}: {'; '.join(f'{taxonomy.label(s.id)} {s.confidence:.0%}' for s in group)}."
        for heading, group in (("Suggested", ticked), ("Also possible", others[:ALTERNATIVES]))
        if group
    )


def _result(taxonomy: Taxonomy, ids: Iterable[str]) -> list[Json]:
    # A retired concept has no place in the tree, but it is still part of the review.
    paths = [taxonomy.path(id_) if id_ in taxonomy.concepts else [id_] for id_ in ids]
    # All paths go in one item, because the editor shows only the last item.
    item = {
        "from_name": CONTROL,
        "to_name": SHOWN,
        "type": "taxonomy",
        "value": {"taxonomy": paths},
    }
    return [item] if paths else []


def is_subjects(item: Any) -> bool:
    """Tells whether an item of a result is the answer to Tagger's tree."""
    return isinstance(item, dict) and item.get("from_name") == CONTROL


def digest(result: Sequence[Any]) -> str:
    """Gives a checksum of the ticked paths alone, in any order."""
    try:
        paths = (path for item in filter(is_subjects, result) for path in item["value"]["taxonomy"])
        return checksum(sorted(paths))
    except KeyError, TypeError:  # Label Studio stores any JSON
        return checksum(result)


def seal(result: Sequence[Any]) -> int:
    """Reduces the ticked paths to a short number, by which an annotation's id shows an edit."""
    return int(digest(result), 16) % SEAL
