"""Label Studio's labelling config and tasks."""

import hashlib
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree import ElementTree

from tagger.domain.documents import PAGE_BREAK, Record
from tagger.domain.suggestions import Suggestion
from tagger.domain.taxonomy import Taxonomy

CONTROL, SHOWN = "subjects", "text"
# Repeating each branch under all its parents can grow exponentially.
MAX_REPEATED_CHOICES = 50_000
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Json = dict[str, Any]


def labelling_config(taxonomy: Taxonomy) -> str:
    """Choices show labels and save concept ids, so renaming a concept breaks no annotation."""
    paths: dict[str, int] = {}
    for concept in taxonomy.concepts.values():
        paths[concept.id] = sum(paths[parent] for parent in concept.parents) or 1
    shown_parents = None if sum(paths.values()) <= MAX_REPEATED_CHOICES else 1
    children: dict[str | None, list[str]] = defaultdict(list)
    for concept in taxonomy.concepts.values():
        for parent in concept.parents[:shown_parents] or [None]:
            children[parent].append(concept.id)

    def add_choices(element: ElementTree.Element, parent: str | None) -> None:
        uses = Counter(map(taxonomy.label, children[parent]))
        for id_ in children[parent]:
            label = taxonomy.label(id_)
            # The editor merges siblings of one name.
            value = _NOT_XML.sub("", label if uses[label] == 1 else f"{label} ({id_})")
            add_choices(ElementTree.SubElement(element, "Choice", value=value, alias=id_), id_)

    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Header", value="$title")
    tree = ElementTree.SubElement(view, "Taxonomy", name=CONTROL, toName=SHOWN, showFullPath="true")
    add_choices(tree, None)
    ElementTree.SubElement(view, "Text", name=SHOWN, value="$text")
    ElementTree.indent(view, " ")
    return ElementTree.tostring(view, encoding="unicode") + "\n"


def task(
    taxonomy: Taxonomy,
    record: Record,
    suggestions: Sequence[Suggestion],
    model_version: int | None,
    automatic: Sequence[str] | None = None,
) -> Json:
    """Only a review is an annotation. The prediction is the automatic tags, or else the ticks."""
    data = {
        "doc_id": record.id,
        "title": record.text.title,
        "text": record.text.body.replace(PAGE_BREAK, "\n\n"),
    }
    made: Json = {"data": data}
    if record.labels is not None:
        result = _result(taxonomy, record.labels)
        data["labels_digest"] = digest(result)  # tells a later push whether anyone edited them
        made["annotations"] = [{"ground_truth": False, "result": result}]
    if model_version is not None:
        confidence = {
            taxonomy.after_merges([each.id])[0]: each.confidence
            for each in sorted(suggestions, key=lambda each: each.confidence)
            if each.selected
        }
        proposed = taxonomy.most_specific(confidence) if automatic is None else automatic
        prediction = {
            "model_version": f"tagger-{model_version}{'' if automatic is None else '-automatic'}",
            "score": min((confidence.get(id_, 0) for id_ in proposed), default=0),
            "result": _result(taxonomy, proposed),
        }
        made["predictions"] = [prediction]
    return made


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


def digest(result: Iterable[Json]) -> str:
    paths = sorted(path for item in result for path in item.get("value", {}).get("taxonomy", []))
    return hashlib.sha256(json.dumps(paths).encode()).hexdigest()[:16]
