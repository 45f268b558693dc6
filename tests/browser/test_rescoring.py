"""The page's clock stands still here, so that a slow machine cannot use up the two seconds."""

import pytest
from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR
from tagger.domain.tagging.suggestions import Evidence, WeightedSentence
from tagger.services.review import reviews
from tests.browser.steps import at_the_desk, button, concept
from tests.support.proposals import propose, ticked
from tests.support.samples import SHIPS, STARS
from tests.support.servers import eventually

START = 1_800_000_000


@pytest.fixture
def first_proposal(page, home, entry, add_records):
    add_records([{"id": "before", "text": SHIPS}, {"id": "d", "text": STARS}])
    propose(home, entry, "before", [ticked("music")])
    page.clock.set_fixed_time(START)
    return propose(home, entry, "d", [ticked("botany")])


def saved_review(page, home, entry):
    button(page, "Save and next").click()
    return eventually(lambda: reviews.view_document(home, entry, "d").review)


def test_the_next_document_takes_the_newer_proposal(page, home, entry, first_proposal):
    with at_the_desk(page, home):
        expect(concept(page, "Music")).to_be_checked()
        page.keyboard.press("Control+Enter")
        expect(concept(page, "Botany")).to_be_checked()
        tags = [ticked("astronomy", Evidence(STARS, None, [], []))]
        newer = propose(home, entry, "d", tags, [WeightedSentence(1, [("comet", 0.5)])])
        expect(concept(page, "Astronomy")).to_be_checked()
        expect(concept(page, "Botany")).not_to_be_checked()
        expect(page.get_by_role("checkbox")).to_have_count(1)
        expect(page.locator(".details")).to_contain_text(STARS)
        expect(page.locator(".evidence mark")).to_have_text("comet")
        review = saved_review(page, home, entry)
    assert (review.labels, review.proposal_pk) == (("astronomy",), newer)


def test_rows_under_the_pointer_keep_their_places(page, home, entry, first_proposal):
    reviews.save_review(home, OPERATOR, entry, "before", [])
    with at_the_desk(page, home):
        page.get_by_role("checkbox", name="Botany").hover()
        propose(home, entry, "d", [ticked("astronomy")])
        expect(page.locator(".tag .label")).to_have_text(["Botany", "Astronomy"])


def test_a_first_proposal_opens_the_tree_under_the_pointer(page, home, entry, add_records):
    add_records([{"id": "d", "text": STARS}])
    page.clock.set_fixed_time(START)
    with at_the_desk(page, home):
        concept(page, "Arts").hover()
        propose(home, entry, "d", [ticked("astronomy")])
        expect(concept(page, "Astronomy")).to_be_checked()


def tick_from_the_search(page):
    page.get_by_label("Search concepts").fill("painting")
    page.keyboard.press("Enter")


@pytest.mark.parametrize(
    ("meanwhile", "labels"),
    [
        (tick_from_the_search, {"botany", "painting"}),
        (lambda page: page.keyboard.press("ArrowDown"), {"botany"}),
        (lambda page: page.clock.set_fixed_time(START + 3), {"botany"}),
    ],
    ids=["a tick", "a move in the list", "three seconds"],
)
def test_the_proposal_on_screen_stays(page, home, entry, first_proposal, meanwhile, labels):
    polls = []
    page.route("**/desk/sheet?*text=false", lambda route: polls.append(route))
    with at_the_desk(page, home):
        button(page, "Save and next").click()
        expect(concept(page, "Botany")).to_be_checked()
        eventually(lambda: page.title() and polls)  # routes are handled during calls to the page
        newer = propose(home, entry, "d", [ticked("astronomy")])
        meanwhile(page)
        with page.expect_response("**/desk/sheet?*text=false") as reply:
            polls[0].continue_()
        assert reply.value.json()["proposal"] == newer
        review = saved_review(page, home, entry)
    assert (set(review.labels), review.proposal_pk) == (labels, first_proposal)
