from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.taxonomy.edits import Describe
from tagger.services.accounts import accounts
from tagger.services.taxonomy.concept_requests import request_concept
from tagger.services.taxonomy.taxonomies import import_taxonomy, list_taxonomies
from tests.browser.steps import (
    accessibility_faults,
    at_the_desk,
    button,
    concept,
    submit_account,
    upload,
)
from tests.support.editing import edit, labels, subjects, tree
from tests.support.samples import PASSWORD, STARS, TAXONOMY

MARKUP = "<img src=x> *Comets*"
SHELVES = "".join(f"s{number}\tlocal\tShelf {number}\n" for number in range(80)).encode()


def find(holder, label):
    holder.get_by_role("searchbox", name="Search concepts").fill(label)
    holder.get_by_role("searchbox", name="Search concepts").press("Enter")


def test_the_editor(page, home, add_records):
    add_records([{"id": "d", "text": STARS, "labels": ["botany"]}])
    import_taxonomy(home, OPERATOR, "t.tsv", TAXONOMY + SHELVES, "subjects")
    reader = User("reader", AccountRole.REVIEWER)
    accounts.add_user(home, OPERATOR, reader.name, reader.role, PASSWORD)
    for label, document in [(MARKUP, "d"), ("Tunes", None), ("Other", None)]:
        request_concept(home, reader, subjects(home), label, "astronomy", "", document)
    dialog, pane = page.get_by_role("dialog"), page.get_by_role("tabpanel")

    def show(label):
        find(page, label)
        expect(pane.get_by_role("heading", name=label, exact=True)).to_be_visible()

    def confirm(action, outcome):
        button(dialog, action).click()
        expect(dialog).to_have_count(0)
        expect(pane).to_contain_text(outcome)

    with at_the_desk(page, home, "/taxonomy", AccountRole.ADMIN) as server:
        # Names, in two languages. The tree stays where it was.
        show("Shelf 50")
        position = concept(page, "Shelf 49").bounding_box()
        button(pane, "Edit").click()
        dialog.get_by_label("Name", exact=True).fill("Atlases")
        dialog.get_by_label("Synonyms").fill("Maps\n\nCharts")
        dialog.get_by_role("combobox", name="Language").select_option("+")
        dialog.get_by_label("Language code").fill("FR")
        dialog.get_by_label("Name in this language").fill("Atlas")
        assert accessibility_faults(page) == []
        confirm("Save", "Renamed from “Shelf 50” to “Atlases”")
        assert concept(page, "Shelf 49").bounding_box() == position
        assert tree(home).concepts["s50"].names == ["Atlases", "Atlas", "Maps", "Charts"]
        expect(page.get_by_role("combobox", name="Language of the labels")).to_contain_text(
            "French"
        )

        # Another admin is quicker.
        button(pane, "Edit").click()
        dialog.get_by_label("Notation").fill("911")
        edit(home, Describe("s50", notation="912"))
        button(dialog, "Save").click()
        expect(dialog.get_by_role("alert")).to_contain_text("changed this concept first")
        expect(dialog.get_by_label("Notation")).to_have_value("911")
        confirm("Cancel", "Notation added: “912”")

        # Adding, moving, a second parent, and never suggesting.
        button(pane, "Add narrower").click()
        page.keyboard.type("Globes")
        confirm("Add", "Added under “Atlases”")
        expect(concept(page, "Globes")).to_have_attribute("aria-selected", "true")
        button(pane, "Atlases").click()
        expect(pane).to_contain_text("Charts")
        button(pane, "Move").click()
        find(dialog, "Globes")
        expect(dialog.get_by_role("alert")).to_contain_text("“Globes”, which lies below it")
        find(dialog, "Science")
        expect(dialog).to_contain_text("Its whole branch goes with it")
        assert accessibility_faults(page) == []
        confirm("Move", "Now under “Science”")
        button(pane, "Add another").click()
        find(dialog, "Arts")
        confirm("Add", "Now under “Science”, “Arts”")
        button(pane, "Remove Science").click()
        expect(pane).to_contain_text("Now under “Arts”")
        pane.get_by_role("combobox", name="Suggestions").select_option("branch")
        expect(concept(page, "Globes").or_(concept(page, "Atlases")).first).to_contain_text("never")
        assert len(tree(home).never_suggested) == 2

        # Retiring, merging and reinstating.
        show("Science")
        button(pane, "Retire").click()
        expect(dialog).to_contain_text("moves 3 narrower ones. No document is affected")
        dialog.get_by_label("Retire them too").check()
        expect(dialog).to_contain_text("1 reviewed document will keep a retired tag")
        confirm("Retire", "Reinstate")
        expect(concept(page, "Botany")).to_have_count(0)
        page.get_by_role("tab", name="Retired").click()
        button(pane, "Botany").click()
        button(pane, "Merge").click()
        find(dialog, "Painting")
        expect(dialog).to_contain_text("takes over 1 reviewed document and its names")
        confirm("Merge", "Synonyms added: “Botany”")
        assert labels(home, "d") == ("painting",)
        page.get_by_role("tab", name="History").click()
        button(pane, "Science").click()
        button(pane, "Reinstate").click()
        dialog.get_by_label("Also the retired concepts below it").check()
        expect(dialog).to_contain_text("3 concepts back")
        confirm("Reinstate", "Reinstated at the top level")

        # Requests.
        page.get_by_role("tab", name="Requests").click()
        button(pane, "Accept").first.click()
        confirm("Accept", f"Accepted as {MARKUP}")
        assert sorted(map(tree(home).label, labels(home, "d"))) == [MARKUP, "Botany"]
        button(pane, "Accept").first.click()
        dialog.get_by_label("A synonym of an existing concept").check()
        find(dialog, "Music")
        confirm("Accept", "Accepted as Music")
        button(pane, "Decline").click()
        dialog.get_by_label("Reason").fill("Too vague.")
        confirm("Decline", "Declined: Too vague.")
        assert accessibility_faults(page) == []

        # A release is applied only as it was previewed.
        button(page, "Import").click()
        expect(dialog).to_contain_text("You will see what changes")
        upload(page, {"next.tsv": (TAXONOMY + SHELVES).replace(b"botany\tscience\tBotany\n", b"")})
        expect(dialog).to_contain_text("(0 new, 1 retired")
        expect(dialog.get_by_role("tab", name="Retired (1)")).to_be_visible()
        edit(home, Describe("arts", notation="700"))
        button(dialog, "Apply the release").click()
        expect(dialog).to_contain_text("was changed meanwhile")
        assert "botany" in tree(home).concepts
        button(
            dialog.locator(f".st-key-apply-{subjects(home).revision}"), "Apply the release"
        ).click()
        expect(page.get_by_text("Imported subjects: 91 concepts")).to_be_visible()
        expect(page.get_by_role("tab", name="Retired")).to_have_text("Retired1")

        # A second taxonomy comes, is renamed, and goes.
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

        # A reviewer reads, and sees the answers.
        page.context.clear_cookies()
        submit_account(page, f"{server.url}/taxonomy", reader.name)
        show("Globes")
        expect(pane).to_contain_text("Never suggested, as it lies below Atlases")
        expect(page.locator(".editor").get_by_role("button")).to_have_text(
            ["Download", "Atlases", "Atlases"]
        )
        page.get_by_role("tab", name="Concept").press("ArrowRight")
        expect(pane).to_contain_text("Declined: Too vague.")
        assert "Traceback" not in server.log.read_text()
