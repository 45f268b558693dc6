"""Reads and repacks the parts of an office file or EPUB that hold its text."""

import io
import re
from collections.abc import Iterable
from zipfile import ZipFile, ZipInfo

from lxml import etree

from tagger.archives import read_member
from tagger.errors import TooLargeError
from tagger.markup import Element, parse_xml

MAX_MARKUP_BYTES = 100 * 2**20

_TEXT_PART = re.compile(
    r"(word/(document\d*|footnotes|endnotes)|ppt/(slides|notesSlides)/[^/]+|content)\.xml"
)


def check_size(members: Iterable[ZipInfo]) -> None:
    if sum(member.file_size for member in members) > MAX_MARKUP_BYTES:
        limit = MAX_MARKUP_BYTES // 2**20
        raise TooLargeError(f"Its text and markup unpack to more than {limit} MB. Split it.")


def _is_markup(name: str) -> bool:
    return name.lower().endswith((".xml", ".rels"))


def text_parts(archive: ZipFile) -> dict[str, Element]:
    """Parses the parts that hold text, as the converter would skip a damaged one in silence."""
    check_size(member for member in archive.infolist() if _is_markup(member.filename))
    names = filter(_TEXT_PART.fullmatch, archive.namelist())
    return {name: parse_xml(read_member(archive, name)) for name in names}


def repack(archive: ZipFile, changed: dict[str, Element]) -> bytes:
    """Packs an office file again, with the changed parts in place of its own.

    Pictures and films are emptied, as they would only count against the converter's limits.
    """
    packed = io.BytesIO()
    with ZipFile(packed, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            if name in changed:
                copy.writestr(name, etree.tostring(changed[name], encoding="utf-8"))
            else:
                copy.writestr(name, read_member(archive, name) if _is_markup(name) else b"")
    return packed.getvalue()
