"""A catalogue file as it was read: its records, and which column gave what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from tagger.domain.documents import Record


class CatalogueFormat(StrEnum):
    JSON = "JSON"
    MARC = "MARC 21"
    MARCXML = "MARCXML"
    TABLE = "table"


class Role(StrEnum):
    ID = "id"
    TITLE = "title"
    TEXT = "text"
    LANGUAGE = "language"
    SUBJECTS = "subjects"


# The user's own choice of columns. A role that is left out keeps its usual ones.
Roles = Mapping[Role, Sequence[str]]


@dataclass(frozen=True)
class Column:
    """A column of a table, or a MARC field, with the role that it was given."""

    name: str
    role: Role | None
    example: str
    filled: int  # in how many records


@dataclass
class Catalogue:
    format: CatalogueFormat
    records: list[Record] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # one for each record that was refused
    notes: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=list)
    obstacle: str = ""  # why nothing can be imported with this choice of columns
