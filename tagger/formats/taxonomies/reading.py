"""Chooses a taxonomy file's reader by its content. The service runs this in a child process."""

import gc
import re
from itertools import chain
from pathlib import PurePath, PurePosixPath

from tagger.archives import is_zip, open_zip, package_format, read_member, without_gzip
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.errors import InputError
from tagger.files import CLUTTER, decode_text
from tagger.formats.tables.sheets import is_workbook, read_table, text_table
from tagger.formats.taxonomies import dspace
from tagger.formats.taxonomies.draft import Draft, Earlier
from tagger.formats.taxonomies.headings import count_headings
from tagger.formats.taxonomies.lists import headless
from tagger.formats.taxonomies.rdf import skos, syntaxes
from tagger.formats.taxonomies.tables import layouts

_PAPERWORK = re.compile(r"^(read.?me|licen[cs]e|change|release)|\.(pdf|html?|docx?|xsd)$", re.I)
_FENCE = re.compile(r"```\w*(?=\s*\Z)|\A```\w*")  # around text that was copied from a chat


def read_taxonomy(name: str, content: bytes, earlier: Earlier | None = None) -> Taxonomy:
    """Reads a taxonomy from a file in any of the formats, also a compressed one.

    `earlier` is the last release, whose ids are kept where a file leaves room for choice.
    """
    draft = Draft(earlier or {})
    files = _unpacked(name, without_gzip(content))
    gc.disable()  # it would spend a third of the time on objects that all stay
    try:
        if len(files) == 1:
            _read_file(*files.popitem(), draft)
        else:
            _read_parts(files, draft)
        return draft.finish()
    finally:
        gc.enable()


def _unpacked(name: str, content: bytes) -> dict[str, bytes]:
    if not is_zip(content) or package_format(archive := open_zip(content)):
        return {name: content}
    files = {}
    for member in archive.infolist():
        path = PurePosixPath(member.filename)
        clutter = any(map(CLUTTER.match, path.parts)) or _PAPERWORK.search(path.name)
        if not (member.is_dir() or clutter):
            files[member.filename] = without_gzip(read_member(archive, member))
    return files


def _read_file(name: str, content: bytes, draft: Draft) -> None:
    if is_workbook(content):
        table, lines = read_table(content, count_headings), None
    else:
        text = _FENCE.sub("", decode_text(content))
        if dspace.is_vocabulary(text):
            return dspace.read(text, draft)
        if syntax := syntaxes.syntax_of(text, PurePath(name).suffix.lower()):
            return skos.read(syntaxes.statements(text, syntax), draft)
        table, lines = text_table(text, count_headings), text
    if headless.read_coded_staircase(table, draft):
        return None
    return layouts.read(table, draft) if table.recognised else headless.read(table, lines, draft)


def _read_parts(files: dict[str, bytes], draft: Draft) -> None:
    """Reads several SKOS files as one taxonomy.

    Publishers split SKOS into a file for each language, or for each kind of statement.
    """
    texts = {name: "" if is_workbook(each) else decode_text(each) for name, each in files.items()}
    parts = {name: syntax for name, text in texts.items() if (syntax := syntaxes.syntax_of(text))}
    if not parts or any(map(dspace.is_vocabulary, texts.values())):
        held = f"several files ({', '.join(list(files)[:5])})" if files else "no taxonomy"
        raise InputError(f"It holds {held}. Unpack it, and import one file.")
    draft.warnings += [f"{n} is not SKOS, and was not read." for n in files if n not in parts]
    found = (
        syntaxes.statements(texts[name], syntax, is_part=True) for name, syntax in parts.items()
    )
    skos.read(chain.from_iterable(found), draft)
