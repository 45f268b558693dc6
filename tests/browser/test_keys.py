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


def test_keys_typed_faster_than_documents_load(page, home, entry, add_records):
    ids = [f"d{number}" for number in range(len(TYPED) + 3)]
    add_records([{"id": id_, "text": f"The text of {id_}."} for id_ in ids])
    for id_ in ids:
        propose(home, entry, id_, [ticked("botany"), Suggestion("painting", "", 0.2, False)])

    def review(id_):
        return reviews.view_document(home, entry, id_).review

    # The clock stands still, so that no wait counts as slow.
    page.clock.set_fixed_time(START)
    with at_the_desk(page, home):
        expect(tag(page, "Botany")).to_be_focused()
        expect(page.locator(".stage")).not_to_have_attribute("aria-busy", "true")
        page.keyboard.type("".join(keys for keys, _ in TYPED))
        doubled, skipped, last = ids[-3:]
        expect(paper(page)).to_contain_text(doubled)
        assert [set(review(id_).labels) for id_ in ids[:-3]] == [tags for _, tags in TYPED]
        assert review(ids[-4]).note == "See the xerox, 2nd ed."

        page.keyboard.press("Enter")
        expect(page.get_by_text("too soon after the last one")).to_be_visible()
        assert review(doubled) is None

        saves = []
        page.route("**/tags?*", lambda route: saves.append(route), times=1)
        page.keyboard.press("Control+Enter")
        page.keyboard.type("x-ray\n")
        page.clock.set_fixed_time(START + 5)
        eventually(lambda: page.title() and saves)[0].continue_()
        expect(page.get_by_text("keys that you typed meanwhile were not used")).to_be_visible()
        expect(paper(page)).to_contain_text(skipped)
        expect(tag(page, "Botany")).to_be_checked()
        page.keyboard.type("/music")
        page.keyboard.press("Escape")
        expect(tag(page, "Botany")).to_be_focused()
        page.keyboard.press("s")
        expect(paper(page)).to_contain_text(last)
        assert review(skipped) is None

        # Undo goes back through the documents, and a save then returns to where the desk was.
        page.keyboard.type("uu")
        expect(paper(page)).to_contain_text(doubled)
        page.keyboard.type("b\n")
        expect(paper(page)).to_contain_text(last)
        assert review(doubled).labels == ("science",)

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
        expect(paper(page)).to_contain_text(skipped)
        assert review(last).labels == ("astronomy", "botany")

        # An unsaved tick follows a merge, and a save whose reply is lost can be repeated.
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
        assert review(skipped).labels == ("astronomy", "music")
        page.keyboard.press("u")
        expect(paper(page)).to_contain_text(skipped)
