from playwright.sync_api import expect

from tagger.domain.accounts import AccountRole
from tests.browser.steps import accessibility_faults, at_the_desk, button
from tests.support.samples import records


def test_downloads_and_their_reports(page, home, entry, add_records):
    add_records(records(7))
    with at_the_desk(page, home, "/export", AccountRole.ADMIN) as server:
        page.get_by_text("Settings for this taxonomy").click()
        page.get_by_label("Your MARC organization code").fill("DE-1")
        button(page, "Save settings").click()
        expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("link", name="MARC 21").click()
        assert download.value.suggested_filename == "subjects-records.mrc"
        assert download.value.path().read_bytes().count(b"\x1fqDE-1") == 7
        expect(page.get_by_text("Exported 7 documents.")).to_be_visible()
        page.get_by_role("link", name="DSpace CSV").click()
        expect(page.get_by_text("r0-4 and 2 more")).to_be_visible()
        assert accessibility_faults(page) == []

        reply = page.request.get(f"{server.url}/api/export/csv?branch=arts&since=2020-01-01")
        report = page.request.get(server.url + reply.headers["tagger-report"]).json()
        assert report == {"state": "done", "summary": "Exported 2 documents.", "notes": []}
        assert page.request.get(f"{server.url}/api/export/pdf").status == 404
