"""Turns a taxonomy into the choices of Label Studio's editor."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from tagger.domain.documents import NOT_IN_XML
from tagger.domain.taxonomy.concepts import Taxonomy

# Repeating each branch under all its parents can grow exponentially.
MAX_CHOICES = 50_000

Json = dict[str, Any]


def choices(taxonomy: Taxonomy, below: str | None = None, most: int | None = None) -> list[Json]:
    """Builds the nested choices of the whole taxonomy, or of the branch `below` a concept.

    They show labels and save concept ids, so renaming a concept breaks no annotation. With `most`,
    the levels that would pass that number are left for the editor to ask for.
    """
    paths: dict[str, int] = {}
    for concept in taxonomy.concepts.values():
        paths[concept.id] = sum(paths[parent] for parent in concept.parents) or 1
    repeated = sum(paths.values()) <= MAX_CHOICES

    def children(parent: str) -> list[str]:
        ids = taxonomy.children.get(parent, [])
        return [id_ for id_ in ids if repeated or taxonomy.concepts[id_].parents[0] == parent]

    roots = [id_ for id_, concept in taxonomy.concepts.items() if not concept.parents]
    level = top = _siblings(taxonomy, roots if below is None else children(below))
    count = len(top)
    while branches := [(each, ids) for each in level if (ids := children(each["alias"]))]:
        count += sum(len(ids) for _, ids in branches)
        level = []
        for each, ids in branches:
            each["isLeaf"] = False
            if most is None or count <= most:
                each["children"] = _siblings(taxonomy, ids)
                level += each["children"]
    return top


def _siblings(taxonomy: Taxonomy, ids: Sequence[str]) -> list[Json]:
    labels = [NOT_IN_XML.sub("", taxonomy.label(id_)) for id_ in ids]
    uses = Counter(labels)
    # The editor merges siblings of one name.
    return [
        {"value": label if uses[label] == 1 else f"{label} ({id_})", "alias": id_}
        for id_, label in zip(ids, labels, strict=True)
    ]
