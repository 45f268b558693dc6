from playwright.sync_api import expect

from tagger.services.accounts import accounts
from tests.browser.steps import accessibility_faults, at_the_desk, button
from tests.support.samples import PASSWORD


def test_the_appearance_is_kept_for_other_pages(page, home, entry):
    with at_the_desk(page, home, "/upload") as server:
        page.get_by_role("link", name="desk").click()
        expect(page.get_by_role("heading", name="Account")).to_be_visible()
        expect(page.get_by_role("link", name="Admin")).to_be_hidden()
        button(page, "Dark").click()
        expect(page.locator(".stApp")).to_have_css("color-scheme", "dark")
        expect(button(page, "Dark")).to_have_attribute("aria-pressed", "true")
        assert accessibility_faults(page) == []
        page.goto(f"{server.url}/export")
        expect(page.get_by_role("heading", name="Export")).to_be_visible()
        expect(page.locator(".stApp")).to_have_css("color-scheme", "dark")


def test_a_token_is_shown_once_and_the_password_changed(page, home, entry):
    with at_the_desk(page, home, "/account"):
        page.get_by_label("Name of a new token").fill("nightly import")
        button(page, "Make token").click()
        token = page.locator("pre").inner_text().strip()
        assert accounts.user_of(home, token).name == "desk"
        typed = {
            "Current password": PASSWORD,
            "New password": "a" * 9,
            "New password again": "a" * 9,
        }
        for label, password in typed.items():
            page.get_by_label(label, exact=True).fill(password)
        button(page, "Change password").click()
        expect(page.get_by_text("Your password is changed")).to_be_visible()
        expect(page.get_by_text(token)).to_be_hidden()
