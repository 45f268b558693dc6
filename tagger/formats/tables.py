"""Reads a taxonomy from CSV or TSV: rows of id, parent and label, or one column a level."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from tagger.domain.taxonomy import Concept
from tagger.errors import InputError
from tagger.files import decode_text

_CONCEPT = r"((concept|term|subject|class|category|topic|tag|node) ?)?"
HEADINGS = {
    "id": _CONCEPT + r"(id|identifier)",
    "uri": _CONCEPT + r"(uri|url|iri)",
    "notation": _CONCEPT + r"(notation|code|no|nr|num|number)",
    "parent": rf"(parents?|broader) ?{_CONCEPT}(id|identifier|uri|url|code|notation|label|name)?",
    "label": rf"(pref ?|preferred )?{_CONCEPT}(label|name|term)",
    "synonyms": r"synonyms?|alt ?labels?",
    "note": r"(scope ?)?notes?|description|definition",
    "level": r"level ?\d+",
}
LANGUAGE = r"(?: (?P<language>[a-z]{2,3}(?: [a-z]{2,4})?))?"
TRANSLATED = ("label", "synonyms", "note")
HEADER_SEARCH_LINES = 50
_BLANKS = re.compile(r"[\s\x00-\x1f]+")

Row = tuple[int, list[str]]  # the line number and the cells
Columns = dict[str, dict[str, int]]  # positions by role, then by language or level


def read_concepts(content: bytes) -> tuple[list[Concept], list[str]]:
    """Returns the concepts, and warnings."""
    lines = io.StringIO(unicodedata.normalize("NFC", decode_text(content)), newline="").readlines()
    header_line, delimiter = _find_header(lines)
    (_, header), *rows = _rows(lines, header_line, delimiter)
    columns, unused = _columns(header)
    body = list(_body(rows, header))
    by_parent = columns["label"] and (columns["parent"] or len(columns["level"]) < 2)
    concepts = _by_parent(body, columns) if by_parent else _by_level(body, columns)
    ignored = ["level"] if by_parent else [role for role in columns if role != "level"]
    unused += [header[position] for role in ignored for position in columns[role].values()]
    return concepts, [f"The column {heading!r} was not used." for heading in unused]


def _find_header(lines: list[str]) -> tuple[int, str]:
    """The header's line number and its separator, which labels full of commas cannot disguise."""
    for number, line in enumerate(lines[:HEADER_SEARCH_LINES], 1):
        for delimiter in "\t;,|":
            columns, _ = _columns(line[:10_000].split(delimiter))
            known = sum(map(len, columns.values()))
            if len(columns["level"]) > 1 or (columns["label"] and known > 1):
                return number, delimiter
    raise InputError(
        "No header row was found. Name the columns id, parent and label, "
        "or level 1, level 2 and so on."
    )


def _rows(lines: list[str], first: int, delimiter: str) -> list[Row]:
    try:
        return _parse(lines, first, delimiter, csv.QUOTE_MINIMAL)
    except InputError:
        if delimiter != "\t":
            raise
        # Spreadsheets quote their TSV, but in plain TSV a quotation mark is only a character.
        return _parse(lines, first, delimiter, csv.QUOTE_NONE)


def _parse(lines: list[str], first: int, delimiter: str, quoting: int) -> list[Row]:
    options = {"delimiter": delimiter, "quoting": quoting, "skipinitialspace": True}
    reader = csv.reader(lines[first - 1 :], strict=True, **options)  # type: ignore[arg-type]
    rows, line = [], first
    try:
        for cells in reader:
            if delimiter == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("a quoted cell holds whole rows")
            rows.append((line, [_BLANKS.sub(" ", cell).strip() for cell in cells]))
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"Line {line}: {error}. Check its quotation marks.") from None
    return [row for row in rows if any(row[1])]


def _columns(header: list[str]) -> tuple[Columns, list[str]]:
    columns: Columns = {role: {} for role in HEADINGS}
    unused = []
    words = [re.sub(r"skos:|[\W_]", " ", heading.lower()).split() for heading in header]
    # Short headings choose first: beside "id", "term_id" is the term in Indonesian.
    for position in sorted(range(len(header)), key=lambda position: len(words[position])):
        heading, plain = header[position], " ".join(words[position])
        for role, pattern in HEADINGS.items():
            if found := re.fullmatch(f"(?:{pattern}){LANGUAGE * (role in TRANSLATED)}", plain):
                key = plain if role == "level" else found.groupdict().get("language") or ""
                if columns[role].setdefault(key.replace(" ", "-"), position) == position:
                    break
        else:
            unused += [heading] if heading else []
    return columns, unused


def _body(rows: list[Row], header: list[str]) -> Iterator[Row]:
    width = max(position + 1 for position, heading in enumerate(header) if heading)
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(
                f"Line {line} has more cells than the header. Put a cell that holds the "
                "separator in double quotes."
            )
        if cells != header:
            yield line, cells + [""] * (width - len(cells))


def _by_parent(rows: list[Row], columns: Columns) -> list[Concept]:
    id_role = next((role for role in ("id", "uri", "notation") if columns[role]), None)
    concepts: dict[str, Concept] = {}
    for line, cells in rows:
        values = {
            role: {key: cells[position] for key, position in positions.items() if cells[position]}
            for role, positions in columns.items()
        }
        labels = values["label"]
        label = labels.pop("", None) or labels.get("en") or next(iter(labels.values()), "")
        id_ = values[id_role].get("", "") if id_role else label
        if not id_ or not (label or id_ in concepts):
            raise InputError(f"Line {line} has no {'label' if id_ or not id_role else 'id'}.")
        synonyms = {
            language: [name.strip() for name in re.split(r"[|;]", cell) if name.strip()]
            for language, cell in values["synonyms"].items()
        }
        notation = values["notation"].get("", "")
        first = concepts.get(id_) or Concept(
            id_, label, (), labels, synonyms, values["note"], notation
        )
        if label and label.casefold() != first.label.casefold():
            raise InputError(f"Line {line} calls {id_} {label!r}, but it is {first.label!r} above.")
        concepts[id_] = replace(first, parents=(*first.parents, *values["parent"].values()))
    return _with_parents_resolved(concepts)


def _with_parents_resolved(concepts: dict[str, Concept]) -> list[Concept]:
    """People also name a parent by its label or notation, or type it in another case."""
    aliases = defaultdict(set)
    for concept in concepts.values():
        for alias in (concept.id, concept.label, concept.notation):
            aliases[alias.casefold()].add(concept.id)

    def resolve(parent: str, child: str) -> str:
        matches = {parent} if parent in concepts else aliases.get(parent.casefold(), {parent})
        if len(matches) > 1:
            raise InputError(f"The parent {parent!r} of {child} fits several concepts. Use its id.")
        return min(matches)

    return [
        replace(concept, parents=tuple(dict.fromkeys(resolve(p, id_) for p in concept.parents)))
        for id_, concept in concepts.items()
    ]


def _by_level(rows: list[Row], columns: Columns) -> list[Concept]:
    """A label is its own id. An empty cell before a filled one repeats the row above."""
    levels = sorted(columns["level"], key=lambda heading: int(re.sub(r"\D", "", heading)))
    parents: dict[str, dict[str, None]] = {}
    path: list[str] = []
    for line, cells in rows:
        labels = [cells[columns["level"][level]] for level in levels]
        while labels and not labels[-1]:
            labels.pop()
        start = next((depth for depth, label in enumerate(labels) if label), 0)
        if not labels or start > len(path) or not all(labels[start:]):
            raise InputError(f"Line {line} skips a level.")
        path = path[:start] + labels[start:]
        for depth, label in enumerate(path):
            parents.setdefault(label, {}).update(dict.fromkeys(path[max(0, depth - 1) : depth]))
    return [Concept(label, label, tuple(above)) for label, above in parents.items()]
