from itertools import count

from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.services.accounts import accounts
from tagger.services.documents import lookup
from tagger.services.library import facets, status_counts
from tagger.settings import MAX_FILE_BYTES
from tests.browser.steps import (
    accessibility_faults,
    at_the_desk,
    button,
    drop,
    open_page,
    submit_account,
    upload,
)
from tests.support.files.catalogues import marc, zipped
from tests.support.samples import PASSWORD, SHIPS, STARS
from tests.support.servers import eventually, serving_without_worker


def test_a_dropped_folder_is_stored_or_accounted_for(page, home, entry, tmp_path):
    (folder := tmp_path / "papers" / "inner").mkdir(parents=True)
    for number in range(120):  # a browser lists a folder 100 at a time
        (folder / f"{number}.txt").write_text(f"{STARS} {number}")
    (folder / "Thumbs.db").write_bytes(b"\0\1")
    (folder / "&amp;empty.txt").touch()
    with (huge := tmp_path / "huge.pdf").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    accounts.add_user(home, OPERATOR, "desk", AccountRole.REVIEWER, PASSWORD)
    with serving_without_worker(home.folder) as server:
        submit_account(page, f"{server.url}/upload", "desk")
        # The files that share a request are sent again one by one if it fails.
        sent = count()
        page.route("**/api/uploads?*", lambda r: r.continue_() if next(sent) else r.abort())
        drop(page, page.get_by_text("Drop files or folders"), [folder.parent, huge])
        open_page(page, "Library")
        # Playwright serves the route only while it is called.
        eventually(
            lambda: page.title() and status_counts.count_documents(home, entry).documents == 120
        )
        open_page(page, "Upload")
        expect(page.get_by_text("Last upload: 120 added, 2 refused.")).to_be_visible()
        expect(page.get_by_text("huge.pdf: It is larger than 200 MB")).to_be_visible()
        expect(page.get_by_text("&amp;empty.txt: It is empty.")).to_be_visible()
        page.locator("input[type=file]").set_input_files(
            {"name": "ships.txt", "mimeType": "text/plain", "buffer": SHIPS.encode()}
        )
        expect(page.get_by_text("Last upload: 1 added.")).to_be_visible()
    names = [each.name for each in facets.list_facets(home).batches]
    assert names == ["ships.txt", "papers and 1 more"]


def test_a_catalogue_waits_for_its_columns_to_be_confirmed(page, home, entry):
    table = b"id,<b>Nimeke,Subjects\n1,Stars,Astronomy|Comets\n2,Tails,Comets\n"
    record = marc("001 m", "245 00$aFerns", "650  0$aBotany.").as_marc()
    files = {"box.zip": zipped({"a.csv": table, "b.mrc": record}), "c.mrc": record}
    with at_the_desk(page, home, "/upload"):
        upload(page, files | {"ships.key": b"Music\n", "ships.txt": SHIPS.encode()})
        expect(page.get_by_text("Last upload: 1 added, 1 imported as reviewed.")).to_be_visible()
        card = page.get_by_role("region", name="Preview of box.zip/a.csv")
        expect(button(card, "Import")).to_be_disabled()
        card.get_by_label("Use of <b>Nimeke").select_option("Title")
        expect(card.get_by_text("2 records: 2 to store, 1 of them as reviewed.")).to_be_visible()
        card.get_by_text("1 subject without a match").click()
        expect(card.get_by_role("cell", name="Comets", exact=True)).to_be_visible()
        assert accessibility_faults(page) == []
        assert status_counts.count_documents(home, entry).documents == 1
        button(page.get_by_role("region", name="Preview of c.mrc"), "Discard").click()
        button(page, "Import all 2 catalogues").click()
        expect(page.get_by_text("Last upload: 4 added, 3 imported as reviewed.")).to_be_visible()
    assert lookup.find_document(home, "2").title == "Tails"
