from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.services.accounts import accounts
from tagger.services.documents import lookup
from tagger.services.intake import extract, store_file
from tagger.services.review import reviews
from tagger.services.review.corrections import correct_text
from tagger.services.tagging.backlog import Backlog
from tagger.services.tagging.live_models import LiveModels
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tests.browser.steps import (
    accessibility_faults,
    at_the_desk,
    button,
    concept,
    paper,
    submit_account,
    tag,
)
from tests.support.proposals import propose, ticked
from tests.support.records import add_rows
from tests.support.samples import PASSWORD, SHIPS, STARS, TAXONOMY
from tests.support.unread import accept_unread_tags

MARKUP = "<img src=http://other.example/a> ![b](http://other.example/b) **c**"
ODD_ID = "a/b?c"
TRANSLATED = """id\tparent\tlabel\tlabel_de\tsynonyms\tnotation\tnote
art\t\tArt\tKunst\t\t700\t
maps\t\tMaps\t\t\t912\t
ores\tart\tSmelting\tErzschmelze\tŁódź furnaces\t007.5\tNot for mining.
ores\tmaps\tSmelting\tErzschmelze\tŁódź furnaces\t007.5\tNot for mining.
"""


def add(home, *rows):
    add_rows(home, rows)
    return find_taxonomy(home)


@pytest.fixture
def odd(home):
    """A document with markup in its title, its text and its proposed tag. Gives the taxonomy."""
    import_taxonomy(home, OPERATOR, "t.tsv", TAXONOMY + f"odd\t\t{MARKUP}\n".encode())
    entry = add(home, {"id": ODD_ID, "title": MARKUP, "text": f"{STARS}\f{MARKUP}"})
    propose(home, entry, ODD_ID, [ticked("odd")])
    return entry


def test_edits_outlast_a_reload_and_markup_stays_text(page, home, odd):
    with at_the_desk(page, home):
        expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
        expect(page.get_by_role("link", name="Admin")).to_have_count(0)
        expect(concept(page, MARKUP)).to_be_checked()
        concept(page, MARKUP).click()
        for key in ("Home", "ArrowRight", "ArrowDown", "ArrowDown", "Space"):
            page.keyboard.press(key)
        page.get_by_label("Note").fill(MARKUP)
        button(page, "Correct").click()
        page.get_by_label("Title", exact=True).fill("Comets")
        page.get_by_label("Text", exact=True).press("Control+End")
        page.keyboard.type(" Added.")

        # A colleague gets there first, and the page is reloaded.
        reviews.save_review(home, OPERATOR, odd, ODD_ID, ["music"])
        page.reload()
        expect(concept(page, "Botany")).to_be_checked()
        expect(tag(page, MARKUP)).not_to_be_checked()
        expect(page.get_by_text("your own ticks, not yet saved")).to_be_visible()
        button(page, "Open").click()
        assert accessibility_faults(page) == []
        button(page, "Save correction").click()
        expect(page.get_by_role("heading", name="Comets")).to_be_visible()
        stored = lookup.document_text(home, lookup.find_document(home, ODD_ID))
        assert stored.body == f"{STARS}\f{MARKUP} Added."
        for _ in range(2):
            with page.expect_response("**/tags?*") as reply:
                button(page, "Save and next").click()
            assert reply.value.status == 409
            expect(page.get_by_text("It has: Music")).to_be_visible()
        button(page, "Replace with mine").click()
        expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
        saved = reviews.view_document(home, odd, ODD_ID).review
        assert (saved.labels, saved.note) == (("botany",), MARKUP)


def test_the_history_shows_markup_as_text(page, home, odd):
    reviews.save_review(home, OPERATOR, odd, ODD_ID, ["music"])
    correct_text(home, OPERATOR, ODD_ID, 0, "Comets", None)
    reviews.save_review(home, OPERATOR, odd, ODD_ID, ["botany"], note=MARKUP)
    with at_the_desk(page, home, f"/document?id={quote(ODD_ID)}"):
        button(page, "History").click()
        expect(page.get_by_role("dialog").get_by_role("listitem")).to_contain_text(
            [f"Note: {MARKUP}", f"Earlier title: {MARKUP}", "Added: Music", "Added by"]
        )
        assert accessibility_faults(page) == []
        button(page, "Close").click()
        expect(page.get_by_role("dialog")).to_be_hidden()


def test_cancelling_drops_an_edit_and_a_failed_save_keeps_it(page, home, odd):
    reviews.save_review(home, OPERATOR, odd, ODD_ID, ["botany"])
    with at_the_desk(page, home, f"/document?id={quote(ODD_ID)}") as server:
        concept(page, "Botany").click()
        button(page, "Cancel").click()
        expect(page.get_by_role("heading", name="Library")).to_be_visible()
        page.go_back()
        expect(concept(page, "Botany")).to_be_checked()
        concept(page, "Science").click()
        expect(concept(page, "Botany")).to_be_checked()
        tag(page, "Botany").focus()

        page.route("**/tags?*", lambda route: route.abort())
        page.keyboard.type("b\n")
        expect(page.get_by_role("alert")).to_contain_text("The server did not answer")
        expect(tag(page, "Science")).to_be_checked()
        page.goto(f"{server.url}/document?id=none")
        expect(page.get_by_role("alert")).to_contain_text("no document with the id none")


def test_late_work_disturbs_no_reviewer(page, home, entry, add_records, parser):
    older = store_file.add_file(home, OPERATOR, "older.txt", SHIPS.encode())
    add_records([{"id": "d", "text": STARS}])
    with at_the_desk(page, home):
        expect(page.get_by_text("Suggestions are on their way")).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("Nothing is ticked")
        search = page.get_by_label("Search concepts")
        search.fill("astro")
        extract.read_document(home, parser, older.id)
        Backlog(home, LiveModels(home)).score_waiting(entry)
        expect(concept(page, "Astronomy")).to_be_checked()
        expect(paper(page)).to_contain_text(STARS)
        expect(search).to_have_value("astro")
        expect(search).to_be_focused()
        button(page, "Save and next").click()
        expect(paper(page)).to_contain_text(SHIPS)
        view = reviews.view_document(home, entry, "d")
        assert view.review.proposal_pk == view.proposal.pk


def test_the_tree_and_its_search(page, home):
    many = "".join(f"m{number}\tmaps\tSheet {number}\t\t\t\t\n" for number in range(700))
    import_taxonomy(home, OPERATOR, "t.tsv", (TRANSLATED + many).encode())
    propose(home, add(home, {"id": "d", "text": STARS}), "d", [ticked("ores")])
    page.add_init_script("Object.defineProperty(navigator, 'language', {value: 'de-AT'})")
    page.emulate_media(color_scheme="dark")
    with at_the_desk(page, home):
        expect(concept(page, "Erzschmelze")).to_have_count(2)
        for implied in ("Kunst", "Maps"):
            expect(concept(page, implied)).to_be_checked()
            expect(concept(page, implied)).to_contain_class("implied")
        details = page.get_by_role("region", name="About the concept")
        expect(details).to_contain_text("Not for mining.")
        assert accessibility_faults(page) == []
        page.get_by_label("Language of the labels").select_option("")
        expect(tag(page, "Smelting")).to_be_checked()

        search = page.get_by_label("Search concepts")
        for query in ("LODZ", "erzschm", "007.5"):
            search.fill(query)
            expect(page.get_by_role("treeitem")).to_have_count(1)
            expect(concept(page, "Smelting")).to_be_visible()
        search.fill("sheet")
        page.get_by_role("tree").press("End")
        expect(concept(page, "Sheet 699")).to_have_attribute("aria-setsize", "700")

        search.fill("Cartouches")
        assert accessibility_faults(page) == []
        button(page, "Propose it").click()
        with page.expect_response("**/concept-requests?*") as reply:
            page.keyboard.press("Enter")
        assert reply.value.request.post_data_json["label"] == "Cartouches"
        expect(page.get_by_text("Your proposal is with the admins")).to_be_visible()


def test_two_reviewers_and_the_filters(page, new_page, home, entry, add_records):
    rows = {"first": ("en", "music"), "second": ("en", "music"), "third": ("de", "music")}
    rows |= {"fourth": ("en", "botany"), "blind": ("fr", "painting")}
    add_records([{"id": id_, "text": f"The {id_}.", "lang": rows[id_][0]} for id_ in rows])
    for id_, (_, subject) in rows.items():
        propose(home, entry, id_, [ticked(subject)])
    accept_unread_tags(home, entry, "blind", sampled=True)
    accounts.add_user(home, OPERATOR, "colleague", AccountRole.REVIEWER, PASSWORD)
    with at_the_desk(page, home) as server:
        expect(paper(page)).to_have_text("The first.")
        other = new_page()
        submit_account(other, f"{server.url}/review", "colleague")
        expect(paper(other)).to_have_text("The second.")
        other.goto(f"{server.url}/document?id=first")
        expect(other.get_by_text("desk has this document open too")).to_be_visible()
        other.close()

        page.get_by_label("Document language").select_option("de")
        expect(paper(page)).to_have_text("The third.")
        button(page, "All branches").click()
        concept(page.get_by_role("dialog"), "Science").click()
        expect(page.get_by_text("Nothing is waiting under these filters")).to_be_visible()
        page.get_by_label("Document language").select_option("")
        expect(paper(page)).to_have_text("The fourth.")
        page.reload()
        expect(paper(page)).to_have_text("The fourth.")
        page.keyboard.press("Enter")
        button(page, "Clear the filters").click()

        page.get_by_label("Document language").select_option("fr")
        expect(page.get_by_text("A blind review")).to_be_visible()
        expect(page.get_by_role("checkbox")).to_have_count(0)
        expect(page.get_by_role("tree")).not_to_contain_text("%")
        button(page, "Sign out").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
