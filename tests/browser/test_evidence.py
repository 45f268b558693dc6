from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR
from tagger.domain.tagging.suggestions import Evidence, NameMatch, SimilarDocument
from tagger.services.intake import extract, store_file
from tagger.services.review import reviews
from tagger.services.review.corrections import SHOWN_CHARACTERS
from tagger.services.taxonomy.taxonomies import import_taxonomy
from tests.browser.steps import at_the_desk, button, concept, tag
from tests.support import samples
from tests.support.proposals import propose, ticked
from tests.support.samples import SHIPS, STARS

MARKUP = "<img src=http://other.example/a> **b**"


def test_the_evidence_in_a_text(page, home, entry, add_records):
    passage, filler = f"{STARS}\f{MARKUP}", f"{SHIPS}\n\n" * 80
    text = f"{filler}{passage}\n\n{filler * (SHOWN_CHARACTERS // len(filler))}The last words."
    add_records(
        [
            {"id": "d", "title": "Ferns at sea", "text": text},
            {"id": "a/b?c&d", "title": MARKUP, "text": STARS, "labels": ["astronomy"]},
        ]
    )
    # The link to a similar document must not fall back on the newest taxonomy.
    import_taxonomy(home, OPERATOR, "newer.csv", b"id,label\na,Alone\n", "newer")
    names = [NameMatch("Astronomers", 3), NameMatch(MARKUP, 1)]
    similar = [SimilarDocument("a/b?c&d", MARKUP, 0.82)]
    suggestions = [
        ticked("science", Evidence("", None, [], [])),
        ticked("astronomy", Evidence(passage, None, names, similar)),
        ticked("botany", Evidence("Ferns", None, [], [])),
        ticked("painting", Evidence("The last words.", None, [], [])),
        ticked("music"),
    ]
    propose(home, entry, "d", suggestions)
    with at_the_desk(page, home, "/review?taxonomy=subjects"):
        details, found = page.get_by_role("region", name="About the concept"), page.locator("mark")
        expect(tag(page, "Astronomy")).to_be_focused()
        for shown in (f"{STARS} {MARKUP}", "Astronomers \u00d7 3", f"{MARKUP} \u00d7 1", "82%"):
            expect(details).to_contain_text(shown)
        # A document opens at its beginning.
        expect(found).to_have_text(f"{STARS} {MARKUP}")
        expect(found).not_to_be_in_viewport()
        page.locator(".tag .label", has_text="Astronomy").click()
        expect(found).to_be_in_viewport()

        with page.expect_popup() as opened:
            details.get_by_role("link", name=MARKUP).click()
        expect(opened.value.get_by_role("heading", name=MARKUP)).to_be_visible()
        expect(concept(opened.value, "Astronomy")).to_be_checked()
        opened.value.close()

        tag(page, "Astronomy").press("ArrowDown")
        expect(found).to_have_text("Ferns")
        expect(page.get_by_role("heading", name="Ferns at sea").locator("mark")).to_be_visible()
        page.keyboard.press("ArrowDown")
        expect(details).to_contain_text("Beyond the part that is shown")
        expect(found).to_have_count(0)
        tag(page, "Music").uncheck()
        button(page, "Save and next").click()
        expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
    saved = reviews.view_document(home, entry, "d").review
    assert set(saved.labels) == {"astronomy", "botany", "painting"}


def test_a_passage_leads_to_its_page(page, home, entry, parser):
    paper = samples.pdf(*[SHIPS] * 10, STARS, SHIPS)
    id_ = store_file.add_file(home, OPERATOR, "paper.pdf", paper).id
    extract.read_document(home, parser, id_)
    propose(home, entry, id_, [ticked("astronomy", Evidence("follow a comet", 11, [], []))])
    with at_the_desk(page, home):
        passage, image = page.get_by_role("button", name="Page 11"), page.get_by_alt_text("Page 11")
        expect(image).not_to_be_in_viewport()
        passage.click()
        expect(image).not_to_have_js_property("naturalWidth", 0)
        expect(image).to_be_in_viewport(ratio=0.5)
        expect(page.locator(".page").nth(10).locator("mark")).to_be_in_viewport()
        button(page, "Text").click()
        expect(page.locator("mark")).to_have_text("follow a comet")
        expect(page.locator("mark")).to_be_in_viewport()
