import pytest
from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, Role
from tagger.services import accounts, demo, schedule
from tagger.services.reviews import view_document
from tagger.services.taxonomies import find_taxonomy
from tests.browser.steps import button, concept, open_page, submit_account, upload
from tests.samples import PASSWORD, SHIPS, STARS, TAXONOMY, records
from tests.servers import eventually, serving, serving_without_worker


@pytest.fixture
def server(page, home, entry):
    """An admin is signed in, and the worker stands by."""
    accounts.add_user(home, OPERATOR, "admin", Role.ADMIN, PASSWORD)
    with serving_without_worker(home.folder) as server:
        submit_account(page, f"{server.url}/upload", "admin")
        yield server
        assert "Traceback" not in server.log.read_text()


def test_every_save_of_the_schedule_counts(page, home, server):
    open_page(page, "Admin")
    page.get_by_role("tab", name="Schedule").click()
    for hours in (0.5, 2, 3):
        page.get_by_role("spinbutton", name="Hours between trainings").fill(str(hours))
        button(page, "Save schedule").click()
        eventually(lambda hours=hours: schedule.load_schedule(home).train_hours == hours, 20)


def test_a_name_confirms_only_its_own_import(page, server):
    open_page(page, "Taxonomy")
    name = page.get_by_role("textbox", name="Name")
    upload(page, {"release.tsv": TAXONOMY})
    expect(page.get_by_role("button", name="Remove release.tsv")).to_be_visible()
    name.fill("subjects")
    button(page, "Import").click()
    expect(page.get_by_text("0 new, 0 retired")).to_be_visible()
    expect(name).to_have_value("")


def test_switching_taxonomy_and_losing_one(page, home, server):
    page.get_by_text("In progress").wait_for()
    demo.load_demo(home, OPERATOR)
    open_page(page, "Taxonomy")
    expect(concept(page, "Local collections")).to_be_visible()
    page.get_by_role("combobox", name="Taxonomy").click()
    page.get_by_role("option", name=demo.NAME).click()
    expect(concept(page, "Law and politics")).to_be_visible()
    open_page(page, "Upload")
    expect(page.get_by_text("12 files to read")).to_be_visible()
    demo.remove_demo(home, OPERATOR)
    expect(page.get_by_role("combobox", name="Taxonomy")).to_be_hidden()
    expect(page.get_by_text("In progress")).to_be_visible()


def test_han_is_trained_here_and_shows_its_evidence(page, home, add_records):
    accounts.add_user(home, OPERATOR, "admin", Role.ADMIN, PASSWORD)
    text = f"{STARS} <img src=x> {SHIPS}"
    add_records([*records(120), {"id": "waiting", "text": text}])
    schedule.save_schedule(home, OPERATOR, schedule.Schedule(enabled=False))
    with serving(home.folder) as server:
        submit_account(page, f"{server.url}/admin", "admin")
        page.get_by_role("combobox", name="Method").click()
        page.get_by_role("option", name="HAN").click()
        expect(page.get_by_role("textbox", name="Encoder")).to_be_disabled()
        button(page, "Retrain now").click()
        expect(page.get_by_text("Live model: version 1 (HAN)")).to_be_visible(timeout=90_000)
        eventually(
            lambda: view_document(home, find_taxonomy(home), "waiting").proposal.evidence, 30
        )
        open_page(page, "Review")
        expect(page.locator(".evidence")).to_contain_text("<img src=x>")
        expect(page.locator(".evidence mark", has_text="lighthouse")).to_be_visible()
