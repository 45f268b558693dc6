import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageFilter

from tagger.domain.progress import silent
from tagger.extraction.ocr import languages as ocr_languages
from tagger.extraction.ocr import scan_reading
from tagger.extraction.ocr.engine import OcrLine
from tagger.extraction.ocr.text import text_of
from tests.support.files.scans import ENGLISH, GERMAN, RUSSIAN, install, saved, scan


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    """Only English is installed, on Debian."""
    monkeypatch.setattr(ocr_languages, "_SYSTEM_FOLDERS", ())
    monkeypatch.setattr(ocr_languages, "_system_family", lambda: ["ubuntu", "debian"])
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    return tmp_path


def read(*pictures, languages=(), progress=silent):
    document = pymupdf.open()
    for picture in pictures:
        page = document.new_page(width=picture.width / 2, height=picture.height / 2)
        page.insert_image(page.rect, stream=saved(picture))
    return scan_reading.read_pages(list(document.pages()), languages, progress)


def test_each_page_is_set_upright_and_reported():
    page, reports = scan(ENGLISH), []
    turned = [page.rotate(turn, Image.BICUBIC, True, fillcolor=255) for turn in (90, 180, 270, 6)]
    found = read(*turned, progress=lambda _, done, total: reports.append((done, total)))
    assert [each.text for each in found] == [ENGLISH] * 4
    assert list(dict.fromkeys(reports)) == [(done, 4) for done in range(5)]


def test_a_few_words_upside_down():
    assert read(scan("<h1>Annual Report</h1>").rotate(180))[0].text == "Annual Report"


def test_columns_are_read_in_turn_under_their_heading():
    other = "Rare manuscripts are kept in a separate room, which is open to scholars on weekdays."
    cells = (f"<td style='padding:14px;text-align:justify'>{t} {t}</td>" for t in (ENGLISH, other))
    html = f"<h1>A Guide for Readers</h1><table><tr>{''.join(cells)}</tr></table>"
    (page,) = read(scan(html, height=280))
    assert page.title == "A Guide for Readers"
    assert " ".join(page.text.split()) == f"{page.title} {ENGLISH} {ENGLISH} {other} {other}"


def test_words_in_a_shadow_are_not_lost():
    pixels = np.asarray(scan(ENGLISH)) * 0.8 + 40
    shaded = pixels * np.linspace(1, 0.35, pixels.shape[1])
    assert read(Image.fromarray(shaded.astype(np.uint8)))[0].text == ENGLISH


def test_pictures_and_blank_pages_yield_nothing():
    grain = np.random.default_rng(0).integers(0, 256, (60, 160), np.uint8)
    picture = Image.fromarray(grain).resize((640, 240), Image.BICUBIC)
    assert read(picture, scan("")) == [scan_reading.PageText()] * 2


def test_illegible_writing_is_a_problem_and_no_text():
    (page,) = read(scan(f"{ENGLISH} {ENGLISH}").filter(ImageFilter.GaussianBlur(4)))
    assert page.problem and not page.text


@pytest.mark.parametrize(
    ("text", "code", "cause"),
    [
        (RUSSIAN, "rus", "Its writing looks like Cyrillic script. For Russian, run"),
        (
            f"{ENGLISH}<br>{RUSSIAN}",
            "rus",
            "Its writing looks like Cyrillic script. For Russian, run",
        ),
        (GERMAN, "deu", "It is in German. Run"),
    ],
    ids=["russian", "bilingual", "german"],
)
def test_a_language_is_asked_for_and_then_used(data, text, code, cause):
    page = scan(text)
    problem = f"{cause} `sudo apt-get install tesseract-ocr-{code}`."
    assert read(page) == [scan_reading.PageText(problem=problem)]
    install(code, data)
    assert read(page)[0].text.split() == text.replace("<br>", " ").split()


def test_each_page_gets_its_own_language_unless_the_admin_has_narrowed_them(data):
    for code in ("rus", "deu", "heb"):
        install(code, data)
    hebrew = "בספרייה העירונית יש אוסף גדול של ספרים על היסטוריה ועל מדעי הטבע"
    pages = read(scan(f"<p dir=rtl>{hebrew}</p>"), scan(GERMAN), scan(ENGLISH))
    assert [page.text for page in pages] == [hebrew, GERMAN, ENGLISH]
    (page,) = read(scan(RUSSIAN), languages=("eng",))
    assert page.problem.endswith("For Russian, run `tagger ocr set eng rus`.")


def test_a_language_that_english_data_spells_rightly_is_read():
    dutch = "De bibliotheek van de stad bezit een grote verzameling boeken over geschiedenis."
    assert read(scan(dutch))[0].text == dutch


@pytest.mark.parametrize(
    ("family", "command"),
    [
        (["debian"], "sudo apt-get install tesseract-ocr-chi-sim"),
        (["rocky", "rhel", "fedora"], "sudo dnf install tesseract-langpack-chi_sim"),
        (["arch"], "sudo pacman -S tesseract-data-chi_sim"),
        ([], "tessdata_fast/raw/main/chi_sim.traineddata"),
    ],
)
def test_the_command_suits_the_system(monkeypatch, family, command):
    monkeypatch.setattr(ocr_languages, "_system_family", lambda: family)
    assert ocr_languages.install_command(["chi_sim"]).endswith(command)


def test_a_faint_line_of_short_words_is_kept():
    faint = OcrLine(tuple((word, 48) for word in ("and", "so", "it", "was")), (0, 0, 90, 10), 0, 10)
    assert text_of([faint]) == "and so it was"
