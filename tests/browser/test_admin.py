import re

import httpx
import pytest
from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.services.accounts import accounts
from tagger.services.intake import demo, extract, store_file
from tagger.services.jobs import running
from tagger.services.review.reviews import view_document
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import requests, schedule
from tests.browser.steps import (
    button,
    concept,
    open_page,
    open_tab,
    row,
    submit_account,
)
from tests.support.samples import PASSWORD, SHIPS, STARS, locked_pdf, records
from tests.support.servers import eventually, serving, serving_without_worker


@pytest.fixture
def admin(page, home, entry):
    """Signs an admin in, at an address. The worker stands by."""
    accounts.add_user(home, OPERATOR, "admin", AccountRole.ADMIN, PASSWORD)
    with serving_without_worker(home.folder) as server:

        def sign_in(path):
            submit_account(page, server.url + path, "admin")
            return server

        yield sign_in
        assert "Traceback" not in server.log.read_text()


def test_the_schedule_is_saved_twice(page, home, add_records, admin):
    add_records(records(12))
    admin("/admin?tab=Schedule")
    expect(page.get_by_text("due, as an early training, with 12 new reviews")).to_be_visible()
    page.get_by_text("Train early").click()
    for hours in (0.5, 2):
        page.get_by_role("spinbutton", name="Hours between trainings").fill(str(hours))
        button(page, "Save schedule").click()
        eventually(lambda hours=hours: schedule.load_schedule(home).train_hours == hours, 20)
    expect(page.get_by_text("after 38 more reviews")).to_be_visible()


def test_a_run_is_cancelled_and_retried_and_fails(page, home, entry, add_records, admin):
    add_records(records(12))
    admin("/admin")
    page.get_by_role("textbox", name="Encoder").fill("an/encoder")
    button(page, "Train now").click()
    button(page, "Cancel").click()
    expect(page.get_by_text("Cancelled. The live model was left")).to_be_visible()

    open_tab(page, "Jobs")
    button(row(page, "Cancelled"), "Retry").click()
    expect(row(page, "Waiting")).to_be_visible()
    again = requests.latest_job(home, entry)
    assert (again.request["encoder"], again.requested_by) == ("an/encoder", "admin")
    running.fail_job(home, again.pk, "No **memory**.")
    expect(row(page, "No **memory**.")).to_contain_text("Failed")


def test_a_file_is_read_again(page, home, parser, admin):
    admin("/admin?tab=Jobs")
    expect(page.get_by_text("There are none.")).to_be_visible()
    stored = store_file.add_file(home, OPERATOR, "locked.pdf", locked_pdf())
    extract.read_document(home, parser, stored.id)
    button(row(page, "password-protected"), "Read again").click()
    expect(page.get_by_text("1 file will be read again.")).to_be_visible()
    assert extract.unread_ids(home, 5) == [stored.id]


def test_an_account_is_added_and_disabled_while_it_is_signed_in(page, new_page, admin):
    server = admin("/admin?tab=Accounts")
    button(page, "Add account").click()
    page.get_by_role("textbox", name="Name").fill("desk")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    button(page, "Add").click()
    expect(row(page, "desk")).to_contain_text("Reviewer")
    submit_account(desk := new_page(), f"{server.url}/export", "desk")
    expect(desk.get_by_role("heading", name="Export")).to_be_visible()
    button(page, "Disable").click()
    expect(desk.get_by_text("You are signed out").first).to_be_visible()
    expect(desk.get_by_role("heading", name="Export")).to_be_hidden()
    button(page, "Enable").click()
    expect(page.get_by_text("Enabled desk.")).to_be_visible()


def test_a_token_is_revoked_a_password_reset_and_a_role_changed(page, home, admin):
    accounts.add_user(home, OPERATOR, "desk", AccountRole.REVIEWER, "a" * 9)
    token = accounts.add_api_token(home, OPERATOR, "desk", "nightly import")
    server = admin("/admin?tab=Accounts")
    button(row(page, "nightly import"), "Revoke").click()
    button(page, "Revoke token").click()
    expect(page.get_by_text("Revoked nightly import.")).to_be_visible()
    button(page, "Reset password").click()
    page.get_by_label("New password", exact=True).fill(PASSWORD)
    button(page, "Reset").click()
    expect(page.get_by_text("desk has a new password.")).to_be_visible()
    button(page, "Make admin").click()
    expect(page.get_by_text("desk now has the role admin.")).to_be_visible()
    assert accounts.user_of(home, token) is None
    signed_in = httpx.post(f"{server.url}/login", data={"name": "desk", "password": PASSWORD})
    assert signed_in.status_code == 303


def test_switching_taxonomy_and_losing_one(page, home, admin):
    admin("/upload")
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
    expect(page.get_by_text("In progress")).to_have_count(1)


def test_han_is_trained_here_and_shows_its_evidence(page, home, add_records, tiny_encoder):
    accounts.add_user(home, OPERATOR, "admin", AccountRole.ADMIN, PASSWORD)
    text = f"{STARS} <img src=x> {SHIPS}"
    add_records([*records(120), {"id": "waiting", "text": text}])
    schedule.save_schedule(home, OPERATOR, schedule.Schedule(enabled=False))
    with serving(home.folder, TAGGER_ENCODER=tiny_encoder) as server:
        submit_account(page, f"{server.url}/admin", "admin")
        page.get_by_role("combobox", name="Method").click()
        page.get_by_role("option", name="HAN").click()
        expect(page.get_by_role("textbox", name="Encoder")).to_be_disabled()
        button(page, "Train now").click()
        expect(page.get_by_text("Live model: version 1 (HAN)")).to_be_visible(timeout=90_000)
        expect(page.get_by_label(re.compile("^(Training loss|Held-out F1): from"))).to_have_count(2)
        schedule.save_schedule(home, OPERATOR, schedule.Schedule(early=False))
        open_tab(page, "Schedule")
        expect(page.get_by_text("is HAN. A scheduled training replaces it")).to_be_visible()
        eventually(
            lambda: view_document(home, find_taxonomy(home), "waiting").proposal.evidence, 30
        )
        open_page(page, "Review")
        expect(page.locator(".evidence")).to_contain_text("<img src=x>")
        expect(page.locator(".evidence mark", has_text="lighthouse")).to_be_visible()
