import pytest

from tagger.errors import InputError, TooLargeError
from tests.support.files.packages import lines, read
from tests.support.samples import SHIPS, STARS

LINKS = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "Shop", "About"))
RUSSIAN = "Национальная библиотека хранит редкие рукописи и старые книги."


def page(body, head=""):
    return f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>"


@pytest.mark.parametrize("paragraphs", [1, 12])
@pytest.mark.parametrize(
    "site",
    [
        f"<header>Sky News<nav><ul>{LINKS}</ul></nav></header><main>{{}}</main>"
        '<footer>All rights reserved. <a href="/terms">Terms</a></footer>',
        f"<div><ul>{LINKS}</ul></div><div>{{}}</div><script>track('visit')</script>",
        f"<table><tr><td><ul>{LINKS}</ul></td><td>{{}}</td></tr></table>",
    ],
    ids=["marked", "divs", "table"],
)
def test_the_article_without_its_menus(site, paragraphs):
    texts = [f"{STARS} That was on night {number}." for number in range(paragraphs)]
    article = "<h1>Comets</h1>" + "".join(f"<p>{text}</p>" for text in texts)
    assert lines(page(site.format(article))) == ["Comets", *texts]


def test_a_document_saved_as_html_is_read_whole():
    body = (
        "<h1>Tides</h1><p>High\n <b>wa</b>ter<br>at <del>six</del> noon"
        '<p style="display: none">Unseen<table><tr><td>Mon<td>4 m</table></html><p>Low water'
    )
    assert lines(page(body)) == ["Tides", "High water", "at noon", "Mon 4 m", "Low water"]


def test_an_everyday_word_as_a_class_hides_nothing():
    body = f'<div role="search">Find</div><div class="page search">{SHIPS}</div><p>{STARS}</p>'
    assert lines(page(body)) == [SHIPS, STARS]


def test_a_page_of_links_is_not_empty():
    assert lines(page(f"<ul>{LINKS}</ul>")) == ["Home", "Shop", "About"]


@pytest.mark.parametrize(
    ("head", "headings", "title"),
    [
        ("<title>Comets - Wikipedia</title>", "", "Comets"),
        ("<title>Sky News | Comets</title>", "<h1>Sky News</h1><h2>Comets</h2>", "Comets"),
        ("<title>Comets - a history</title>", "<h1>Comets - a history</h1>", "Comets - a history"),
        ("<title>Untitled Document</title>", "<h1>Comets</h1>", "Comets"),
        ('<title>Item 7</title><meta name="citation_title" content="Comets">', "", "Comets"),
    ],
)
def test_titles(head, headings, title):
    assert read(page(f"{headings}<p>{STARS}</p>", head)).text.title == title


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251", "utf-16"])
@pytest.mark.parametrize("label", ["", "utf-8"])
def test_a_missing_or_wrong_charset(encoding, label):
    head = f'<meta charset="{label}">' if label else ""
    assert lines(page(f"<p>{RUSSIAN}</p>", head).encode(encoding)) == [RUSSIAN]


@pytest.mark.parametrize(
    "source",
    [
        f'<?xml version="1.0"?><!-- saved --><html xmlns="http://www.w3.org/1999/xhtml">{SHIPS}',
        f"<DIV>{SHIPS}</DIV>",
        f"<DOCUMENT>\n{page(SHIPS)}\n</DOCUMENT>",
        page("<font size=2>" * 3000 + SHIPS),
        f'<!DOCTYPE html><meta charset="utf-8"><main><p>{SHIPS}</p></main>',
    ],
    ids=["xhtml", "fragment", "wrapped", "open fonts", "no body tag"],
)
def test_other_shapes_of_html(source):
    assert lines(source) == [SHIPS]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (page('<h1>Welcome</h1><form>Name <input> Password <input type="password">'), "sign-in"),
        (
            page(f'<nav>{LINKS}</nav><div id="root"></div><script src="a.js"></script>'),
            "JavaScript",
        ),
        (page("<p>Please enable JavaScript to go on.</p><script></script>"), "JavaScript"),
        (page("<h1>Not Found</h1>", "<title>404 Not Found</title>"), "error page"),
        ('<html><frameset><frame src="a.html"></frameset></html>', "frames"),
        (page('<img src="scan.png">'), "pictures"),
    ],
    ids=lambda value: value[:12],
)
def test_a_shell_is_not_the_article(source, cause):
    with pytest.raises(InputError, match=cause):
        read(source)


def test_nesting_is_limited_and_never_cuts_the_text():
    with pytest.raises(TooLargeError, match="nested"):
        read(page(STARS + "<div>" * 3000 + SHIPS))
