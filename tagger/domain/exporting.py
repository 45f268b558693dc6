"""What an export is asked for, and what it has to tell."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from tagger.domain.catalogues.class_numbers import ClassScheme
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.errors import InputError

NAMED_EXAMPLES = 5
_CODE = re.compile(r"(?!.*://)(?=\S*\d)\S{1,30}")
_RANGE = re.compile(r"[A-Z]{1,3}\(?\d[\d.]*\)?-\S+")  # as the Library of Congress outline has
_ALLOWED = {
    "marc_field": ("650|084", "The MARC field is 650 or 084."),
    "source_code": (r"[a-z][a-z0-9/.-]{0,30}", "A source code is like stw, bkl or ddc/23."),
    "organisation": (r"[A-Za-z0-9/:-]{1,16}", "A MARC organization code is like DLC or DE-101."),
    "dspace_field": (
        r"[A-Za-z]\w*\.\w+(\.\w+)?(\[[\w-]*\])?",
        "A DSpace field is like dc.subject or dc.subject.other[en].",
    ),
}


@dataclass(frozen=True)
class ExportPreferences:
    """The fields, codes and language that exports use.

    They are remembered for each taxonomy. An empty one is decided from the data.
    """

    marc_field: str = ""
    source_code: str = ""
    organisation: str = ""
    label_language: str = ""
    dspace_field: str = ""

    def check(self, taxonomy: Taxonomy) -> None:
        for name, (pattern, advice) in _ALLOWED.items():
            if (value := getattr(self, name)) and not re.fullmatch(pattern, value):
                raise InputError(advice)
        if self.label_language and self.label_language not in (known := languages(taxonomy)):
            raise InputError(
                f"The taxonomy has no labels in {self.label_language}. "
                f"Its languages: {', '.join(known) or 'none that it names'}."
            )


@dataclass(frozen=True)
class ExportChoice:
    """Which of the tagged documents to export. Each part that is given narrows the choice."""

    ids: tuple[str, ...] = ()
    batch: str = ""  # its name or number
    branch: str = ""  # a concept's id or name
    search: str = ""
    since: datetime | None = None  # in UTC, unless it names a zone


@dataclass
class ExportNotes:
    """What an export left out or changed. Its size does not grow with the number of documents."""

    written: int = 0
    _counts: Counter[str] = field(default_factory=Counter)
    _examples: dict[str, list[str]] = field(default_factory=dict)

    def add(self, message: str, id_: str = "") -> None:
        """Counts a document under the message. Without an id, it is about the whole file."""
        examples = self._examples.setdefault(message, [])
        if id_ and id_ not in examples[-1:]:
            self._counts[message] += 1
            examples[NAMED_EXAMPLES:] = [id_]

    def lines(self) -> list[str]:
        found = []
        for message, examples in self._examples.items():
            named = ", ".join(examples[:NAMED_EXAMPLES])
            if (more := self._counts[message] - NAMED_EXAMPLES) > 0:
                named += f" and {more:,} more"
            found.append(f"{message} Documents: {named}." if named else message)
        return found


def languages(taxonomy: Taxonomy) -> list[str]:
    """Lists the codes of the languages that the taxonomy has labels in."""
    return sorted({code for each in taxonomy.concepts.values() for code in each.labels} - {""})


def is_classification(taxonomy: Taxonomy) -> bool:
    """Tells whether the concepts go by codes that show their place, which serial numbers do not."""
    concepts = taxonomy.concepts.values()
    nested = any(each.parents for each in concepts)
    codes = [each.notation or (each.id if nested else "") for each in concepts]
    if 2 * sum(bool(_CODE.fullmatch(code)) for code in codes) <= len(codes):
        return False
    ranges = sum(bool(_RANGE.fullmatch(code)) for code in codes)
    return 4 * ranges > len(codes) or ClassScheme(taxonomy).is_expressive
