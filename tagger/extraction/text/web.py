"""Reads a web page: its article, without the site around it."""

import re
from copy import deepcopy
from typing import cast

from lxml import etree, html

from tagger.domain.documents import WORD, Extraction
from tagger.errors import InputError
from tagger.extraction.finishing import finish
from tagger.extraction.text import hypertext
from tagger.extraction.titles import usable
from tagger.markup import Element

FEWEST_LINKS = 3  # of a menu
MENU_LINK_SHARE = 0.75
SHELL_WORDS = 60  # a page with more has something to say
DEEPEST_ARTICLE = 150  # levels; the search takes time by their square
LONGEST_ARTICLE = 500_000  # characters; beside more, what is left of the site weighs nothing

_FURNITURE = {
    *("navigation", "contentinfo", "menubar", "navbar", "nav", "navbox", "navheader", "navfooter"),
    *("breadcrumb", "breadcrumbs", "cookie-banner"),
}
_FURNITURE_ROLES = {"banner", "search", "dialog", "menu"}  # as classes, they can be anything
_SEPARATOR = re.compile(r" (?:[-|\u2013\u2014·•»]|::) ")
_NEEDS_SCRIPTS = re.compile(
    r"(enable|activate|turn on|requires?|needs?|without) javascript|javascript (is|must|enabled)"
    r"|\Aloading\W*\Z",
    re.IGNORECASE,
)
_ERROR_TITLE = re.compile(
    r"(error )?[45]\d\d\W+(\w+ )?(not found|forbidden|error|unavailable|gateway|unauthorized).*"
    r"|(page )?not found|access denied|just a moment\W*|attention required.*|redirecting\W*",
    re.IGNORECASE,
)
_SAVE_AGAIN = "Open the article in a browser, and save or print it from there."


def read_page(source: str) -> Extraction:
    page = hypertext.parse(source)
    title, shell = _title(page), _shell(page)
    pictures = len(page.findall(".//img"))
    shown = deepcopy(page)
    hypertext.remove(shown, filter(hypertext.is_unseen, shown.iter()))
    hypertext.remove(shown, filter(_is_furniture, shown.iter()))
    beside_furniture = hypertext.text_of(shown)
    body = _article(shown) or beside_furniture
    if len(WORD.findall(body[:5000])) < SHELL_WORDS:
        if _ERROR_TITLE.fullmatch(title):
            shell = "an error page"
        elif page.find(".//script") is not None and (not body or _NEEDS_SCRIPTS.search(body)):
            shell = "a page that JavaScript fills in"
        if shell:
            raise InputError(f"It is {shell}, without the article. {_SAVE_AGAIN}")
    body = body or hypertext.text_of(page)
    # A site's icons are no pictures of pages.
    return finish(body, title, 0 if body else pictures)


def _shell(page: Element) -> str:
    """Says what kind of page it is, should it have hardly any text."""
    if page.xpath("//input[@type='password'][not(ancestor::nav|ancestor::header|ancestor::aside)]"):
        return "a sign-in page"
    return "a set of frames" if page.find(".//frameset") is not None else ""


def _is_furniture(element: Element) -> bool:
    if element.tag in ("html", "body", "main"):
        return False
    role = element.get("role")
    named = hypertext.names(element) & _FURNITURE or role in _FURNITURE_ROLES
    if element.tag in ("nav", "dialog") or named:
        # An unclosed menu, or a wrapper that is named after one, holds the article.
        return not element.xpath(".//main|.//article|.//h1") or role == "banner"
    if element.tag in ("header", "footer", "aside"):
        within = element.xpath("ancestor::article|ancestor::main|ancestor::section")
        return not within and element.find(".//a[@href]") is not None
    return False


def _is_menu(element: Element) -> bool:
    links = element.findall(".//a[@href]")
    return len(links) >= FEWEST_LINKS and hypertext.link_share(element) > MENU_LINK_SHARE


def _article(page: Element) -> str:
    if page.xpath("/*" * DEEPEST_ARTICLE):
        return ""
    outward = page.xpath("count(//a[@href][not(starts-with(@href, '#'))])")
    hypertext.remove(page, filter(_is_menu, page.iter("ul", "ol", "dl", "p", "td", "table")))
    whole = hypertext.text_of(page)
    if outward < FEWEST_LINKS or len(whole) > LONGEST_ARTICLE:  # a document saved as HTML
        return whole
    import trafilatura

    headings = {hypertext.text_of(heading) for heading in page.iter(*hypertext.HEADINGS)}
    etree.strip_tags(page, "code")  # it would give each a line of its own
    found = trafilatura.extract(
        cast(html.HtmlElement, page),
        output_format="html",
        include_comments=False,
        favor_recall=True,
    )
    article = hypertext.text_of(hypertext.parse(found or ""))
    return _with_headings(article, whole, headings) or whole


def _with_headings(article: str, whole: str, headings: set[str]) -> str:
    """Puts the headings that an article lost back above their paragraphs.

    Where no element is marked as the article, trafilatura keeps only the paragraphs.
    """
    lines = article.split("\n")
    kept = set(lines)
    above: dict[str, list[str]] = {}
    waiting: list[str] = []
    for line in filter(None, whole.split("\n")):
        if line not in headings:
            above.setdefault(line, waiting)
            waiting = []
        elif line not in kept:
            waiting += [line, ""]
    return "\n".join(each for line in lines for each in (*above.pop(line, ()), line))


def _title(page: Element) -> str:
    meta = {
        (tag.get("name") or tag.get("property") or "").lower(): tag.get("content", "")
        for tag in page.iter("meta")
    }
    if cited := usable(meta.get("citation_title") or meta.get("dc.title", "")):
        return cited
    stated = usable(page.findtext(".//title") or "") or usable(meta.get("og:title", ""))
    headings = [usable(hypertext.text_of(tag)) for tag in page.xpath("(//h1|//h2)[position()<20]")]
    if not stated:
        return next(filter(None, headings), "") if page.find(".//h1") is not None else ""
    parts = _SEPARATOR.split(stated)
    without_site = stated[: -len(parts[-1]) - 3].strip(" :") if len(parts) > 1 else stated
    site = meta.get("og:site_name")
    # The site's name can be a heading too, but it comes before the article's.
    for heading in reversed(headings):
        if heading != site and heading in (stated, without_site, *parts):
            return heading
    return parts[-1] if parts[0] == site else without_site
