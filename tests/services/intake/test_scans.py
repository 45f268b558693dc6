import pytest

from tagger.domain.accounts import OPERATOR, AccountRole
from tagger.domain.documents import ReadState
from tagger.errors import ForbiddenError
from tagger.extraction.parser import Parser
from tagger.services.accounts import accounts
from tagger.services.documents import lookup
from tagger.services.intake import extract, ocr, store_file
from tests.support.files.scans import RUSSIAN, install, only_english, saved, scan, tiff
from tests.support.samples import PASSWORD, STARS, locked_pdf


def add(home, content):
    return store_file.add_file(home, OPERATOR, "scan", content).id


@only_english
def test_a_held_scan_is_read_once_its_language_is_installed(home, tmp_path, monkeypatch):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path / "data"))
    parser, id_ = Parser(), add(home, saved(scan(RUSSIAN)))
    ocr.release_held_scans(home)
    held = extract.read_document(home, parser, id_)
    extract.read_document(home, parser, add(home, locked_pdf()))
    assert ocr.install_command(["rus"]) in held.problem
    assert (ocr.held_scans(home, 9), ocr.release_held_scans(home)) == ([held], 0)

    install("rus", tmp_path / "data")
    assert (ocr.release_held_scans(home), extract.unread_ids(home, 9)) == (1, [id_])
    read = extract.read_document(home, parser, id_)
    assert (read.state, read.language, read.problem) == (ReadState.READ, "ru", "")


def test_a_long_scan_steps_aside_for_other_files(home, parser):
    long = add(home, tiff(*(scan(f"This is chapter {n}.") for n in ("one", "two", "three"))))
    quick = add(home, STARS.encode())
    extract.read_in_turn(home, parser, long, long=False)
    assert extract.unread_ids(home, 9) == [quick]
    assert [each.problem for each in ocr.long_scans(home, 9)] == ["OCR has read 0 of 3 pages."]
    extract.read_in_turn(home, parser, long, long=True)
    read = lookup.find_document(home, long)
    assert (read.state, read.pages, read.problem) == (ReadState.READ, 3, "")


def test_only_an_admin_chooses_languages(home):
    accounts.add_user(home, OPERATOR, "desk", AccountRole.REVIEWER, PASSWORD)
    (reviewer,) = (each.user for each in accounts.list_accounts(home, OPERATOR))
    with pytest.raises(ForbiddenError):
        ocr.choose_languages(home, reviewer, ["eng"])


@only_english
def test_the_command_lists_and_narrows(run, tmp_path):
    install("deu", tmp_path / "data")
    data = {"TESSDATA_PREFIX": str(tmp_path / "data")}
    assert "Scans are read in: deu." in run("ocr", "set", "German", **data).stderr
    assert run("ocr", **data).stdout == "eng\tEnglish\toff\ndeu\tGerman\tin use\n"
    assert "Russian is not installed. Run `" in run("ocr", "set", "eng+ru", code=1, **data).stderr
    assert "eng, deu." in run("ocr", "set", "all", **data).stderr
