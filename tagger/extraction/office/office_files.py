"""Reads DOCX, PPTX, ODT, ODP and RTF."""

import math
import re
from collections.abc import Iterator
from itertools import groupby, islice
from typing import cast
from zipfile import ZipFile

import anydoc

from tagger.archives import read_member
from tagger.domain.documents import Extraction
from tagger.errors import InputError, TooLargeError
from tagger.extraction.cleaning import clean, letters
from tagger.extraction.finishing import finish
from tagger.extraction.office import mending, parts
from tagger.extraction.refusals import LOCKED
from tagger.extraction.titles import office_title
from tagger.markup import Element, parse_xml

COVER_PARAGRAPHS = 40
SMALLEST_TITLE = 32  # half points

_SPACES = re.compile("  +")
_TEX_SYNTAX = re.compile(r"\\[a-zA-Z]+|[\\{}]")
_TITLE_STYLE = re.compile(r"tit(le|el|re|olo|ulo)|ttulo", re.IGNORECASE)


def read_rtf(content: bytes) -> Extraction:
    body, pictures = _text(_convert(mending.mend_rtf(content), "rtf"))
    whole = content.rstrip(b"\0\x1a \r\n\t").endswith(b"}")
    warning = "" if whole else "The file is cut short, so some of its text may be missing."
    return finish(body, "", pictures, warning)


def read_package(archive: ZipFile, kind: str) -> Extraction:
    """Reads an office file that is a ZIP archive: DOCX, PPTX, ODT or ODP."""
    if _part(archive, "META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise InputError(LOCKED)
    displayed, mended = _mended(archive, kind)
    document = _convert(mended, kind)
    if kind in ("pptx", "odp"):
        displayed = _slides_title(document, displayed)
    body, pictures = _text(document)
    properties = _part(archive, "meta.xml" if kind.startswith("od") else "docProps/core.xml")
    title = office_title(clean(body), displayed, properties.findtext(".//{*}title") or "")
    return finish(body, title, pictures)


def _part(archive: ZipFile, name: str) -> Element:
    """Parses a part that a file need not have. A missing one gives an empty element."""
    return parse_xml((name in archive.namelist() and read_member(archive, name)) or b"<none/>")


def _mended(archive: ZipFile, kind: str) -> tuple[str, bytes]:
    """Returns the title that a file's styles display, and the file as the converter needs it."""
    roots, displayed = parts.text_parts(archive), ""
    for name, root in roots.items():
        if name.startswith("word/"):
            displayed = _word_title(root) if "document" in name else displayed
            mending.mend_docx(root)
        elif kind == "pptx":
            displayed += "".join(root.xpath("//*[*/*/*[@type='ctrTitle']]//text()"))
        else:
            mending.mend_odf(root)
            displayed = _writer_title(root)
    return displayed, parts.repack(archive, roots)


def _slides_title(document: anydoc.Document, cover_titles: str) -> str:
    """Takes the first heading of the slides as their title, if it belongs to the cover.

    A heading after other text may be the second slide's, unless it is set as a cover's.
    """
    preceded = False
    for block in document.blocks[:COVER_PARAGRAPHS]:
        text = "".join(_Writer().blocks([block]))
        if block.kind == "heading":
            return text if not preceded or letters(text) in letters(cover_titles) else ""
        preceded = preceded or bool(text)
    return ""


def _word_title(root: Element) -> str:
    """Finds a Word file's title: the opening paragraphs in the title style.

    Without that style, those in the largest of large type count.
    """
    w = mending.word_prefix(root)
    sized: list[tuple[float, str]] = []
    for paragraph in islice(root.iter(f"{w}p"), COVER_PARAGRAPHS):
        if paragraph.find(f".//{w}p") is not None:  # it anchors a text box
            continue
        shown = paragraph.iterfind(f".//{w}r/*")
        text = "".join(e.text or "" if e.tag == f"{w}t" else " " * _is_gap(e) for e in shown)
        sizes = (size.get(f"{w}val", "") for size in paragraph.iterfind(f".//{w}r/{w}rPr/{w}sz"))
        styles = (style.get(f"{w}val", "") for style in paragraph.iter(f"{w}pStyle"))
        size = max(map(int, filter(str.isdecimal, sizes)), default=0)
        if sum(map(str.isalpha, text)) > 1:
            sized.append((math.inf if any(map(_TITLE_STYLE.fullmatch, styles)) else size, text))
    largest = max([SMALLEST_TITLE, *(size for size, _ in sized)])
    runs = (run for size, run in groupby(sized, key=lambda pair: pair[0]) if size == largest)
    return " ".join(dict.fromkeys(text for _, text in next(runs, ())))


def _is_gap(element: Element) -> bool:
    return str(element.tag).endswith(("}br", "}tab"))


def _writer_title(root: Element) -> str:
    derived = root.iterfind(f"*/*[@{mending.STYLE}parent-style-name='Title']")
    styles = {"Title", *(style.get(f"{mending.STYLE}name") for style in derived)}
    for paragraph in islice(root.iter(f"{mending.TEXT}p"), COVER_PARAGRAPHS):
        if paragraph.get(f"{mending.TEXT}style-name") in styles:
            for gap in paragraph.iter("{*}line-break", "{*}tab", "{*}s"):
                gap.text = " "
            return "".join(paragraph.xpath(".//text()[not(ancestor::*[local-name()='note'])]"))
    return ""


def _convert(content: bytes, kind: str) -> anydoc.Document:
    try:
        return anydoc.to_document(content, cast(anydoc.Format, kind))
    except anydoc.ResourceLimitError as error:
        raise TooLargeError(f"It is too large or too intricate ({error}). Split it.") from None
    except anydoc.ConvertError as error:
        raise InputError(f"It is damaged ({error}). Open it and save it again.") from None


def _text(document: anydoc.Document) -> tuple[str, int]:
    """Returns a document's text with its notes at the end, and the number of its pictures."""
    writer = _Writer()
    notes = [block for note in document.notes for block in note.blocks]
    return "\n\n".join(writer.blocks(document.blocks + notes)), writer.pictures


class _Writer:
    def __init__(self) -> None:
        self.pictures = 0

    def blocks(self, blocks: list[anydoc.Block]) -> Iterator[str]:
        return filter(None, (self._block(block).strip() for block in blocks))

    def _block(self, block: anydoc.Block) -> str:
        if listed := block.list:
            return "\n".join(line for item in listed.items for line in self.blocks(item.blocks))
        if table := block.table:
            return "\n".join(filter(None, map(self._row, table.grid)))
        if quoted := block.blocks:
            return "\n\n".join(self.blocks(quoted))
        return _SPACES.sub(" ", self._inlines(block.content or [])) or _own_text(block)

    def _row(self, slots: list[anydoc.CellSlot]) -> str:
        cells = (cell for slot in slots if (cell := slot.cell))
        return "\t".join(filter(None, ("\n".join(self.blocks(cell.blocks)) for cell in cells)))

    def _inlines(self, inlines: list[anydoc.Inline]) -> str:
        self.pictures += sum(inline.kind == "image" for inline in inlines)
        return "".join(
            self._inlines(inline.content or []) or _own_text(inline) for inline in inlines
        )


def _own_text(node: anydoc.Block | anydoc.Inline) -> str:
    if node.kind == "math":
        return " ".join(_TEX_SYNTAX.sub(" ", node.text or "").split())
    return "\n" if node.kind == "line_break" else node.text or ""
