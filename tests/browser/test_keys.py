from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.taxonomy.edits import Merge
from tagger.services.review import reviews
from tests.browser.steps import accessibility_faults, at_the_desk, button, concept, paper, tag
from tests.support.editing import edit
from tests.support.proposals import propose, ticked
from tests.support.servers import eventually

START = 1_800_000_000
# The keys for each document, which is proposed Botany and offered Painting, and the tags they give.
TYPED = [
    ("\n", {"botany"}),
    ("x/astro\n\n", {"astronomy"}),
    ("b\n", {"science"}),
    ("bn\n", {"botany"}),
    ("aa\n", {"botany", "painting"}),
    ("21\n", {"painting"}),
    ("0\n", set()),
    ("xa0uu\n", set()),
    ("0/music\nn\n", {"acoustics"}),
    ("0/local\nn \n", {"shelf-a"}),
    ("0/local\nn\n\n", {"shelf-a"}),
    ("eA new title\nx\n", set()),
    ("X/Collection b\ncSee the xerox, 2nd ed.\n\n", {"shelf-b"}),
]


@pytest.fixture
def desk(page, home, entry, add_records):
    """Opens a queue of documents with these ids, and gives a way to read their reviews."""
    # The clock stands still, so that no wait counts as slow.
    page.clock.set_fixed_time(START)

    def open_with(*ids):
        add_records([{"id": id_, "text": f"The text of {id_}."} for id_ in ids])
        for id_ in ids:
            propose(home, entry, id_, [ticked("botany"), Suggestion("painting", "", 0.2, False)])
        opened.enter_context(at_the_desk(page, home))
        expect(tag(page, "Botany")).to_be_focused()
        expect(page.locator(".stage")).not_to_have_attribute("aria-busy", "true")
        return lambda id_: reviews.view_document(home, entry, id_).review

    with ExitStack() as opened:
        yield open_with


def test_keys_typed_faster_than_documents_load(page, desk):
    review = desk(*(ids := [f"d{number}" for number in range(len(TYPED))]), "doubled")
    page.keyboard.type("".join(keys for keys, _ in TYPED))
    expect(paper(page)).to_contain_text("doubled")
    assert [set(review(id_).labels) for id_ in ids] == [tags for _, tags in TYPED]
    assert review(ids[-1]).note == "See the xerox, 2nd ed."

    page.keyboard.press("Enter")
    expect(page.get_by_text("too soon after the last one")).to_be_visible()
    assert review("doubled") is None


def test_keys_during_a_slow_save_are_dropped_and_undo_goes_back(page, desk):
    review = desk("first", "skipped", "last")
    saves = []
    page.route("**/tags?*", lambda route: saves.append(route), times=1)
    page.keyboard.press("Control+Enter")
    page.keyboard.type("x-ray\n")
    page.clock.set_fixed_time(START + 5)
    eventually(lambda: page.title() and saves)[0].continue_()
    expect(page.get_by_text("keys that you typed meanwhile were not used")).to_be_visible()
    expect(paper(page)).to_contain_text("skipped")
    expect(tag(page, "Botany")).to_be_checked()
    page.keyboard.type("/music")
    page.keyboard.press("Escape")
    expect(tag(page, "Botany")).to_be_focused()
    page.keyboard.press("s")
    expect(paper(page)).to_contain_text("last")
    assert review("skipped") is None

    # Undo goes back through the documents, and a save then returns to where the desk was.
    page.keyboard.type("uu")
    expect(paper(page)).to_contain_text("first")
    page.keyboard.type("b\n")
    expect(paper(page)).to_contain_text("last")
    assert review("first").labels == ("science",)


def test_other_layouts_the_help_and_the_tree(page, desk):
    review = desk("skipped", "last")
    page.keyboard.press("s")
    expect(paper(page)).to_contain_text("last")
    # A Cyrillic layout has "ч" where "x" is.
    tag(page, "Botany").dispatch_event("keydown", {"key": "ч", "code": "KeyX"})
    expect(tag(page, "Botany")).not_to_be_checked()
    page.keyboard.press("Control+z")
    expect(tag(page, "Botany")).to_be_checked()

    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("broader concept")
    assert accessibility_faults(page) == []
    page.keyboard.press("Escape")
    for key in ("t", "Home", "ArrowLeft", "ArrowRight", "ArrowRight", "Space"):
        page.keyboard.press(key)
    expect(concept(page, "Astronomy")).to_be_checked()
    expect(concept(page, "Science")).to_have_attribute("aria-expanded", "true")
    page.keyboard.press("Control+Enter")
    button(page, "Go through them again").click()
    expect(paper(page)).to_contain_text("skipped")
    assert review("last").labels == ("astronomy", "botany")


def test_an_unsaved_tick_follows_a_merge_and_a_save_without_reply_is_repeated(page, home, desk):
    review = desk("only")
    page.keyboard.type("0/painting\n")
    edit(home, Merge("painting", "music"))
    page.reload()
    expect(tag(page, "Music")).to_be_checked()
    page.route("**/tags?*", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.type("/astro")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
    assert review("only").labels == ("astronomy", "music")


def test_going_back_works_while_an_empty_desk_looks_for_a_document(page, desk):
    desk("only")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
    looks = []
    page.route("**/queue/next?*", lambda route: looks.append(route), times=1)
    eventually(lambda: page.title() and looks)  # routes are handled during calls to the page
    page.keyboard.press("u")
    looks[0].continue_()
    expect(paper(page)).to_contain_text("only")
