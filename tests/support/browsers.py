"""Starts the system's Chromium, or else Playwright's."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PROGRAMS = "chromium", "chromium-browser", "google-chrome"
PATIENCE_MILLISECONDS = 40_000

expect.set_options(timeout=PATIENCE_MILLISECONDS)


@contextmanager
def chromium(*, shell=False):
    """The headless `shell` draws pages as Chromium does, but builds no window around each."""
    found = filter(None, map(shutil.which, ["chromium-headless-shell"] * shell + [*PROGRAMS]))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(found, None))
        yield browser
        browser.close()


@contextmanager
def new_page(browser, **options):
    with browser.new_context(viewport={"width": 1280, "height": 800}, **options) as context:
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        yield context.new_page()


@contextmanager
def chromium_page():
    with chromium() as browser, new_page(browser) as page:
        yield page
