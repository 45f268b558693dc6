"""Finds the classes that a class number falls under, where a taxonomy is an outline."""

import re
from collections import defaultdict
from functools import cached_property

from tagger.domain.catalogues.subjects import SubjectKind
from tagger.domain.taxonomy.concepts import Concept, Taxonomy

_DEWEY = re.compile(r"\d{3}(\.\d{1,30})?")
_NUMBER = r"(\d{1,4}(?:\.\d+)?)"
_LC_NUMBER = re.compile(rf"([A-Z]{{1,3}}) ?{_NUMBER}(?![\d-])")
_LC_RANGE = re.compile(rf"([A-Z]{{1,3}}) ?\(?{_NUMBER}\)?(?:-(?:\1)?\(?{_NUMBER}\)?)?")


class ClassScheme:
    """A taxonomy read as a classification, such as Dewey's or the Library of Congress outline."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        self._concepts = taxonomy.concepts

    def classes(self, number: str, kind: SubjectKind) -> list[str]:
        """Lists the number itself, then the codes that it falls under, the narrowest first."""
        if kind is SubjectKind.DEWEY and self._is_dewey and _DEWEY.fullmatch(number):
            # Each digit divides the class before it: 823.7, 823, 820, 800.
            return [number[:end].rstrip(".").ljust(3, "0") for end in range(len(number), 0, -1)]
        if kind is SubjectKind.LC and (found := _LC_NUMBER.match(number)):
            ranges, value = self._ranges.get(found[1], []), float(found[2])
            return [number, *(code for _, low, high, code in ranges if low <= value <= high)]
        return [number]

    @cached_property
    def is_expressive(self) -> bool:
        """Whether most codes extend their parent's, which serial numbers do not."""
        links = [
            _code(concept).startswith(_code(self._concepts[parent]).rstrip("0."))
            for concept in self._concepts.values()
            for parent in concept.parents
        ]
        if not links:  # a flat list
            return not {str(n) for n in range(1, 11)} <= set(map(_code, self._concepts.values()))
        return 2 * sum(links) >= len(links)

    @cached_property
    def _is_dewey(self) -> bool:
        codes = [bool(_DEWEY.fullmatch(_code(each))) for each in self._concepts.values()]
        return self.is_expressive and 2 * sum(codes) > len(codes)

    @cached_property
    def _ranges(self) -> dict[str, list[tuple[float, float, float, str]]]:
        """The Library of Congress outline's ranges, such as QA75-76.95, by their letters."""
        ranges, spans = defaultdict(list), 0
        for code in map(_code, self._concepts.values()):
            if found := _LC_RANGE.fullmatch(code):
                low, last = float(found[2]), found[3] or found[2]
                # A class that ends at 76 takes in 76.5.
                high = float(last + ("" if "." in last else ".") + "999")
                ranges[found[1]].append((high - low, low, high, code))
                spans += bool(found[3])
        return {letters: sorted(own) for letters, own in ranges.items()} if spans else {}


def _code(concept: Concept) -> str:
    return concept.notation or concept.id
