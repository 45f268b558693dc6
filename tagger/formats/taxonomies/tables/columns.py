"""Finds which columns of a taxonomy's table hold what, and reads a concept from them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from tagger.domain.taxonomy.concepts import Concept, Muted
from tagger.formats.tables.sheets import Table
from tagger.formats.taxonomies.cells import is_code, value, values
from tagger.formats.taxonomies.headings import (
    Heading,
    language_code,
    level_of,
    meanings,
    rank_of,
    words,
)
from tagger.formats.taxonomies.marks import is_blank, is_no, is_retired_status, is_set

ID_ROLES = ("id", "uri", "notation")


@dataclass
class Columns:
    """The columns that describe one concept: the row's own, or the one on a level above it."""

    single: dict[str, int] = field(default_factory=dict)  # by role
    parents: list[int] = field(default_factory=list)
    labels: dict[str | None, int] = field(default_factory=dict)  # by language; None is the main
    synonyms: list[tuple[str, int]] = field(default_factory=list)
    notes: list[tuple[str, int]] = field(default_factory=list)
    id: int | None = None

    def positions(self) -> set[int]:
        lists = (position for _, position in self.synonyms + self.notes)
        return {*self.single.values(), *self.parents, *self.labels.values(), *lists}

    def codes(self) -> list[int]:
        """Lists the positions of the columns that hold the id, the URI and the notation."""
        return [self.single[role] for role in ID_ROLES if role in self.single]

    def cell(self, role: str, cells: list[str]) -> str:
        return value(cells[self.single[role]]) if role in self.single else ""

    def concept(self, cells: list[str]) -> Concept:
        """Reads a row's concept, without its parents. Its id and label may be empty."""
        texts = {code: text for code, at in self.labels.items() if (text := value(cells[at]))}
        label = texts.pop(None, "")
        labels = {code: text for code, text in texts.items() if code is not None}
        language = language_code(self.cell("language", cells)) if "language" in self.single else ""
        if language and label:
            labels[language], label = label, ""
        synonyms: dict[str, list[str]] = {}
        notes: dict[str, str] = {}
        for code, at in self.synonyms:
            if cells[at] and (names := values(cells[at])):
                synonyms.setdefault(code or language, []).extend(names)
        for code, at in self.notes:
            if note := value(cells[at]):
                notes[code or language] = f"{notes.get(code or language, '')} {note}".lstrip(" ")
        id_ = "" if self.id is None else value(cells[self.id])
        notation, successor = self.cell("notation", cells), self.cell("successor", cells)
        if successor and is_blank(cells[self.single["successor"]]):
            successor = ""
        retired = bool(successor) or self._is_retired(cells)
        muted = self._muted(cells)
        return Concept(
            id_, label, (), labels, synonyms, notes, notation, retired, 1, muted, successor
        )

    def _is_retired(self, cells: list[str]) -> bool:
        mark, status = self.cell("retired", cells), self.cell("status", cells)
        active = self.cell("active", cells)
        return bool(
            (mark and is_set(mark))
            or (status and is_retired_status(status))
            or (active and (is_retired_status(active) or is_no(active)))
        )

    def _muted(self, cells: list[str]) -> Muted:
        mark = self.cell("muted", cells).lower()
        if not mark or not is_set(mark):
            return Muted.NO
        return Muted.BRANCH if mark == Muted.BRANCH else Muted.CONCEPT


def find_columns(table: Table) -> tuple[Columns, list[Columns]]:
    """Finds the columns of each row's own concept, and those of each level from the top."""
    headings = dict(enumerate(table.header))
    numbered = _grouped({at: level_of(heading) for at, heading in headings.items()})
    levels = [numbered[number] for number in sorted(numbered)]
    plain = _assign(headings)
    if len(levels) < 2 and not (plain.parents or plain.single.keys() & {"path", "depth"}):
        levels = _ranks(table)
    if len(levels) < 2:
        levels = []
    taken = {at for level in levels for at in level.positions()}
    own = _assign({at: heading for at, heading in headings.items() if at not in taken})
    if levels and None in own.labels and _holds_lists(table, own.labels[None]):
        del own.labels[None]
    if not (own.labels or levels or "path" in own.single):
        # In a list of codes and descriptions, the descriptions are the names.
        named = [(code, at) for code, at in own.notes if "description" in words(headings[at])]
        own.labels = {code or None: at for code, at in named}
        own.notes = [each for each in own.notes if each not in named]
    return own, levels


def _holds_lists(table: Table, at: int) -> bool:
    """Tells whether most of a column's filled cells hold several values.

    Beside levels, "Keywords" can describe each concept, and is then no further level.
    """
    lists = sum(len(values(cells[at])) > 1 for _, cells in table.rows)
    return 2 * lists > sum(bool(cells[at]) for _, cells in table.rows)


def _grouped[Key](parts: Mapping[int, tuple[Key, str] | None]) -> dict[Key, Columns]:
    groups: dict[Key, dict[int, str]] = defaultdict(dict)
    for at, part in parts.items():
        if part:
            groups[part[0]][at] = part[1]
    found = {key: _assign(headings) for key, headings in groups.items()}
    return {key: each for key, each in found.items() if each.labels or each.codes()}


def _ranks(table: Table) -> list[Columns]:
    """Finds named levels, such as Category and Subcategory, which may run from right to left."""
    found = []
    for rank in _grouped({at: rank_of(each) for at, each in enumerate(table.header)}).values():
        names = [cells[at] for at in list(rank.labels.values())[:1] for _, cells in table.rows]
        if names and (rank.codes() or not all(map(is_code, filter(None, names)))):
            found.append((rank, set(names)))
    if found and "" not in found[0][1] | found[-1][1] and len(found[0][1]) > len(found[-1][1]):
        found.reverse()
    return [rank for rank, _ in found]


def _assign(headings: dict[int, str]) -> Columns:
    columns = Columns()
    # IPTC's columns have countries' codes, where "se" is Swedish and not Northern Sami.
    by_country = any(heading.lower().endswith("(dk)") for heading in headings.values())

    def precedence(at: int) -> tuple[bool, int, bool]:
        plain = words(headings[at])
        named = plain.endswith(("label", "name"))  # a parent's id is surer than its name
        return meanings(headings[at])[0].rare, plain.count(" "), named and "parent" in plain

    for at in sorted((at for at in headings if meanings(headings[at])), key=precedence):
        for meaning in meanings(headings[at]):
            language = "sv" if by_country and meaning.language == "se" else meaning.language
            if _take(columns, Heading(meaning.role, language, meaning.rare), at, headings):
                break
    usual = [at for at in columns.codes() if not meanings(headings[at])[0].rare]
    columns.id = next(iter(usual + columns.codes()), None)
    return columns


def _take(columns: Columns, heading: Heading, at: int, headings: dict[int, str]) -> bool:
    if heading.role == "label":
        return columns.labels.setdefault(heading.language, at) == at
    if heading.role == "parent":
        # "Parent 2" is another parent, but "parent name" beside "parent id" is the same one.
        first = words(headings[columns.parents[0]]) if columns.parents else ""
        if first and first.rstrip(" 0123456789") != words(headings[at]).rstrip(" 0123456789"):
            return False
        columns.parents.append(at)
    elif heading.role in ("synonyms", "note"):
        lists = columns.notes if heading.role == "note" else columns.synonyms
        if heading.rare and lists:
            return False
        lists.append((heading.language or "", at))
    else:
        return columns.single.setdefault(heading.role, at) == at
    return True
