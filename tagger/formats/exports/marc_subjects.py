"""Brings a MARC record's subjects up to date, and touches only the fields that Tagger wrote."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from dataclasses import field as member
from itertools import count, filterfalse

import pymarc

from tagger.domain.catalogues.subjects import Subject, SubjectKind, is_address, minted_parts
from tagger.domain.reviews import Decision, Source
from tagger.formats.catalogues.marc_fields import UNIMARC, dialect_of, subjects_of
from tagger.formats.catalogues.marc_provenance import (
    AUTOMATIC,
    SIGNATURE,
    Provenance,
    is_ours,
    link_numbers,
    says_machine_assigned,
)
from tagger.formats.exports.contents import Assignment, ExportContents, ExportItem
from tagger.formats.exports.marc_schemes import MarcScheme
from tagger.formats.exports.marc_stubs import data_field

_MADE_BY_MACHINE = {Source.AUTOMATIC: "0", Source.ACCEPTED: "1", Source.ADDED: "2"}


@dataclass
class _Present:
    """The subjects that a record has already, by concept."""

    settled: set[str] = member(default_factory=set)  # in the catalogue's own fields
    namesakes: set[str] = member(default_factory=set)  # there too, but of another scheme
    # Another machine's subjects, each with its link number, unless other subjects share that.
    unconfirmed: dict[str, str] = member(default_factory=dict)
    edited: dict[str, list[tuple[str, str]]] = member(default_factory=dict)  # Tagger's own fields
    imported: dict[str, pymarc.Field] = member(default_factory=dict)  # their notes, if reviewed

    def covers(self, decision: Decision) -> bool:
        concept = decision.concept
        if decision.source is Source.IMPORTED and concept not in self.edited:
            return concept in self.settled or concept in self.namesakes
        unread = decision.source is Source.AUTOMATIC
        return concept in self.settled or (unread and concept in self.unconfirmed)


class SubjectFields:
    """Writes documents' tags into their MARC records, each with a note on who assigned it."""

    def __init__(self, contents: ExportContents) -> None:
        self._contents, self._scheme = contents, MarcScheme(contents)

    def update(self, record: pymarc.Record, item: ExportItem) -> None:
        present = self._cleared(record, item)
        if (assignment := item.assignment) is None:
            return
        used = {number for field in record.fields for number in link_numbers(field, kind="")}
        free = (number for number in map(str, count(1)) if number not in used)
        unimarc = dialect_of(record) is UNIMARC
        for decision in filterfalse(present.covers, assignment.decisions):
            concept = decision.concept
            theirs = present.unconfirmed.get(concept)
            link = "" if unimarc else f"{theirs or next(free)}\\p"
            if not theirs:
                _insert(record, self._scheme.field(concept, link, present.edited.get(concept, [])))
            earlier = present.imported.get(concept) if decision.source is Source.IMPORTED else None
            _insert(record, self._note(assignment, decision, link, earlier))

    def _cleared(self, record: pymarc.Record, item: ExportItem) -> _Present:
        """Removes what Tagger wrote earlier for this taxonomy, and returns what the record had."""
        present, dropped, dialect = _Present(), set[int](), dialect_of(record)
        linked = Counter(n for f in record.fields if f.tag != "883" for n in link_numbers(f))
        for field, concepts, notes, own in self._known(record, Provenance(record)):
            ours = list(filter(is_ours, notes))
            if item.assignment is None and not (own and all(map(says_machine_assigned, ours))):
                continue  # only a review here may overrule an earlier one
            dropped.update(map(id, ours))
            held = [each for each in concepts if self._scheme.holds(field, dialect, each)]
            if own:
                dropped.add(id(field))
                present.edited[concepts[0]] = self._added_to(field)
                if not says_machine_assigned(ours[0]):
                    present.imported[concepts[0]] = ours[0]
            elif any(says_machine_assigned(note) for note in notes if not is_ours(note)):
                # A note on a shared link would confirm the other subjects too.
                single = len(field.get_subfields("a")) < 2
                alone = (number for number in link_numbers(field) if single and linked[number] == 1)
                present.unconfirmed |= dict.fromkeys(held, min(alone, default=""))
            else:
                present.settled.update(held)
                present.namesakes.update(concepts)
                kept = self._contents.taxonomy.with_ancestors(item.tags)
                if not (item.is_automatic or kept >= {*concepts}):
                    self._contents.notes.add(
                        "Subjects that a review rejected stay in the catalogue's own fields.",
                        item.record.id,
                    )
        record.fields = [field for field in record.fields if id(field) not in dropped]
        return present

    def _known(
        self, record: pymarc.Record, provenance: Provenance
    ) -> Iterator[tuple[pymarc.Field, list[str], list[pymarc.Field], bool]]:
        """Yields the fields that name this taxonomy's concepts, and whether Tagger wrote each."""
        dialect = dialect_of(record)
        for field in record.get_fields(*dialect.subjects):
            if field.tag in dialect.on_request:
                continue
            notes = provenance.of(field)
            own = bool(notes) and all(map(is_ours, notes))
            subjects = filter(self._may_be_ours, subjects_of(field, dialect, own=own))
            if concepts := list(filter(None, map(self._contents.matcher.concept, subjects))):
                yield field, concepts, notes, own

    def _may_be_ours(self, subject: Subject) -> bool:
        """Tells whether a subject is free of URIs that Tagger made for another taxonomy.

        Two of a home's classifications can share a code.
        """
        minted = filter(None, map(minted_parts, subject.ids))
        return not any(name in self._contents.other_taxonomies for name, _ in minted)

    def _added_to(self, field: pymarc.Field) -> list[tuple[str, str]]:
        """Lists the subfields that a catalogue added to a field of Tagger's.

        They may be subdivisions, or a link to its authority file.
        """

        def is_added(code: str, value: str) -> bool:
            if code in "03":
                uri = value.removeprefix("(uri)")
                named = Subject(field.get("a") or "", (uri,), SubjectKind.OWN)
                return not (is_address(uri) and self._contents.matcher.concept(named))
            return not value.strip().endswith("p") if code == "8" else code not in "a2"

        return [(code, value) for code, value in field.subfields if is_added(code, value)]

    def _note(
        self, assignment: Assignment, decision: Decision, link: str, earlier: pymarc.Field | None
    ) -> pymarc.Field:
        if earlier:
            rest = [each for each in earlier.subfields if each.code != "8"]
            indicators = earlier.indicator1 + earlier.indicator2
            return data_field(earlier.tag, indicators, ("8", link), *rest)
        by_model = decision.source in (Source.AUTOMATIC, Source.ACCEPTED)
        sure = f"{decision.confidence:.2f}" if by_model and decision.confidence is not None else ""
        process, day = _process(assignment, decision.source), f"{assignment.time:%Y%m%d}"
        if not link:
            facts = ", ".join(filter(None, [process, sure and f"confidence {sure}", day]))
            return data_field(
                "830", "  ", ("a", f"{facts}: {self._contents.uri(decision.concept)}")
            )
        agency, made = (
            self._contents.preferences.organisation,
            _MADE_BY_MACHINE.get(decision.source),
        )
        subfields = [("8", link), ("a", process), ("c", sure), ("d", day), ("q", agency)]
        return data_field("883", f"{made or ' '} ", *subfields)


def _process(assignment: Assignment, source: Source) -> str:
    version, author = assignment.model_version, assignment.author
    model = "a model" if version is None else f"model {version}"
    return {
        Source.AUTOMATIC: f"{AUTOMATIC} by {model}, not reviewed",
        Source.ACCEPTED: f"{SIGNATURE}suggested by {model}, confirmed by {author}",
        Source.ADDED: f"{SIGNATURE}added by hand by {author}",
        Source.IMPORTED: f"{SIGNATURE}imported by {author}",
    }[source]


def _insert(record: pymarc.Record, field: pymarc.Field) -> None:
    """Inserts a field after the last of the nearest tag, as catalogues do not keep them sorted."""
    before = [(each.tag, at) for at, each in enumerate(record.fields, 1) if each.tag <= field.tag]
    record.fields.insert(max(before, default=("", 0))[1], field)
