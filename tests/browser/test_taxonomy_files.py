from playwright.sync_api import expect

from tagger.formats.taxonomies.reading import read_taxonomy
from tests.browser.steps import accessibility_faults, at_the_desk, button
from tests.support.editing import tree


def test_a_reviewer_downloads_the_taxonomy(page, home, entry):
    with at_the_desk(page, home, "/taxonomy") as server:
        button(page, "Download").click()
        expect(page.get_by_role("dialog")).to_be_visible()
        assert accessibility_faults(page) == []
        for link, name in [("SKOS (Turtle)", "subjects.ttl"), ("CSV", "subjects.csv")]:
            with page.expect_download() as download:
                page.get_by_role("link", name=link, exact=True).click()
            assert download.value.suggested_filename == name
            again = read_taxonomy(name, download.value.path().read_bytes())
            assert again.everything == tree(home).everything
        assert (
            "'skos' or 'csv'"
            in page.request.get(f"{server.url}/api/taxonomy/export?format=x").text()
        )
