"""Reads text files, and hands on those that turn out to be HTML or Markdown."""

import re

from tagger.domain.documents import Extraction
from tagger.errors import InputError
from tagger.extraction import hypertext, markdown
from tagger.extraction.finishing import finish
from tagger.extraction.refusals import SAVE_AS
from tagger.extraction.titles import MAX_TITLE_CHARACTERS as MAX_TITLE_CHARACTERS
from tagger.files import decode_text

SNIFFED_CHARACTERS = 20_000

_PROLOGUE = re.compile(r"(?:\s++|<\?[^>]*+>|<!--.*?-->)*+", re.DOTALL)
_PAGE = re.compile(r"<(!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_TAG = re.compile(r"<(!doctype\s|[a-z][\w:.-]*+)(?:>|\s[^<>]*+>|/>|(?<=\s))", re.IGNORECASE)
# These decode as text, but their syntax would decide the tags.
_DATA = {
    "JSON": re.compile(r'(\[\s*)*+\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*"\s*,\s*"'),
    "an RDF vocabulary": re.compile(r"(#.*\s+)*+@(prefix|base) |(<http\S+> ){2}"),
    "a MIME message (EML or MHTML)": re.compile(
        r"(?i)(?=[\w-]+: )(.+\n)*?content-(type: multipart|transfer-encoding: (base64|quoted))"
    ),
    "PostScript": re.compile("%!"),
}
_LATIN_LABEL = re.compile(rb"(?i)(charset|encoding)=[\"']?(iso-8859-1|windows-1252)\b")
_NOT_LATIN = re.compile(rb"[\xc0-\xff]{5}")
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1a\x80-\x9f\ue000-\uf8ff]")


def read_plain(content: bytes) -> Extraction:
    text = _decode(content)
    start = _PROLOGUE.sub("", text, count=1)[:SNIFFED_CHARACTERS].replace("\r\n", "\n")
    tag = _TAG.match(start)
    is_fragment = tag and tag[1].lower() in hypertext.TAGS
    is_markdown = markdown.is_markdown(start)
    if _PAGE.match(start) or (not is_markdown and (is_fragment or _has_page(start))):
        from tagger.extraction import web  # its library is slow to import

        return web.read_page(text)
    closed = tag and (tag[1][0] == "!" or f"</{tag[1]}>" in text or tag[0].endswith("/>"))
    if not is_fragment and (closed or text.lstrip().startswith("<?xml")):
        raise InputError(f"It is XML, not a document. {SAVE_AS}")
    for name, pattern in _DATA.items():
        if pattern.match(start):
            raise InputError(f"It is {name}, not a document. {SAVE_AS}")
    return markdown.read_markdown(text) if is_markdown else finish(text)


def _has_page(start: str) -> bool:
    """After a server's headers or warnings. A text about HTML has prose between its tags."""
    page = _PAGE.search(start, 0, 1000)
    return page is not None and start.count("</", page.start()) >= max(5, len(start) // 500)


def _decode(content: bytes) -> str:
    # Editors of web pages wrote this label whatever the script, and it fits any bytes.
    if _NOT_LATIN.search(content) and _LATIN_LABEL.search(content, 0, 4096):
        content = _LATIN_LABEL.sub(b"", content, count=2)
    try:
        text = decode_text(content)
    except InputError as error:
        raise InputError(f"{error} {SAVE_AS}") from None
    start = text[:SNIFFED_CHARACTERS].rstrip("\0\x1a")
    if len(_UNPRINTABLE.findall(start)) > len(start) / 20:
        raise InputError(f"It is not a text file (its content is binary). {SAVE_AS}")
    return text
