"""Reads text files, and hands on those that turn out to be HTML or Markdown."""

import re

from tagger.domain.documents import Extraction
from tagger.errors import InputError
from tagger.extraction.cleaning import clean, join_broken_words
from tagger.extraction.finishing import finish
from tagger.extraction.garbling import FEWEST_CHARACTERS, is_garbled
from tagger.extraction.refusals import SAVE_AS
from tagger.extraction.text import hypertext, markdown
from tagger.files import decode_text

SNIFFED_CHARACTERS = 20_000

_PROLOGUE = re.compile(r"(?:\s++|<\?[^>]*+>|<!--.*?-->)*+", re.DOTALL)
_PAGE = re.compile(r"<(!doctype[^>\[]{,80}html|(html|head|body)[\s>])", re.IGNORECASE)
_PAGE_END = re.compile(r"</html>\s*(<[^<>]*>\s*)*\Z", re.IGNORECASE)
_TAG = re.compile(r"<([a-z][\w:.-]*+)(?:\s[^<>]*+|/)?>", re.IGNORECASE)
_XML = re.compile(r"\s*<(\?xml|!DOCTYPE)\s")
_MIME = re.compile(
    r"(?i)(?=[\w-]+: )(.+\n)*?content-(type: multipart|transfer-encoding: (base64|quoted))"
)
# These decode as text, but their syntax would decide the tags.
_DATA = {
    "JSON": re.compile(r'(\[\s*)*+\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*"\s*,\s*"'),
    "an RDF vocabulary": re.compile(r"(#.*\s+)*+@(prefix|base) |(<http\S+> ){2}"),
    "a MIME message (EML or MHTML)": _MIME,
}
_UNPRINTABLE = re.compile("[\0-\x08\x0e-\x1a\x80-\x9f\ue000-\uf8ff]")


def read_plain(content: bytes) -> Extraction:
    found = _read(_decode(content))
    sample = found.text.body[:SNIFFED_CHARACTERS]
    if len(sample) > FEWEST_CHARACTERS and is_garbled(sample.splitlines()):
        raise InputError(
            "Its text is garbled. It may mix two encodings, or name a wrong one. "
            "Open it where it looks right, and save it as UTF-8."
        )
    return found


def _read(text: str) -> Extraction:
    start = "\n".join(_PROLOGUE.sub("", text, count=1)[:SNIFFED_CHARACTERS].splitlines())
    if not (_PAGE.match(start) or _wraps_page(text, start)):
        _refuse_data(text, start)
        if markdown.is_markdown(start):
            return markdown.read_markdown(text)
        if _first_tag(start).lower() not in hypertext.TAGS:
            return finish(join_broken_words(clean(text)))
    from tagger.extraction.text import web

    return web.read_page(text)


def _first_tag(start: str) -> str:
    tag = _TAG.match(start)
    return tag[1] if tag else ""


def _refuse_data(text: str, start: str) -> None:
    tag = _first_tag(start)
    closed = tag and tag.lower() not in hypertext.TAGS and f"</{tag}>" in text
    if closed or _XML.match(text):
        raise InputError(f"It is XML, not a document. {SAVE_AS}")
    for name, pattern in _DATA.items():
        if pattern.match(start):
            raise InputError(f"It is {name}, not a document. {SAVE_AS}")


def _wraps_page(text: str, start: str) -> bool:
    """Tells whether a text is a web page behind a server's headers or warnings.

    A text about HTML goes on after `</html>`.
    """
    ends = _PAGE_END.search(text[-1000:])
    return bool(ends) and "<html" in start[:1000].lower() and not _MIME.match(start)


def _decode(content: bytes) -> str:
    try:
        text = decode_text(content)
    except InputError as error:
        raise InputError(f"{error} {SAVE_AS}") from None
    start = text[:SNIFFED_CHARACTERS].rstrip("\0\x1a")
    if len(_UNPRINTABLE.findall(start)) > len(start) / 20:
        raise InputError(f"It is not a text file: its content is binary or garbled. {SAVE_AS}")
    return text
