"""Brings a MARC record's subjects up to date, and touches only the fields that Tagger wrote."""

from collections.abc import Iterator
from itertools import count

import pymarc

from tagger.domain.exporting import is_classification
from tagger.domain.reviews import Decision, Source
from tagger.domain.subjects import Subject, minted_parts
from tagger.formats.catalogues.marc_fields import UNIMARC, dialect_of, subjects_of
from tagger.formats.catalogues.marc_provenance import (
    AUTOMATIC,
    SIGNATURE,
    Provenance,
    is_ours,
    is_unread,
    link_numbers,
)
from tagger.formats.exports.job import Assignment, Item, Job
from tagger.formats.exports.marc_stubs import data_field

_THESAURI = {"lcsh": "0", "lcshac": "1", "mesh": "2", "nal": "3", "cash": "5", "rvm": "6"}
_BY_ADDRESS = {
    "id.loc.gov/authorities/subjects/": "lcsh",
    "id.nlm.nih.gov/mesh/": "mesh",
    "id.worldcat.org/fast/": "fast",
    "d-nb.info/gnd/": "gnd",
    "zbw.eu/stw/": "stw",
    "www.yso.fi/onto/yso/": "yso",
    "eurovoc.europa.eu/": "eurovoc",
    "vocabularies.unesco.org/thesaurus/": "unescot",
    "aims.fao.org/aos/agrovoc/": "agrovoc",
}
# These have fields of their own, in MARC 21 and in UNIMARC, and may not stand in 084.
_SCHEMES = {"ddc": ("082", "04", "676"), "udc": ("080", "  ", "675"), "lcc": ("050", " 4", "680")}
_MADE_BY_MACHINE = {Source.AUTOMATIC: "0", Source.ACCEPTED: "1", Source.ADDED: "2"}
_OWN_SUBFIELDS = set("8a023")


class Subjects:
    def __init__(self, job: Job) -> None:
        self._job, wanted = job, job.preferences
        self._source = wanted.source_code
        classes = self._source.partition("/")[0] in _SCHEMES or is_classification(job.taxonomy)
        self._as_classes = wanted.marc_field == "084" if wanted.marc_field else classes

    def update(self, record: pymarc.Record, item: Item) -> None:
        assignment, unimarc = item.assignment, dialect_of(record) is UNIMARC
        decisions = {each.concept: each for each in assignment.decisions} if assignment else {}
        provenance, settled, dropped = Provenance(record), set[str](), set[int]()
        imported: dict[str, pymarc.Field] = {}  # Tagger's notes that say more than "imported"
        edited: dict[str, list[tuple[str, str]]] = {}
        unconfirmed: dict[str, str] = {}  # another machine's subjects, with their link numbers
        for field, concepts, notes, own in self._known(record, provenance):
            ours = list(filter(is_ours, notes))
            if assignment is None and not (own and all(map(is_unread, ours))):
                continue  # only a review here may overrule an earlier one
            dropped.update(map(id, ours))
            if own:
                dropped.add(id(field))
                # A catalogue may have added subdivisions, or a link to its authority file.
                edited[concepts[0]] = [s for s in field.subfields if s[0] not in _OWN_SUBFIELDS]
                if not is_unread(ours[0]):
                    imported[concepts[0]] = ours[0]
            elif any(is_unread(note) for note in notes if not is_ours(note)):
                unconfirmed |= dict.fromkeys(concepts, min(link_numbers(field)))
            else:
                settled.update(concepts)
                if not (
                    item.is_automatic or self._job.taxonomy.with_ancestors(decisions) >= {*concepts}
                ):
                    self._job.notes.add(
                        "Subjects that a review rejected stay in the catalogue's own fields.",
                        item.record.id,
                    )
        record.fields = [field for field in record.fields if id(field) not in dropped]
        used = {number for field in record.fields for number in link_numbers(field, kind="")}
        free = (number for number in map(str, count(1)) if number not in used)
        for concept, decision in decisions.items():
            assert assignment
            if concept in settled or (concept in unconfirmed and assignment.automatic):
                continue
            link = "" if unimarc else f"{unconfirmed.get(concept) or next(free)}\\p"
            if concept not in unconfirmed:
                _insert(record, self._subject(concept, link, edited.get(concept, [])))
            earlier = imported.get(concept) if decision.source is Source.IMPORTED else None
            _insert(record, self._note(assignment, decision, link, earlier))

    def _known(
        self, record: pymarc.Record, provenance: Provenance
    ) -> Iterator[tuple[pymarc.Field, list[str], list[pymarc.Field], bool]]:
        """The fields that name this taxonomy's concepts, and whether Tagger wrote each."""
        dialect = dialect_of(record)
        for field in record.get_fields(*dialect.subjects):
            if field.tag in dialect.on_request:
                continue
            notes = provenance.of(field)
            own = bool(notes) and all(map(is_ours, notes))
            subjects = filter(self._may_be_ours, subjects_of(field, dialect, own=own))
            if concepts := list(filter(None, map(self._job.matcher.concept, subjects))):
                yield field, concepts, notes, own

    def _may_be_ours(self, subject: Subject) -> bool:
        """Two of a home's classifications can share a code."""
        minted = filter(None, map(minted_parts, subject.ids))
        return not any(name in self._job.other_taxonomies for name, _ in minted)

    def _subject(self, id_: str, link: str, added: list[tuple[str, str]]) -> pymarc.Field:
        """Without a link, it is for UNIMARC."""
        uri = self._job.uri(id_)
        if self._as_classes:
            scheme, _, edition = self._source.partition("/")
            tag, indicators, unimarc_tag = _SCHEMES.get(scheme, ("084", "  ", "686"))
            source = (
                (self._source or "z") if tag == "084" else edition * bool(link and tag != "050")
            )
            text = self._job.code(id_)
        else:
            address = uri.partition("://")[2]
            known = (code for start, code in _BY_ADDRESS.items() if address.startswith(start))
            source, text = self._source or next(known, "local"), self._job.label(id_)
            tag, indicators, unimarc_tag = "650", " " + _THESAURI.get(source, "7"), "606"
            source = "" if link and source in _THESAURI else source
        if not link:
            return data_field(unimarc_tag, "  ", ("3", uri), ("a", text), *added, ("2", source))
        number = uri if uri.startswith("http") else f"(uri){uri}"
        subfields = [("8", link), ("a", text), *added, ("0", number), ("2", source)]
        return data_field(tag, indicators, *subfields)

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
            return data_field("830", "  ", ("a", f"{facts}: {self._job.uri(decision.concept)}"))
        agency, made = self._job.preferences.organisation, _MADE_BY_MACHINE.get(decision.source)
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
    """Catalogues do not keep their fields sorted, so it follows the last of the nearest tag."""
    before = [(each.tag, at) for at, each in enumerate(record.fields, 1) if each.tag <= field.tag]
    record.fields.insert(max(before, default=("", 0))[1], field)
