"""Reads EPUB 2 and 3."""

import html
import posixpath
import re
from urllib.parse import unquote
from zipfile import ZipFile

from tagger.archives import read_member
from tagger.domain.documents import Extraction
from tagger.errors import InputError
from tagger.extraction.finishing import finish
from tagger.extraction.office.parts import check_size
from tagger.extraction.text import hypertext
from tagger.extraction.titles import usable
from tagger.files import decode_text
from tagger.markup import Element, parse_xml

CONTENTS_LINK_SHARE = 0.7
_ENCRYPTION = "META-INF/encryption.xml"
_COMMENT_OR_CDATA = re.compile(r"<!--.*?(?:-->|\Z)|<!\[CDATA\[(?:(.*?)\]\]>|.*)", re.DOTALL)


def read_epub(archive: ZipFile) -> Extraction:
    root = _parse(archive, "META-INF/container.xml").find(".//{*}rootfile")
    if root is None:
        raise InputError("The EPUB is damaged: it lists no contents. Download it again.")
    path = root.get("full-path", "")
    package = _parse(archive, path)
    folder = posixpath.dirname(path)
    spine = _spine(package, folder)
    # Fonts are often listed as encrypted, in books that anybody may read.
    if not _encrypted(archive).isdisjoint(spine):
        raise InputError("The EPUB is protected by DRM. Add a copy without it.")
    present = set(archive.namelist())
    chapters = [name for name in spine if name in present]
    if not chapters:
        raise InputError("The EPUB is damaged: its chapters are missing. Download it again.")
    check_size(archive.getinfo(name) for name in chapters if not spine[name].startswith("image/"))
    # EPUB 2 may name its table of contents, which can share a file with the book's text.
    guide = package.iterfind(".//{*}reference[@type='toc']")
    contents = {_resolve(folder, entry.get("href", "")) for entry in guide}
    texts, pictures = [], 0
    for name in chapters:
        if spine[name].startswith("image/"):
            pictures += 1
            continue
        page = hypertext.parse(_as_html(decode_text(read_member(archive, name))))
        pictures += len(page.xpath("//img|//image"))
        hypertext.remove(page, page.iter("nav"))
        most_links = CONTENTS_LINK_SHARE / (3 if name in contents else 1)
        if len(chapters) == 1 or hypertext.link_share(page) < most_links:
            texts.append(hypertext.text_of(page))
    missing = len(spine) - len(chapters)
    warning = f"Chapters missing from the EPUB: {missing} of {len(spine)}." if missing else ""
    title = usable(package.findtext(".//{http://purl.org/dc/elements/1.1/}title") or "")
    return finish("\n\n".join(texts), title, pictures, warning)


def _as_html(xhtml: str) -> str:
    """Turns XHTML's CDATA sections into escaped text, as HTML would take them for comments."""
    return _COMMENT_OR_CDATA.sub(lambda m: html.escape(m[1]) if m[1] else m[0], xhtml)


def _parse(archive: ZipFile, name: str) -> Element:
    return parse_xml(read_member(archive, name).lstrip())


def _spine(package: Element, folder: str) -> dict[str, str]:
    """Lists a book's parts in reading order, with their media types."""
    items = {item.get("id"): item for item in package.iter("{*}item")}
    listed = (items.get(entry.get("idref")) for entry in package.iter("{*}itemref"))
    return {
        _resolve(folder, item.get("href", "")): item.get("media-type", "")
        for item in listed
        if item is not None and "nav" not in item.get("properties", "").split()
    }


def _encrypted(archive: ZipFile) -> set[str]:
    if _ENCRYPTION not in archive.namelist():
        return set()
    references = _parse(archive, _ENCRYPTION).iter("{*}CipherReference")
    return {_resolve("", reference.get("URI", "")) for reference in references}


def _resolve(folder: str, address: str) -> str:
    return posixpath.normpath(posixpath.join(folder, unquote(address.partition("#")[0]))).lstrip(
        "/"
    )
