"""Finds the concepts that a catalogue's subjects mean."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from tagger.domain.catalogues.class_numbers import ClassScheme
from tagger.domain.catalogues.subjects import Subject, SubjectKind, is_address, minted_parts
from tagger.domain.documents import Record
from tagger.domain.taxonomy.concepts import Concept, Taxonomy

MOST_SEPARATORS_IN_A_NAME = 5
MOST_SUBDIVISIONS = 20
_STEPS = ("::", "->", ">", "»", "\u203a", "→", "--", "\u2014", "\u2013", "\\", " / ", "/")
_NUMBER = re.compile(r"\d{1,20}([.,]\d{1,20})?")
_CODE_LIKE = re.compile(r"\S*(\d|://)\S*|<\S+>")
_WITH_CODE = re.compile(r"(\S*\d\S*)[\s:-]+(.+)|(.+?)\s*[(\[](\S+)[)\]]")

Index = dict[str, set[str]]


class MissCause(StrEnum):
    UNKNOWN = "not in the taxonomy"
    AMBIGUOUS = "fits several concepts"
    RETIRED = "retired"


class Miss(NamedTuple):
    """A subject that matched no concept, and why."""

    subject: str
    cause: MissCause


@dataclass(frozen=True)
class MatchCounts:
    """How many subjects were given and matched, and which were missed."""

    given: Counter[str] = field(default_factory=Counter)  # subjects, by their column
    matched: Counter[str] = field(default_factory=Counter)
    misses: Counter[Miss] = field(default_factory=Counter)


def _key(text: str) -> str:
    """Normalises a name for comparison.

    It drops case, spacing, the kind of apostrophe, and the full stop that ends a heading.
    """
    plain = unicodedata.normalize("NFKC", text).casefold().replace("\u2019", "'")
    return re.sub(" ?(--|[\u2013\u2014]) ?", "--", " ".join(plain.split())).rstrip(" .,")


def _address(text: str) -> str:
    """Normalises a URI for comparison, so that http and https are alike."""
    return re.sub(r"^(\(uri\) ?)?<?https?://", "//", text.casefold()).rstrip(">/")


def _local_part(text: str) -> str:
    """Gives an id's last part, which (DE-588)4043650-6 and the same authority's URI share."""
    return re.split(r"[/#)]", text.rstrip("/"))[-1].replace(" ", "").casefold()


def _number(text: str) -> str:
    """Normalises a number, so that 0101 equals 101. Any other text gives ""."""
    return str(Decimal(text.replace(",", ".")).normalize()) if _NUMBER.fullmatch(text) else ""


class Matcher:
    """Matches subjects to one taxonomy's concepts, by id, notation, name or path."""

    def __init__(self, taxonomy: Taxonomy, name: str = "") -> None:
        self._taxonomy, self._name, self._scheme = taxonomy, name, ClassScheme(taxonomy)
        self._indexes: dict[str, Index] = {}
        self._answers: dict[Subject, list[str | Miss]] = {}

    def labelled(self, record: Record, tally: MatchCounts) -> Record:
        """Turns a record's subjects into labels, and counts the matches and misses in `tally`.

        If none of its subjects match, it has no labels, and so is no review.
        """
        if not (record.labels or record.subjects):
            return record
        # Tagger's own exports give ids, and keep those of retired concepts.
        labels = [label for label in record.labels or () if label in self._taxonomy]
        others = (Subject(label) for label in record.labels or () if label not in self._taxonomy)
        for subject in [*others, *record.subjects]:
            if subject not in self._answers:
                self._answers[subject] = list(self._split(subject))
            for answer in self._answers[subject]:
                tally.given[subject.column] += 1
                if isinstance(answer, Miss):
                    tally.misses[answer] += 1
                else:
                    tally.matched[subject.column] += 1
                    labels.append(answer)
        return replace(record, labels=tuple(dict.fromkeys(labels)) or None, subjects=())

    def concept(self, subject: Subject) -> str | None:
        """Finds the id of the one concept that a subject means, or None."""
        answer = self._answer(subject)
        return None if isinstance(answer, Miss) else answer

    def _split(self, subject: Subject) -> Iterator[str | Miss]:
        """Matches a subject whole, or else as a list.

        A cell can list several subjects, and a name can hold the cell's separator.
        """
        whole = self._answer(subject)
        if not (subject.separator and _is_unknown(whole)):
            yield whole
        elif subject.separator != ",":
            yield from self._parts(subject, subject.separator)
        elif len(tokens := re.split(r"[,\s]+", subject.text)) > 1 and all(map(self._is_id, tokens)):
            yield from (self._answer(Subject(each, kind=subject.kind)) for each in tokens)
        else:
            # "Optics, Nonlinear" is more likely one unknown heading than a known and an unknown.
            parts = list(self._parts(subject, ","))
            yield from [whole] if any(map(_is_unknown, parts)) else parts

    def _parts(self, subject: Subject, separator: str) -> Iterator[str | Miss]:
        """Matches each part of a list, joining adjacent parts where they make a known name."""
        parts, start = subject.text.split(separator), 0
        while start < len(parts):
            for end in range(min(len(parts), start + MOST_SEPARATORS_IN_A_NAME + 1), start, -1):
                text = separator.join(parts[start:end]).strip()
                if not _is_unknown(answer := self._answer(Subject(text, kind=subject.kind))):
                    break
            start = end
            if text:
                yield answer

    def _is_id(self, token: str) -> bool:
        concept = self._taxonomy.everything.get(token)
        return bool(_CODE_LIKE.fullmatch(token) or (concept and concept.label != token))

    def _answer(self, subject: Subject) -> str | Miss:
        retired, cause = self._taxonomy.retired, MissCause.UNKNOWN
        for found in self._candidates(subject):
            live = set(self._taxonomy.after_merges(found)) - retired.keys()
            if len(live) == 1:
                return live.pop()
            if live:
                return Miss(subject.text, MissCause.AMBIGUOUS)
            if len(found) == 1 and subject.kind is SubjectKind.OWN:
                return self._taxonomy.after_merges(found)[0]
            if found:
                cause = MissCause.RETIRED
        return Miss(subject.text, cause)

    def _candidates(self, subject: Subject) -> Iterator[set[str]]:
        """Yields the concepts that fit each reading of a subject, the surest reading first."""
        text, kind = subject.text, subject.kind
        if kind is SubjectKind.OWN and not subject.ids and text in self._taxonomy:
            yield {text}
        if minted := minted_parts(text):
            yield {minted[1]} & self._taxonomy.everything.keys()
        for id_ in subject.ids:
            if minted := minted_parts(id_):
                yield self._by_minted(*minted, text)
            elif is_address(id_):
                yield self._by_id(id_)
            # Another authority's number can equal one of ours by chance, so the name must agree.
            numbered = self._find(_local_part, id_, "local", lambda concept: [concept.id])
            yield numbered & self._named(text)
        if kind is SubjectKind.OWN:
            # With a URI that is not ours, it is from another taxonomy, whatever its name.
            yield from () if subject.ids else self._by_anything(text, from_cell=True)
        elif kind is SubjectKind.HEADING:
            steps = text.split("--")[:MOST_SUBDIVISIONS]
            # "Optics--History" is about Optics, if the taxonomy goes no further.
            for length in range(len(steps), 0, -1):
                yield from self._by_name("--".join(steps[:length]))
                yield self._by_path(steps[:length])
        elif kind in (SubjectKind.ANY, SubjectKind.CELL):
            yield from self._by_anything(text, from_cell=kind is SubjectKind.CELL)
        else:
            yield from map(self._by_class, self._scheme.classes(text, kind))

    def _by_anything(self, text: str, from_cell: bool) -> Iterator[set[str]]:
        yield from self._by_code(text)
        yield from self._by_name(text)
        # One separator at a time, since a name can hold another: "Media > TV/Radio".
        yield from (self._by_path(text.split(step)) for step in _STEPS if step in text)
        if text.count("::") == 1:  # DSpace starts a path with the vocabulary's name
            vocabulary, name = text.split("::")
            roots = {i for i in self._named(name) if self._taxonomy.depth.get(i) == 1}
            yield set() if self._named(vocabulary) else roots
        if both := _WITH_CODE.fullmatch(text[:500]):  # as "535 Optics" or "Optics (535)"
            coded = set().union(*self._by_code(both[1] or both[4]))
            yield coded & self._named(both[2] or both[3])
        if from_cell:  # a spreadsheet turns 0101 into 101, and 17.10 into 17.1
            yield self._find(_number, text, "number", lambda c: [c.id, c.notation])

    def _by_minted(self, taxonomy_name: str, id_: str, text: str) -> set[str]:
        """Finds the concept of a URI that Tagger made.

        Two taxonomies can share ids, so under another name the wording must agree too.
        """
        if (concept := self._taxonomy.everything.get(id_)) is None:
            return set()
        is_ours = taxonomy_name == self._name or text == (concept.notation or id_)
        return {id_} if is_ours or _key(text) in map(_key, concept.names) else set()

    def _by_id(self, text: str) -> set[str]:
        found = self._find(_address, text.strip("<>"), "id", lambda concept: [concept.id])
        found = {text} if text in self._taxonomy else found
        # Where ids are names, one of several namesakes holds the name, which still fits them all.
        names = (id_ for id_ in found if self._taxonomy.label(id_) == id_)
        return found.union(*(self._find(str, name, "shown", lambda c: [c.label]) for name in names))

    def _by_code(self, text: str) -> Iterator[set[str]]:
        yield self._by_id(text)
        yield self._find(_key, text, "notation", lambda concept: [concept.notation])

    def _by_class(self, text: str) -> set[str]:
        by_id, by_notation = self._by_code(text)
        # Where ids are serial numbers, one can equal a class number by chance.
        return by_notation or (by_id if self._scheme.is_expressive or not _number(text) else set())

    def _by_name(self, text: str) -> Iterator[set[str]]:
        yield self._find(_key, text, "label", lambda c: [c.label, *c.labels.values()])
        yield self._find(_key, text, "name", lambda concept: concept.names)

    def _named(self, text: str) -> set[str]:
        return set().union(*self._by_name(text))

    def _by_path(self, steps: list[str]) -> set[str]:
        """Finds the concepts that a path of names leads to.

        The first of three or more steps may be unknown, as the vocabulary's own name is.
        """
        if len(steps) < 2 or not (found := self._named(steps[-1])):
            return set()
        above = [self._named(step) for step in steps[:-1]]
        needed = above[1:] if len(above) > 1 and not above[0] else above
        below = {id_ for id_ in found if all(self._taxonomy.ancestors([id_]) & n for n in needed)}
        children = {id_ for id_ in below if above[-1] & {*self._taxonomy.concepts[id_].parents}}
        return children or below

    def _find(
        self,
        key: Callable[[str], str],
        text: str,
        index: str,
        texts: Callable[[Concept], Iterable[str]],
    ) -> set[str]:
        """Looks a text up by its key in the named index, which is built on first use."""
        if index not in self._indexes:
            built = self._indexes[index] = defaultdict[str, set[str]](set)
            for concept in self._taxonomy.everything.values():
                for each in filter(None, map(key, texts(concept))):
                    built[each].add(concept.id)
        return self._indexes[index].get(key(text), set())


def _is_unknown(answer: str | Miss) -> bool:
    return isinstance(answer, Miss) and answer.cause is MissCause.UNKNOWN
