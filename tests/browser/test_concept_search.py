import sys
import unicodedata

import pytest

from tagger.domain.taxonomy.name_search import folded
from tagger.resources import asset_text
from tests.support.concept_searches import FOUND, NAMES


@pytest.fixture
def scripts(page):
    """An empty page with the scripts of the search."""
    page.route(
        "http://127.0.0.1:1/", lambda route: route.fulfill(content_type="text/html", body="")
    )
    page.goto("http://127.0.0.1:1/")
    page.add_script_tag(content=asset_text("folding.js") + asset_text("concepts.js"))
    return page


def search(page, names, queries):
    rows = [[str(number), name, [], ""] for number, name in enumerate(names)]
    return page.evaluate(
        """([rows, queries]) => {
            const concepts = new Concepts({ languages: [], merged: [], rows });
            return queries.map((query) => concepts.search(query).map((each) => each.label));
        }""",
        [rows, queries],
    )


def test_the_browser_finds_the_shared_cases(scripts):
    assert search(scripts, NAMES, list(FOUND)) == [[name] for name in FOUND.values()]


def test_a_name_with_the_typed_signs_comes_first(scripts):
    names = ["Cats", "C# programming", "C#", "C", "Modern C++", "€ coins"]
    found = search(scripts, names, ["c++", "C# prog", "C", "€", "%"])
    assert [each[:1] for each in found] == [
        ["Modern C++"],
        ["C# programming"],
        ["C"],
        ["€ coins"],
        [],
    ]


def test_the_browser_folds_every_character_as_the_server_does(scripts):
    """Cherokee folds to capitals in Python and to small letters here, which finds the same."""
    known = (chr(code) for code in range(sys.maxunicode) if unicodedata.name(chr(code), ""))
    texts = [f"a{each}b" for each in known if each != "\n"]
    there = scripts.evaluate("(all) => all.split('\\n').map(folded).join('\\n')", "\n".join(texts))
    pairs = zip(texts, there.split("\n"), strict=True)
    assert [text for text, theirs in pairs if theirs != folded(text).lower()] == []
