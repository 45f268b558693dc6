"""Turns HTML into the text that a browser shows. Web pages, EPUBs and Markdown share this."""

import re
from collections.abc import Iterable

from lxml import etree, html
from lxml.html.defs import tags

from tagger.errors import TooLargeError
from tagger.markup import Element

MAX_HTML_DEPTH = 2048  # libxml2's own
TAGS = (tags | {"main", "details"}) - {"svg", "math", "source", "map"}
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_BREAKS = {
    **dict.fromkeys(
        (*HEADINGS, "p", "pre", "table", "ul", "ol", "dl", "blockquote", "hr", "figure"), 2
    ),
    **dict.fromkeys(("div", "li", "dt", "dd", "tr", "br", "caption", "figcaption", "summary"), 1),
    **dict.fromkeys(("section", "article", "main", "header", "footer", "aside", "nav"), 1),
    **dict.fromkeys(("address", "center", "form", "fieldset", "details", "legend"), 1),
}
_UNSEEN_TAGS = {
    *("title", "script", "style", "template", "noscript", "svg", "iframe", "noembed"),
    *("noframes", "select", "textarea", "button", "audio", "video", "canvas", "rt", "rp"),
    *("del", "annotation", "annotation-xml"),
}
# Page numbers, note marks and edit links stand in the middle of sentences.
_MARKS = {
    *("pagenum", "pageno", "x-ebookmaker-pageno", "pagebreak", "doc-pagebreak", "noteref"),
    *("doc-noteref", "footnote-ref", "footnote-back", "fnanchor", "mw-editsection", "headerlink"),
    *("mw-cite-backlink", "sr-only", "visually-hidden", "screen-reader-text"),
}
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)
# libxml2 drops what follows the page's end, and old pages leave a font open on every line.
_TROUBLE = re.compile(r"</(?:html|body)\s*>|</?font\b[^<>]*>|\0", re.IGNORECASE)
_SPACES = re.compile(r"[ \t\r\n\f\xa0]+")


def parse(text: str) -> Element:
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    page = etree.fromstring(_TROUBLE.sub("", text).encode(errors="ignore") or b" ", parser)
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise TooLargeError(f"Its HTML is nested more than {MAX_HTML_DEPTH:,} deep.")
    if page is None:
        return html.Element("html")
    # <body> may be left out, and libxml2 does not know that <main> or <article> ends the head.
    etree.strip_tags(page, "head")
    return page


def names(element: Element) -> set[str]:
    """Returns an element's classes and roles."""
    values = (element.get(name, "") for name in ("class", "role", "epub:type"))
    return set(" ".join(values).lower().split())


def remove(page: Element, elements: Iterable[Element]) -> None:
    """Removes the elements from the page, and keeps the text that follows each."""
    for element in list(elements):
        element.tag = "removed"
    etree.strip_elements(page, "removed", with_tail=False)


def is_unseen(element: Element) -> bool:
    """Tells whether an element is no part of the text: hidden, a control or a note's mark."""
    if element.tag in _UNSEEN_TAGS:
        return True
    if not element.attrib or element.tag in ("html", "body"):
        return False
    hidden = element.get("hidden") in ("", "hidden") or _HIDING_STYLE.search(
        element.get("style", "")
    )
    found = names(element)
    return bool(hidden or found & _MARKS or (element.tag == "sup" and "reference" in found))


def text_of(root: Element) -> str:
    """Returns the text that an element shows.

    Paragraphs have an empty line between them, and a table's cells a space.
    """
    lines: list[str] = []
    pieces: list[str] = []
    owed = preformatted = 0
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        starts, tag = event == "start", str(element.tag)
        if starts and is_unseen(element):
            walk.skip_subtree()
            continue
        if tag in _BREAKS or (element is root and not starts):
            line = "".join(pieces)
            pieces.clear()
            if line := line.strip("\r\n") if preformatted else _SPACES.sub(" ", line).strip():
                lines.append("\n" * owed + line)
                owed = 0
            owed = max(owed, _BREAKS.get(tag, 0))
        elif tag in ("td", "th"):
            pieces.append(" ")
        if tag == "pre":
            preformatted = max(0, preformatted + (1 if starts else -1))
        pieces.append((element.text if starts else element.tail) or "")
    return "".join(lines).strip()


def link_share(element: Element) -> float:
    """Measures the share of an element's text that is the text of links."""
    linked = sum(_letters(link) for link in element.iter("a") if link.get("href"))
    return linked / max(1, _letters(element))


def _letters(element: Element) -> int:
    return sum(map(str.isalpha, "".join(element.itertext())))
