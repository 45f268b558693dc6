"""Reads records from CSV, TSV and workbooks, DSpace's exports among them."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from tagger.domain.catalogues.contents import Catalogue, CatalogueFormat, Column, Role, Roles
from tagger.domain.catalogues.subjects import CatalogueSource, SourceKind, Subject, SubjectKind
from tagger.domain.documents import Record, Text, storable
from tagger.domain.progress import Progress
from tagger.errors import InputError
from tagger.formats.catalogues.annif import with_header
from tagger.formats.catalogues.gathering import EXAMPLE_CHARACTERS, gather
from tagger.formats.catalogues.headings import known_roles, plain_heading, usual_columns
from tagger.formats.catalogues.own_tables import IDS, NAMES, REVIEWED, STATUS, is_own
from tagger.formats.tables.sheets import guarded, read_table, unguarded, unguarded_within
from tagger.formats.taxonomies import cells as exact

_ID_SHARE = 0.9  # an id's column has about as many different values as there are titles
_DSPACE_FIELD = re.compile(r"\w+\.\w+(\.\w+)?(\[\S*\])?")
_AUTHORITY = re.compile(r"(.*)::(.+)::-?\d{1,3}", re.DOTALL)  # value, authority and confidence
_SCHEMES = {"ddc": SubjectKind.DEWEY, "dewey": SubjectKind.DEWEY, "lcc": SubjectKind.LC}
_CLASS = re.compile(r"\d{3}(\.\d+)?|[A-Z]{1,3}\d[\w. ]*")
_LIST = re.compile(r"\[\s*(['\"].*['\"])?\s*\]", re.DOTALL)  # as Python and pandas write one


def read_rows(name: str, content: bytes, roles: Roles, progress: Progress) -> Catalogue:
    asked = {column.casefold() for columns in roles.values() for column in columns}

    def known(cells: list[str]) -> int:
        count = len(known_roles(cells)) + len(asked.intersection(map(str.casefold, cells)))
        # "Abstract" alone can be a cell of any row, or a title above the table.
        # In a corpus, which has no header, a text can list such words too.
        return count if count > 1 and not any("<http" in c or "<urn:" in c for c in cells) else 0

    table = read_table(content, known)
    if not table.recognised:
        table = with_header(table)
    if not table.rows:
        raise InputError("It has no rows below its header.")
    columns = _Columns(table.header, [cells for _, cells in table.rows], roles)
    found = Catalogue(CatalogueFormat.TABLE, columns=columns.described(), obstacle=columns.obstacle)
    if found.obstacle:
        return found
    found.notes += [f"The sheet {sheet!r} was not read." for sheet in table.other_sheets]
    sound, is_guarded = [], is_own(table.header) and not table.grid.sheet
    for row in table.rows:
        if problem := table.problem(row, columns.codes):
            found.problems.append(problem)
        else:
            cells = map(unguarded_within, row[1]) if is_guarded else row[1]
            # In DSpace's files an apostrophe guards nothing, and must go back as it came.
            sound.append((row[0], list(cells if columns.is_dspace else map(unguarded, cells))))
    gather(found, "Row" if table.grid.sheet else "Line", sound, columns.record, progress)
    found.records = _joined(found.records)
    return found


def _joined(records: list[Record]) -> list[Record]:
    """Merges the rows of one record, as a database's export gives each of its subjects a row."""
    joined: list[Record] = []
    positions: dict[str, int] = {}
    further: dict[int, list[Subject]] = {}
    for record in records:
        at = positions.setdefault(record.id, len(joined))
        first = joined[at] if at < len(joined) else None
        if first and record != first and (record.text.is_empty or record.text == first.text):
            further.setdefault(at, list(first.subjects)).extend(record.subjects)
        else:
            joined.append(record)
    for at, subjects in further.items():
        joined[at] = replace(joined[at], subjects=tuple(dict.fromkeys(subjects)))
    return joined


class _Columns:
    def __init__(self, header: list[str], rows: list[list[str]], roles: Roles) -> None:
        self._positions: dict[str, list[int]] = {}
        for position, heading in enumerate(header):
            self._positions.setdefault(heading or f"Column {position + 1}", []).append(position)
        self._cells = {
            name: [row[at] for row in rows for at in positions if row[at]]
            for name, positions in self._positions.items()
        }
        chosen = {role: list(map(self._named, names)) for role, names in roles.items()}
        taken = {name for names in chosen.values() for name in names}
        free = [name for name, cells in self._cells.items() if cells and name not in taken]
        self._of = {role: usual_columns(role, free) for role in Role} | chosen
        if Role.ID not in chosen:
            self._of[Role.ID] = self._usual_id(free)
        self.is_dspace = self._of[Role.ID] == ["id"] and any(map(_is_dspace_field, header))
        self._is_own = is_own(header) and self._of[Role.SUBJECTS] in ([], [IDS])
        self._separators = {name: self._separator(name) for name in self._of[Role.SUBJECTS]}
        self.codes = [at for name in self._of[Role.ID] for at in self._positions[name]]
        self.obstacle = self._obstacle(roles)

    def _usual_id(self, free: list[str]) -> list[str]:
        """Chooses the id's column by its heading, unless its values repeat too often.

        A "Number" or an "Identifier" can be an issue's, or say what kind of document it is.
        """
        named = self._of[Role.TITLE] or self._of[Role.TEXT]
        works = max((len(set(self._cells[name])) for name in named), default=0)
        vague = (name for name in free if not plain_heading(name).endswith("id"))
        unfit = {name for name in vague if len(set(self._cells[name])) < _ID_SHARE * works}
        return usual_columns(Role.ID, [name for name in free if name not in unfit])

    def _named(self, typed: str) -> str:
        alike = (name for name in self._positions if name.casefold() == typed.casefold())
        if name := typed if typed in self._positions else next(alike, ""):
            return name
        raise InputError(f"It has no column {typed!r}. Its columns: {self._listed()}.")

    def _listed(self) -> str:
        return ", ".join(repr(name[:40]) for name in list(self._positions)[:30])

    def _obstacle(self, roles: Roles) -> str:
        if not roles and {"parent", "broader", "parent id"} & set(map(plain_heading, self._cells)):
            return "It looks like a taxonomy. If it holds records, choose their title's column."
        if not (self._of[Role.TITLE] or self._of[Role.TEXT]):
            return f"No column is known to hold a title or text. Choose one of: {self._listed()}."
        if len(self._of[Role.ID]) > 1:
            return "Choose only one column as the id."
        return ""

    def _separator(self, name: str) -> str:
        """Chooses the sign between a column's subjects. "||" and line breaks always separate."""
        if _is_dspace_field(name):
            return ""
        cells = [cell.replace("||", "") for cell in self._cells[name]]
        used = {sign: sum(sign in cell for cell in cells) for sign in "|;"}
        return max(used, key=used.__getitem__) if any(used.values()) else ","

    def described(self) -> list[Column]:
        role_of = {name: role for role, names in self._of.items() for name in names}
        return [
            Column(name, role_of.get(name), cells[0][:EXAMPLE_CHARACTERS], len(cells))
            for name, cells in self._cells.items()
            if cells
        ]

    def record(self, row: list[str]) -> Record:
        def values(role: Role) -> list[str]:
            found = (v for name in self._of[role] for v, _ in self._values(row, name))
            return list(dict.fromkeys(found))

        id_ = next(iter(values(Role.ID)), "")
        source = None
        if self.is_dspace and id_ == "+":  # an item that is yet to be made
            id_ = ""
        elif self.is_dspace:
            names = {*filter(is_dspace_subject, self._positions), *self._of[Role.SUBJECTS]}
            cells = {name: row[self._positions[name][0]] for name in sorted(names)}
            source = CatalogueSource.of(SourceKind.DSPACE, cells)
        subjects = tuple(s for n in self._of[Role.SUBJECTS] for s in self._subjects(row, n))
        labels: tuple[str, ...] | None = None
        if self._is_own:
            cell = {name: row[positions[0]] for name, positions in self._positions.items()}
            named = exact.values(guarded(cell[IDS] or cell.get(NAMES, "")))
            subjects = tuple(Subject(each, (), SubjectKind.OWN, IDS) for each in named)
            labels = () if cell[STATUS] == REVIEWED and not named else None
        return Record(
            id_,
            Text(" ".join(" : ".join(values(Role.TITLE)).split()), "\n\n".join(values(Role.TEXT))),
            next(iter(values(Role.LANGUAGE)), ""),
            labels,
            subjects,
            source,
        )

    def _values(self, row: list[str], name: str) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Yields a row's values in a column, each with its authority's id if DSpace gives one."""
        for cell in (storable(row[at]) for at in self._positions[name] if row[at]):
            yield from _dspace_values(cell) if _is_dspace_field(name) else [(cell, ())]

    def _subjects(self, row: list[str], name: str) -> Iterator[Subject]:
        for value, ids in self._values(row, name):
            listed = _python_list(value)
            for text in re.split(r"\|\||\n", value) if listed is None else listed:
                if text := text.strip():
                    separator = "" if listed else self._separators[name]
                    yield Subject(text, ids, _kind(name, text), name, separator)


def dspace_subjects(name: str, cell: str) -> list[Subject]:
    return [Subject(text, ids, _kind(name, text), name) for text, ids in _dspace_values(cell)]


def _dspace_values(cell: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    for value in filter(None, map(str.strip, cell.split("||"))):
        controlled = "::" in value and _AUTHORITY.fullmatch(value[:5000])
        yield (controlled[1], (controlled[2],)) if controlled else (value, ())


def _kind(name: str, text: str) -> SubjectKind:
    scheme = _CLASS.fullmatch(text) and _SCHEMES.get(plain_heading(name).rpartition(" ")[2])
    return scheme or SubjectKind.CELL


def _is_dspace_field(name: str) -> bool:
    return bool(_DSPACE_FIELD.fullmatch(name))


def is_dspace_subject(name: str) -> bool:
    return _is_dspace_field(name) and ".subject" in name.lower()


def _python_list(cell: str) -> list[str] | None:
    if _LIST.fullmatch(cell):
        with suppress(ValueError, SyntaxError, RecursionError):
            return [storable(str(each)) for each in ast.literal_eval(cell)]
    return None
