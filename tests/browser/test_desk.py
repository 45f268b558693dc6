from urllib.parse import quote

from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, Role
from tagger.services import accounts, ingest, reviews
from tagger.services.suggesting import LiveModels
from tagger.services.taxonomies import find_taxonomy, import_taxonomy
from tests import samples
from tests.browser.steps import button, concept, open_page, submit_account
from tests.samples import PASSWORD, SHIPS, STARS, TAXONOMY
from tests.servers import serving, serving_without_worker


def test_a_reviewer_loses_no_edit_and_sees_markup_as_text(page, home):
    markup = "<img src=http://other.example/a> ![b](http://other.example/b) **c**"
    import_taxonomy(home, OPERATOR, "t.tsv", TAXONOMY + f"odd\t\t{markup}\n".encode())
    entry, record = (
        find_taxonomy(home),
        {"id": "a/b?c", "title": markup, "text": f"{STARS} {markup}"},
    )
    ingest.add_records(home, OPERATOR, entry, "r", samples.json_lines([record]), ingest.Report())
    accounts.add_user(home, OPERATOR, "desk", Role.REVIEWER, PASSWORD)
    with serving(home.folder) as server:
        submit_account(page, f"{server.url}/review", "desk")
        expect(page.get_by_role("heading", name=markup)).to_be_visible()
        expect(page.get_by_role("link", name="Admin")).to_have_count(0)
        expect(concept(page, markup)).to_be_checked()
        expect(concept(page, markup)).to_contain_text(markup)
        concept(page, markup).click()
        for key in ("Home", "ArrowRight", "ArrowDown", "ArrowDown", "Space"):
            page.keyboard.press(key)
        page.reload()
        expect(concept(page, "Botany")).to_be_checked()
        expect(concept(page, markup)).not_to_be_checked()
        expect(page.get_by_text("your own ticks, not yet saved")).to_be_visible()

        reviews.save_review(home, OPERATOR, entry, record["id"], ["music"])
        button(page, "Save and next").click()
        expect(page.get_by_text("It has: Music")).to_be_visible()
        button(page, "Save and next").click()
        expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
        assert "botany" in reviews.view_document(home, entry, record["id"]).review.labels

        open_page(page, "Library")
        search = page.get_by_label("Search titles and file names")
        search.fill("other.example")
        search.press("Enter")
        page.get_by_test_id("stDataFrame").click(position={"x": 100, "y": 52})
        expect(page.get_by_text("Reviewed by desk")).to_be_visible()
        concept(page, "Botany").click()
        button(page, "Cancel").click()
        expect(page.get_by_role("heading", name="Library")).to_be_visible()
        expect(search).to_have_value("other.example")
        page.goto(f"{server.url}/document?id={quote(record['id'])}")
        expect(concept(page, "Botany")).to_be_checked()
        open_page(page, "Review")
        expect(page.get_by_text("Nothing is waiting for review")).to_be_visible()
        button(page, "Sign out").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_late_work_disturbs_no_reviewer(page, home, entry, add_records, parser):
    older = ingest.add_file(home, OPERATOR, "older.txt", SHIPS.encode())
    add_records([{"id": "d", "text": STARS}])
    accounts.add_user(home, OPERATOR, "desk", Role.REVIEWER, PASSWORD)
    with serving_without_worker(home.folder) as server:
        submit_account(page, f"{server.url}/review", "desk")
        expect(page.get_by_text("Suggestions are on their way")).to_be_visible()
        search = page.get_by_label("Search concepts")
        search.fill("astro")
        ingest.read_document(home, parser, older.id)
        LiveModels(home).score_waiting(entry)
        expect(concept(page, "Astronomy")).to_be_checked()
        expect(page.get_by_role("document", name="Document")).to_contain_text(STARS)
        expect(search).to_have_value("astro")
        expect(search).to_be_focused()
        button(page, "Save and next").click()
        expect(page.get_by_role("document", name="Document")).to_contain_text(SHIPS)
        view = reviews.view_document(home, entry, "d")
        assert view.review.proposal_pk == view.proposal.pk
