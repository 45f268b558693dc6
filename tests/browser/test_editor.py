import pytest
from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.taxonomy.concepts import Muted
from tagger.domain.taxonomy.edits import Add, Describe
from tagger.services.taxonomy.concept_requests import decline_request, request_concept
from tagger.services.taxonomy.taxonomies import import_taxonomy, list_taxonomies
from tests.browser.steps import (
    accessibility_faults,
    at_the_desk,
    button,
    concept,
    upload,
)
from tests.support.editing import edit, labels, subjects, tree
from tests.support.samples import STARS, TAXONOMY

READER = User("reader", AccountRole.REVIEWER)
MARKUP = "<img src=x> *Comets*"
SHELVES = "".join(f"s{number}\tlocal\tShelf {number}\n" for number in range(80)).encode()


def find(holder, label):
    holder.get_by_role("searchbox", name="Search concepts").fill(label)
    holder.get_by_role("searchbox", name="Search concepts").press("Enter")


def show(page, label):
    find(page, label)
    heading = page.get_by_role("tabpanel").get_by_role("heading", name=label, exact=True)
    expect(heading).to_be_visible()


def confirm(page, action, outcome):
    button(page.get_by_role("dialog"), action).click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("tabpanel")).to_contain_text(outcome)


@pytest.fixture
def shelves(home, add_records):
    """One reviewed document, a long tree, and three requests for concepts."""
    add_records([{"id": "d", "text": STARS, "labels": ["botany"]}])
    import_taxonomy(home, OPERATOR, "t.tsv", TAXONOMY + SHELVES, "subjects")
    for label, document in [(MARKUP, "d"), ("Tunes", None), ("Other", None)]:
        request_concept(home, READER, subjects(home), label, "astronomy", "", document)


@pytest.fixture
def pane(page, home, shelves):
    with at_the_desk(page, home, "/taxonomy", AccountRole.ADMIN):
        yield page.get_by_role("tabpanel")


@pytest.fixture
def dialog(page, pane):
    return page.get_by_role("dialog")


def test_names_in_two_languages_and_an_admin_who_is_quicker(page, home, pane, dialog):
    show(page, "Shelf 50")
    position = concept(page, "Shelf 49").bounding_box()
    button(pane, "Edit").click()
    dialog.get_by_label("Name", exact=True).fill("Atlases")
    dialog.get_by_label("Synonyms").fill("Maps\n\nCharts")
    dialog.get_by_role("combobox", name="Language").select_option("+")
    dialog.get_by_label("Language code").fill("FR")
    dialog.get_by_label("Name in this language").fill("Atlas")
    assert accessibility_faults(page) == []
    confirm(page, "Save", "Renamed from “Shelf 50” to “Atlases”")
    assert concept(page, "Shelf 49").bounding_box() == position
    assert tree(home).concepts["s50"].names == ["Atlases", "Atlas", "Maps", "Charts"]
    expect(pane).to_contain_text("Charts")
    expect(page.get_by_role("combobox", name="Language of the labels")).to_contain_text("French")

    # Another admin is quicker.
    button(pane, "Edit").click()
    dialog.get_by_label("Notation").fill("911")
    edit(home, Describe("s50", notation="912"))
    button(dialog, "Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("changed this concept first")
    expect(dialog.get_by_label("Notation")).to_have_value("911")
    confirm(page, "Cancel", "Notation added: “912”")


def test_adding_moving_a_second_parent_and_never_suggesting(page, home, pane, dialog):
    show(page, "Shelf 50")
    button(pane, "Add narrower").click()
    page.keyboard.type("Globes")
    confirm(page, "Add", "Added under “Shelf 50”")
    expect(concept(page, "Globes")).to_have_attribute("aria-selected", "true")
    button(pane, "Shelf 50").click()
    expect(pane.get_by_role("heading", name="Shelf 50")).to_be_visible()
    button(pane, "Move").click()
    find(dialog, "Globes")
    expect(dialog.get_by_role("alert")).to_contain_text("“Globes”, which lies below it")
    find(dialog, "Science")
    expect(dialog).to_contain_text("Its whole branch goes with it")
    assert accessibility_faults(page) == []
    confirm(page, "Move", "Now under “Science”")
    button(pane, "Add another").click()
    find(dialog, "Arts")
    confirm(page, "Add", "Now under “Science”, “Arts”")
    button(pane, "Remove Science").click()
    expect(pane).to_contain_text("Now under “Arts”")
    pane.get_by_role("combobox", name="Suggestions").select_option("branch")
    expect(concept(page, "Globes").or_(concept(page, "Shelf 50")).first).to_contain_text("never")
    assert len(tree(home).never_suggested) == 2


def test_retiring_merging_and_reinstating(page, home, pane, dialog):
    show(page, "Science")
    button(pane, "Retire").click()
    expect(dialog).to_contain_text("moves 3 narrower ones. No document is affected")
    dialog.get_by_label("Retire them too").check()
    expect(dialog).to_contain_text("1 reviewed document will keep a retired tag")
    confirm(page, "Retire", "Reinstate")
    expect(concept(page, "Botany")).to_have_count(0)
    page.get_by_role("tab", name="Retired").click()
    button(pane, "Botany").click()
    button(pane, "Merge").click()
    find(dialog, "Painting")
    expect(dialog).to_contain_text("takes over 1 reviewed document and its names")
    confirm(page, "Merge", "Synonyms added: “Botany”")
    assert labels(home, "d") == ("painting",)
    page.get_by_role("tab", name="History").click()
    button(pane, "Science").click()
    button(pane, "Reinstate").click()
    dialog.get_by_label("Also the retired concepts below it").check()
    expect(dialog).to_contain_text("3 concepts back")
    confirm(page, "Reinstate", "Reinstated at the top level")


def test_requests_are_accepted_and_declined(page, home, pane, dialog):
    page.get_by_role("tab", name="Requests").click()
    button(pane, "Accept").first.click()
    confirm(page, "Accept", f"Accepted as {MARKUP}")
    assert sorted(map(tree(home).label, labels(home, "d"))) == [MARKUP, "Botany"]
    button(pane, "Accept").first.click()
    dialog.get_by_label("A synonym of an existing concept").check()
    find(dialog, "Music")
    confirm(page, "Accept", "Accepted as Music")
    button(pane, "Decline").click()
    dialog.get_by_label("Reason").fill("Too vague.")
    confirm(page, "Decline", "Declined: Too vague.")
    assert accessibility_faults(page) == []


def test_a_release_is_applied_only_as_it_was_previewed(page, home, dialog):
    button(page, "Import").click()
    expect(dialog).to_contain_text("You will see what changes")
    upload(page, {"next.tsv": (TAXONOMY + SHELVES).replace(b"botany\tscience\tBotany\n", b"")})
    expect(dialog).to_contain_text("(0 new, 1 retired")
    expect(dialog.get_by_role("tab", name="Retired (1)")).to_be_visible()
    edit(home, Describe("arts", notation="700"))
    button(dialog, "Apply the release").click()
    expect(dialog).to_contain_text("was changed meanwhile")
    assert "botany" in tree(home).concepts
    button(dialog.locator(f".st-key-apply-{subjects(home).revision}"), "Apply the release").click()
    expect(page.get_by_text("Imported subjects: 89 concepts")).to_be_visible()
    expect(page.get_by_role("tab", name="Retired")).to_have_text("Retired1")


def test_a_second_taxonomy_comes_is_renamed_and_goes(page, home, dialog):
    button(page, "Import").click()
    dialog.get_by_text("A separate taxonomy").click()
    expect(dialog.get_by_role("textbox", name="Name")).to_be_visible()
    upload(page, {"places.csv": b"id,label\nscience,Oslo\n"})
    expect(page.get_by_role("button", name="Remove places.csv")).to_be_visible()
    button(dialog, "Import").click()
    expect(concept(page, "Oslo")).to_be_visible()
    button(page, "Rename or delete").click()
    dialog.get_by_role("textbox", name="Name").fill("towns")
    button(dialog, "Rename").click()
    expect(page.get_by_text("towns · 1 concept")).to_be_visible()
    button(page, "Rename or delete").click()
    dialog.get_by_text("Delete it").click()
    dialog.get_by_role("textbox", name="to confirm").fill("towns")
    button(dialog, "Delete the taxonomy and its reviews").click()
    expect(concept(page, "Arts")).to_be_visible()
    assert [entry.name for entry in list_taxonomies(home)] == ["subjects"]


def test_a_reviewer_reads_and_sees_the_answers(page, home, shelves):
    edit(home, Describe("s50", "Atlases", muted=Muted.BRANCH), Add("Globes", "s50"))
    decline_request(home, OPERATOR, subjects(home), 3, "Too vague.")
    pane = page.get_by_role("tabpanel")
    with at_the_desk(page, home, "/taxonomy"):
        show(page, "Globes")
        expect(pane).to_contain_text("Never suggested, as it lies below Atlases")
        expect(page.locator(".editor").get_by_role("button")).to_have_text(
            ["Download", "Atlases", "Atlases"]
        )
        page.get_by_role("tab", name="Concept").press("ArrowRight")
        expect(pane).to_contain_text("Declined: Too vague.")
