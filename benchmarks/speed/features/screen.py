"""A user's steps in Chromium. Each returns when its result is on screen."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from playwright.sync_api import Locator, Page

from benchmarks.speed.features.inputs import Files
from benchmarks.speed.homes import ADMIN, Site, wait, warm_up
from tests.browser.steps import button, paper, submit_account, upload
from tests.support.browsers import chromium_page
from tests.support.servers import eventually

STEP_SECONDS = 300


def see(wanted: Locator) -> None:
    # Playwright's own waits back off to a poll a second, which would be timed too.
    eventually(wanted.filter(visible=True).count, STEP_SECONDS, every=0.03)


class Screen:
    def __init__(self, page: Page, api: httpx.Client) -> None:
        self.page, self.api = page, api
        page.set_default_timeout(1000 * STEP_SECONDS)
        self.documents = page.get_by_role("list", name="Documents").get_by_role("listitem")
        self.proposals = page.get_by_role("treeitem").filter(has_text="%")
        self._save = button(page, "Save and next").or_(button(page, "Save: no subject applies"))
        self._signs = {
            "Upload": page.get_by_text("In progress"),
            "Review": self.proposals,
            "Library": self.documents,
            "Taxonomy": button(page, "Rename or delete"),
            "Export": page.get_by_role("link", name="MARC 21"),
            "Admin": button(page, "Train now"),
        }

    def sign_in(self, title: str) -> None:
        submit_account(self.page, f"{self.api.base_url}/{title.lower()}", ADMIN)

    def arrive(self, title: str) -> None:
        see(self._signs[title])

    def open(self, title: str) -> None:
        self.page.get_by_role("banner").get_by_role("link", name=title).click()
        self.arrive(title)

    def upload_and_wait(self, files: Files) -> None:
        """On the Upload page, with an empty queue: until all have their proposals."""
        upload(self.page, files)
        see(self.page.get_by_role("link", name=f"Review {len(files):,} document"))
        wait(self.page.get_by_text("to tag").is_hidden)

    def upload_and_review(self, files: Files) -> None:
        """On the Upload page, with an empty queue: until the first one's proposals are shown."""
        upload(self.page, files)
        see(self.page.get_by_role("link", name=f"Review {len(files):,} document"))
        self.open("Review")

    def save_the_last(self) -> None:
        self._save.click()
        see(self.page.get_by_text("Nothing is waiting for review"))

    def save_and_next(self) -> None:
        before = paper(self.page).inner_text()
        self._save.click()
        wait(lambda: paper(self.page).inner_text() != before)


@contextmanager
def at_a_warm_server(site: Site) -> Iterator[Screen]:
    """Signed in, on the Upload page, with an empty queue."""
    with site.served(site.token()) as api, chromium_page() as page:
        warm_up(api)
        screen = Screen(page, api)
        screen.sign_in("Upload")
        screen.arrive("Upload")
        yield screen
