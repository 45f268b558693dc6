import json

import pytest
from playwright.sync_api import expect

from tagger.domain.accounts import AccountRole
from tagger.services.library import status_counts
from tests.browser.steps import accessibility_faults, at_the_desk, button, concept, open_page
from tests.support.proposals import propose, ticked
from tests.support.samples import STARS, records

ODD_TITLE = "<img src=x> Étoiles **filantes**"


def shows(page, text):
    expect(page.get_by_role("status").filter(has_text=text)).to_be_visible()


@pytest.fixture
def filled(home, entry, add_records):
    add_records([*records(60), {"id": "a/b c", "title": ODD_TITLE, "text": STARS, "lang": "fr"}])
    propose(home, entry, "a/b c", [ticked("science"), ticked("astronomy")])


@pytest.fixture
def rows(page, home, filled):
    with at_the_desk(page, home, "/library", AccountRole.ADMIN):
        shows(page, "61 documents")
        yield page.get_by_role("list", name="Documents").get_by_role("listitem")


def test_branches_and_a_search_that_outlasts_a_visit_to_a_document(page, rows):
    search = page.get_by_label("Search titles")
    expect(concept(page, "Science")).to_contain_text("21")
    page.get_by_label("Count proposed tags too").uncheck()
    expect(concept(page, "Science")).to_contain_text("20")
    concept(page, "Arts").click()
    shows(page, "20 documents")
    button(page, "Leave the branch Arts").click()

    search.press_sequentially("ETOILES plan")
    expect(rows.locator("mark")).to_have_text(["Étoiles", "planets"])
    expect(rows.get_by_role("link")).to_have_text(ODD_TITLE)
    expect(rows.get_by_role("group", name="Proposed tags")).to_have_text("ProposedAstronomy")
    rows.get_by_role("checkbox").check()
    expect(button(page, "All 1")).to_be_visible()
    assert accessibility_faults(page) == []

    page.evaluate("window.sameLoad = true")
    rows.get_by_role("link").click()
    page.wait_for_url("**/document?id=a%2Fb*")
    expect(search).to_be_hidden()
    open_page(page, "Library")
    expect(search).to_have_value("ETOILES plan")
    expect(rows.get_by_role("checkbox")).to_be_checked()
    assert page.evaluate("window.sameLoad")


def test_accepting_exporting_and_withdrawing_a_selection(page, rows):
    search, dialog = page.get_by_label("Search titles"), page.get_by_role("dialog")
    search.fill("etoiles")
    expect(rows).to_have_count(1)
    rows.get_by_role("checkbox").check()
    button(page, "Accept proposals").click()
    expect(dialog).to_contain_text("never teach")
    button(page, "Accept as automatic").click()
    expect(button(page, "Automatic 1")).to_be_visible()
    expect(rows.get_by_role("group", name="Automatic tags")).to_contain_text("Astronomy")
    search.clear()
    shows(page, "61 documents")

    page.get_by_label("Select this page").check()
    button(page, "Select all 61").click()
    button(page, "Next page").click()
    expect(rows).to_have_count(11)
    rows.get_by_role("checkbox").nth(9).click()
    rows.get_by_role("checkbox").nth(7).click(modifiers=["Shift"])
    shows(page, "58 selected")
    button(page, "Export").click()
    dialog.get_by_role("combobox").select_option("jsonl")
    dialog.get_by_label("Add automatic tags").check()
    with page.expect_download() as download:
        button(page, "Download").click()
    lines = list(map(json.loads, download.value.path().read_text().splitlines()))
    assert [line["id"] for line in lines[:2]] == ["r0-0", "r0-4"]
    assert (len(lines), lines[-1]["automatic_labels"]) == (58, ["astronomy"])
    shows(page, "Exported 58 documents.")

    button(page, "Withdraw").click()
    button(page, "Withdraw tags").click()
    shows(page, "Sent 1 document back to the review queue. 57 were left as they were.")
    page.get_by_label("Language", exact=True).select_option("fr")
    expect(rows).to_contain_text(["To review"])


def test_binning_erasing_and_a_list_that_fails_to_load(page, home, entry, rows):
    page.get_by_label("Language", exact=True).select_option("fr")
    expect(rows).to_have_count(1)
    for undo in (True, False):
        rows.get_by_role("checkbox").check()
        button(page, "Move to bin").click()
        expect(page.get_by_text("No document matches.")).to_be_visible()
        if undo:
            button(page, "Undo").click()
    button(page, "Bin 1").click()
    rows.get_by_role("checkbox").check()
    button(page, "Erase for good").click()
    assert accessibility_faults(page) == []
    button(page, "Erase").click()
    shows(page, "Erased 1 document.")
    counts = status_counts.count_documents(home, entry)
    assert (counts.documents, counts.binned) == (60, 0)

    page.route("**/api/library?*", lambda route: route.abort(), times=1)
    button(page, "Clear the search and filters").click()
    button(page, "Try again").click()
    expect(page.get_by_text("The bin is empty.")).to_be_visible()
