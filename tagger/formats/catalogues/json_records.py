"""Reads JSON Lines and JSON: Tagger's own records, and Annif's."""

import io
import json
from collections.abc import Iterable
from functools import partial
from pathlib import PurePath
from typing import Any

from tagger.domain.catalogues.contents import Catalogue, CatalogueFormat, Role, Roles
from tagger.domain.catalogues.subjects import Subject
from tagger.domain.documents import Record, Text, storable
from tagger.domain.progress import Progress
from tagger.errors import InputError
from tagger.files import decode_text
from tagger.formats.catalogues.gathering import gather

# Of each role's keys, the first that a record has counts.
_KEYS = {
    Role.ID: ("id", "document_id"),
    Role.TITLE: ("title",),
    Role.TEXT: ("text", "abstract", "body", "summary", "description"),
    Role.LANGUAGE: ("lang", "language"),
    Role.SUBJECTS: ("labels", "subjects"),
}


def read_json(name: str, content: bytes, roles: Roles, progress: Progress) -> Catalogue:
    text, found = decode_text(content), Catalogue(CatalogueFormat.JSON)
    if not text.strip():
        raise InputError("It is empty.")
    keys = _KEYS | {role: tuple(map(str.lower, chosen)) for role, chosen in roles.items()}
    lines = [(n, line) for n, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip()]
    if _is_lines(name, [line.strip() for _, line in lines[:2]]):
        return gather(found, "Line", lines, lambda line: _record(keys, "", _parse(line)), progress)
    try:
        whole = _parse(text)
    except InputError as error:
        raise InputError(f"It cannot be read: {error}") from None
    # In Annif's folders, each record is a file that is named after its id.
    is_own_file = isinstance(whole, dict) and name.lower().endswith(".json")
    read = partial(_record, keys, PurePath(name).stem if is_own_file else "")
    return gather(found, "Record", enumerate(_listed(whole), 1), read, progress)


def _is_lines(name: str, first: list[str]) -> bool:
    if first[0].startswith("[") or first[0] == "{":
        return False
    return first[1][0] == "{" or first[0][-1] == "}" if first[1:] else name[-5:].lower() != ".json"


def _listed(whole: Any) -> Iterable[Any]:
    return whole if isinstance(whole, list) else [whole]


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if error.lineno > 1 else ""
        raise InputError(f"it is not JSON ({error.msg}: {line}column {error.colno}).") from None
    except RecursionError:
        raise InputError("its JSON is nested too deeply.") from None
    except ValueError:
        raise InputError("it has a number of thousands of digits.") from None


def _record(keys: dict[Role, tuple[str, ...]], default_id: str, given: Any) -> Record:
    if not isinstance(given, dict):
        raise InputError("a record must be a JSON object.")
    fields = _lowered(given)
    if isinstance(metadata := fields.get("metadata"), dict):
        fields = _lowered(metadata) | fields
    key = {role: next((k for k in known if k in fields), "") for role, known in keys.items()}
    id_, title, text, language = (
        _string(fields.get(key[role]), key[role])
        for role in (Role.ID, Role.TITLE, Role.TEXT, Role.LANGUAGE)
    )
    if not (id_ or "subjects" in fields or "metadata" in fields or (default_id and text)):
        raise InputError('the record has no "id".')
    listed, name = fields.get(key[Role.SUBJECTS]), key[Role.SUBJECTS]
    if listed is not None and not isinstance(listed, list):
        raise InputError(f'"{name}" must be a list of concept ids or names.')
    id_, body = id_ or default_id, Text(title, text)
    if name == "labels" and listed is not None:
        return Record(id_, body, language, tuple(_string(label, name) for label in listed))
    return Record(id_, body, language, subjects=tuple(_subject(s, name) for s in listed or ()))


def _lowered(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in fields.items()}


def _subject(given: Any, key: str) -> Subject:
    if not isinstance(given, dict):
        return Subject(_string(given, key), column=key)
    uri, label = (_string(_lowered(given).get(each), each) for each in ("uri", "label"))
    return Subject.of_annif(uri, label)


def _string(value: Any, key: str) -> str:
    # A number with a point is refused, because 17.10 would arrive as another class, 17.1.
    if value is not None and type(value) not in (str, int):
        raise InputError(f'"{key}" must be a string in double quotes.')
    return "" if value is None else storable(str(value)).strip()
