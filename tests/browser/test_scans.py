from playwright.sync_api import expect

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.extraction.parser import Parser
from tagger.services.intake import extract, ocr, store_file
from tests.browser.steps import at_the_desk, button
from tests.support.files.scans import RUSSIAN, install, only_english, saved, scan


@only_english
def test_the_admin_sees_a_held_scan_and_chooses_its_language(page, home, tmp_path, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path / "data"))
    stored = store_file.add_file(home, OPERATOR, "order.png", saved(scan(RUSSIAN)))
    extract.read_document(home, Parser(), stored.id)
    with at_the_desk(page, home, "/admin?tab=Scans", AccountRole.ADMIN):
        expect(page.get_by_text(ocr.install_command(["rus"]))).to_be_visible(timeout=30_000)
        install("rus", tmp_path / "data")
        expect(page.get_by_text("Installed: English, Russian")).to_be_visible()
        page.get_by_role("combobox", name="Read only in").click()
        page.get_by_role("option", name="Russian").click()
        page.keyboard.press("Escape")
        expect(page.get_by_text("Not saved yet")).to_be_visible()
        button(page, "Save languages").click()
        expect(page.get_by_text("1 held scan will be read again.")).to_be_visible()
    assert (ocr.chosen_languages(home), extract.unread_ids(home, 9)) == (("rus",), [stored.id])
