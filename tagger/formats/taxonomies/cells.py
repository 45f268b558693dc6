"""Reads the cells of a taxonomy's table, and writes cells that are read back exactly."""

import json
import re
import unicodedata
from contextlib import suppress

from tagger.formats.tables.sheets import damage, guarded, unguarded

_BLANKS = re.compile(r"[\s\x00-\x1f]+")
_CODE = re.compile(r"[A-Z]|(?=\S*\d)\S+")
_LIST = re.compile(r"[|;\n]")


def one_line(text: str) -> str:
    return " ".join(text.split()) if text.isprintable() else _BLANKS.sub(" ", text).strip()


def is_code(text: str) -> bool:
    """Tells whether a text looks like a code: one capital, or one word with a digit in it."""
    return bool(_CODE.fullmatch(text))


def exact_values(cell: str) -> list[str] | None:
    """Reads a cell that is a JSON list of strings as it stands. Any other gives None."""
    if cell.startswith('["'):
        with suppress(ValueError, RecursionError):
            values = json.loads(cell)
            if all(isinstance(each, str) for each in values):
                return list(values)
    return None


def value(cell: str) -> str:
    """Reads a cell as one text."""
    if not cell.startswith(("[", "'")):
        return cell and one_line(cell)
    exact = exact_values(cell)
    return exact[0] if exact and len(exact) == 1 else one_line(unguarded(cell))


def values(cell: str) -> list[str]:
    """Reads a cell as a list of different texts, which |, ; or a line break separates."""
    parts = exact_values(cell) or map(one_line, _LIST.split(unguarded(cell)))
    return list(dict.fromkeys(filter(None, parts)))


def exact_cell(texts: list[str]) -> str:
    """Writes texts as a JSON list, which `exact_values` reads back unchanged."""
    return json.dumps(texts, ensure_ascii=not all(map(_survives, texts)))


def cell_of(text: str) -> str:
    """Writes a cell that `value` reads back as exactly this text."""
    plain = _survives(text) and not damage(text) and value(guarded(text)) == text
    return guarded(text) if plain else exact_cell([text])


def cell_of_list(texts: list[str]) -> str:
    """Writes a cell that `values` reads back as exactly these texts."""
    cell = guarded("|".join(texts))
    return cell if all(map(_survives, texts)) and values(cell) == texts else exact_cell(texts)


def _survives(text: str) -> bool:
    return unicodedata.is_normalized("NFC", f"|{text}")
