import pytest
from playwright.sync_api import expect

from tests.browser.steps import chromium_page

expect.set_options(timeout=40_000)


@pytest.fixture
def page():
    """A Chromium page. The test fails on a script error, or a request to another machine."""
    faults = []

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            faults.append(request.url)

    with chromium_page() as page:
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", check_request)
        yield page
    assert faults == []
