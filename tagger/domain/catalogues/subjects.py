"""What a catalogue says of a record, besides its text."""

import json
import re
import zlib
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple
from urllib.parse import unquote

_MINTED = re.compile(r"<?urn:tagger:concept:([^:]*):([^>]*)>?")


class SubjectKind(Enum):
    """What a subject's text may be, which decides how it is matched."""

    ANY = auto()  # an id, a URI, a notation, a name or a path
    CELL = auto()  # the same, from a table, where a spreadsheet may have rewritten a number
    OWN = auto()  # the same, as Tagger exported it: an id is exact, and may be a retired one
    HEADING = auto()  # a name, with any subdivisions after "--"
    CLASS = auto()  # a notation
    DEWEY = auto()
    LC = auto()  # of the Library of Congress Classification


class Subject(NamedTuple):
    """A record's subject as a catalogue gives it, before it is matched to a concept."""

    text: str
    ids: tuple[str, ...] = ()  # of its authority record
    kind: SubjectKind = SubjectKind.ANY
    column: str = ""
    separator: str = ""  # if the text may be a list

    @classmethod
    def of_annif(cls, uri: str, label: str) -> Subject:
        bare = uri.strip("<>")
        return cls(label, (bare,)) if label and is_address(bare) else cls(bare or label)


def is_address(text: str) -> bool:
    return "://" in text or text.startswith("urn:")


def minted_parts(uri: str) -> tuple[str, str] | None:
    """Reads the taxonomy's name and the concept's id from a URI that Tagger made, or gives None.

    Tagger makes one for each id that is no URI.
    """
    found = _MINTED.fullmatch(uri)
    return (unquote(found[1]), unquote(found[2])) if found else None


class SourceKind(StrEnum):
    MARC = "marc"  # the whole record, as MARC-in-JSON
    DSPACE = "dspace"  # the item's subject cells, by heading


class CatalogueSource(NamedTuple):
    """What an export needs to give a record back to its catalogue with nothing lost."""

    kind: SourceKind
    packed: bytes

    @classmethod
    def of(cls, kind: SourceKind, content: Any) -> CatalogueSource:
        return cls(kind, zlib.compress(json.dumps(content, separators=(",", ":")).encode()))

    @property
    def content(self) -> Any:
        return json.loads(zlib.decompress(self.packed))
