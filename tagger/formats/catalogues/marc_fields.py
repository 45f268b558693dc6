"""Reads a record's text, language and subjects from its MARC fields."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pymarc

from tagger.domain.catalogues.contents import Catalogue, Column, Role, Roles
from tagger.domain.catalogues.subjects import (
    CatalogueSource,
    SourceKind,
    Subject,
    SubjectKind,
    is_address,
)
from tagger.domain.documents import Record, Text, storable
from tagger.errors import InputError
from tagger.formats.catalogues.gathering import EXAMPLE_CHARACTERS, derived_id
from tagger.formats.catalogues.marc_provenance import Provenance, is_machine_made, is_ours

HEADING, CLASS = SubjectKind.HEADING, SubjectKind.CLASS
DEWEY, LC = SubjectKind.DEWEY, SubjectKind.LC
SUBDIVISIONS = "vxyz"
_NOT_FOR_SORTING = re.compile("[\x88\x89\x98\x9c]|<<|>>")  # these mark a leading article
_END_OF_TITLE = re.compile(r" ?[/:;=,]$|(?<=\w{3})\.$")


@dataclass(frozen=True)
class Dialect:
    """Where MARC 21 or UNIMARC keeps a record's title, text, language and subjects.

    A string such as "245abknp" is a tag, and the codes of the subfields that count.
    """

    title: str
    body: tuple[str, ...]  # the last is the statement of responsibility
    language: str
    subjects: dict[str, SubjectKind]
    on_request: tuple[str, ...]  # free keywords, genres and shelf marks seldom say what it is about


MARC_21 = Dialect(
    "245abknp",
    ("520ab", "505at", "245c"),
    "041a",
    dict.fromkeys(["600", "610", "611", "630", "647", "648", "650", "651", "653", "655"], HEADING)
    | dict.fromkeys(map(str, range(689, 700)), HEADING)
    | {"082": DEWEY, "083": DEWEY, "092": DEWEY, "050": LC, "055": LC, "090": LC}
    | dict.fromkeys(["060", "072", "080", "084"], CLASS),
    ("653", "655", "090"),
)
# Union catalogues deliver some records in UNIMARC among the others.
UNIMARC = Dialect(
    "200aehi",
    ("330a", "327a", "200fg"),
    "101a",
    dict.fromkeys(["600", "601", "606", "607"], HEADING)
    | {"676": DEWEY, "675": CLASS, "680": LC, "686": CLASS},
    (),
)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", storable(_NOT_FOR_SORTING.sub("", text))).split())


def _texts(fields: Iterable[pymarc.Field], selector: str) -> list[str]:
    tag, codes = selector[:3], selector[3:]
    texts = (
        _plain(" ".join([value for code, value in field.subfields if code in codes]))
        for field in fields
        if not (tag == "520" and field.indicator1 == "4")  # advice on content, not a summary
    )
    return list(filter(None, texts))


def _by_tag(record: pymarc.Record) -> dict[str, list[pymarc.Field]]:
    """Groups a record's fields by tag.

    A field in another script goes by the tag that it stands for, after "880-".
    """
    found = defaultdict(list)
    for field in record.fields:
        linked = f"-{(field.get('6') or '')[:3]}" if field.tag == "880" else ""
        found[field.tag + linked].append(field)
    return found


def _control(record: pymarc.Record, tag: str) -> str:
    return next((field.data or "" for field in record.get_fields(tag)), "")


def dialect_of(record: pymarc.Record) -> Dialect:
    return UNIMARC if "200" in record and "245" not in record else MARC_21


class MarcFields:
    """Reads one file's records, and keeps count of their fields."""

    def __init__(self, roles: Roles) -> None:
        self._chosen = roles.get(Role.SUBJECTS)
        self._columns: dict[str, tuple[Role | None, str]] = {}
        self._filled: Counter[str] = Counter()
        self._machine_made = 0

    def record(self, record: pymarc.Record) -> Record:
        if record.leader[6] in "uvwxyz":
            raise InputError("it is an authority or holdings record, and describes no document.")
        if record.leader[5] == "d":
            raise InputError("the catalogue marks it as deleted.")
        dialect, fields = dialect_of(record), _by_tag(record)
        titles, *parts = (_texts(fields[s[:3]], s) for s in (dialect.title, *dialect.body))
        title, body = _END_OF_TITLE.sub("", " ".join(titles)), []
        for selector, own in zip((dialect.title, *dialect.body), ([], *parts), strict=True):
            body += own
            if other_script := fields.get(f"880-{selector[:3]}"):
                body += _texts(other_script, selector)
        if not (title or body):
            raise InputError("it has no title (245), summary (520) or contents (505).")
        language = _control(record, "008")[35:38].strip("| ") if dialect is MARC_21 else ""
        if not language and (named := _texts(fields[dialect.language[:3]], dialect.language)):
            language = named[0][:3]
        self._count(dialect.title, titles, Role.TITLE)
        for selector, own in zip(dialect.body[:-1], parts, strict=False):
            self._count(selector, own, Role.TEXT)
        id_ = _plain(_control(record, "001")) or _derived_id(record, dialect)
        for field in record.fields:  # pymarc would drop a control field such as Aleph's FMT
            field.control_field = field.control_field or field.data is not None
        return Record(
            id_,
            Text(title, "\n\n".join(body)),
            language,
            subjects=tuple(dict.fromkeys(self._subjects(record, dialect))),
            source=CatalogueSource.of(SourceKind.MARC, record.as_dict()),
        )

    def _count(self, selector: str, texts: list[str], role: Role) -> None:
        if texts:
            self._columns.setdefault(selector[:3], (role, texts[0][:EXAMPLE_CHARACTERS]))
            self._filled[selector[:3]] += 1

    def _subjects(self, record: pymarc.Record, dialect: Dialect) -> Iterator[Subject]:
        provenance, columns = Provenance(record), set()
        for field in (each for each in record.fields if each.tag in dialect.subjects):
            if is_machine_made(notes := provenance.of(field)):
                self._machine_made += 1
                continue
            kind = dialect.subjects[field.tag]
            # One tag can hold several schemes. In a Dewey field, $2 is only the edition.
            scheme = "" if kind is DEWEY else _plain(field.get("2") or "").rstrip(".").lower()
            column = f"{field.tag} {scheme}".strip()
            if self._chosen is None:
                wanted = field.tag not in dialect.on_request
            else:
                wanted = column in self._chosen or field.tag in self._chosen
            own = bool(notes) and all(map(is_ours, notes))
            for subject in subjects_of(field, dialect, column, own=own):
                columns.add(column)
                self._columns.setdefault(column, (Role.SUBJECTS if wanted else None, subject.text))
                if wanted:
                    yield subject
        self._filled.update(columns)

    def described(self, found: Catalogue) -> Catalogue:
        """Adds the counted fields to the catalogue as its columns, and notes what was left out."""
        found.columns = [
            Column(name, *self._columns[name], filled)
            for name, filled in self._filled.most_common()
        ]
        if self._machine_made:
            found.notes.append(
                f"Subjects that a machine assigned (883) were left out: {self._machine_made:,}."
            )
        return found


def subjects_of(
    field: pymarc.Field, dialect: Dialect, column: str = "", *, own: bool
) -> Iterator[Subject]:
    """Yields the subjects that a field holds. `own` says that Tagger wrote the field."""
    kind, numbers = dialect.subjects[field.tag], "3" if dialect is UNIMARC else "01"
    ids = tuple(_plain(each).removeprefix("(uri)") for each in field.get_subfields(*numbers))
    if own:
        uris = tuple(filter(is_address, ids))
        yield Subject(_plain(field.get("a") or ""), uris, SubjectKind.OWN, column)
        return
    if kind is not HEADING or field.tag == "653":
        for text in filter(None, map(_plain, field.get_subfields("a"))):
            # Slashes and primes show where a Dewey number may be cut.
            code = re.sub(r"[/'\u2032 ]", "", text).rstrip(".") if kind is DEWEY else text
            if kind is not DEWEY or code[:1].isdigit():  # B and FIC are shelves, not classes
                yield Subject(code, ids, kind, column)
        return
    text = ""
    for code, value in field.subfields:
        if code in "abcdgnpqt" + SUBDIVISIONS:
            text += ("--" if code in SUBDIVISIONS else " ") + _plain(value)
    if text := text.lstrip("- ").rstrip(". ,") or next(iter(ids), ""):
        yield Subject(text, ids, kind, column)


def _derived_id(record: pymarc.Record, dialect: Dialect) -> str:
    """Makes an id for a record without one, which stays the same when its subjects change."""
    changing = {"005", "883", *dialect.subjects}
    kept = (field for field in record.fields if field.tag not in changing)
    fields = [_plain(str(field)) for field in kept if not (field.tag == "830" and is_ours(field))]
    return derived_id(json.dumps(fields))
