import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=40_000)


@pytest.fixture
def page():
    """A Chromium page. The test fails on a script error, or a request to another machine."""
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    faults = []

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            faults.append(request.url)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=next(found, None))
        page = browser.new_context(viewport={"width": 1280, "height": 800}).new_page()
        page.set_default_timeout(40_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", check_request)
        yield page
        browser.close()
    assert faults == []
