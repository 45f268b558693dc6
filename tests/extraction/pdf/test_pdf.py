"""What becomes of a whole file: refusals, OCR, titles and progress."""

import pymupdf
import pytest

from tagger.domain.progress import silent
from tagger.errors import InputError, TooLargeError, UnreadScanError
from tagger.extraction.garbling import is_garbled, is_noise
from tagger.extraction.ocr import scan_reading as ocr
from tagger.extraction.pdf import pdf_files as reader
from tagger.extraction.pdf.layer.reading import read_layer
from tagger.extraction.pdf.pdf_files import draw_page, read_pdf
from tests.support.files.packages import read
from tests.support.samples import SHIPS, STARS, locked_pdf, pdf

RUSSIAN = "Требования о защите информации, которая содержится в государственных системах"
PROSE = f"{STARS} {SHIPS} " * 3


def opened(content):
    return pymupdf.open(stream=content)


def picture(text):
    return opened(pdf(text))[0].get_pixmap(dpi=150, colorspace=pymupdf.csGRAY)


def scan(*texts, stamp=None):
    document = pymupdf.open()
    for text in texts:
        page = document.new_page()
        page.insert_image(page.rect, pixmap=picture(text))
        if stamp:
            page.insert_text(stamp, "Digitised by the county archive")
    return document


def miscoded(text):
    """Looks right, but its font names each letter as the third one after."""
    document = opened(pdf(text))
    table = document.get_new_xref()
    document.update_object(table, "<<>>")
    ranges = "1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfrange <41> <7a> <0044>"
    document.update_stream(table, f"begincmap {ranges} endbfrange endcmap".encode())
    document.xref_set_key(document[0].get_fonts()[0][0], "ToUnicode", f"{table} 0 R")
    return document.tobytes()


def test_text_title_pages_and_progress():
    reports = []
    found = read_pdf(pdf(STARS, SHIPS, title="Sky and sea"), (), lambda *r: reports.append(r[1:]))
    assert (found.text.title, found.pages, found.warning) == ("Sky and sea", 2, "")
    assert found.text.body == f"Sky and sea\n\n{STARS}\f{SHIPS}"
    assert reports == [(0, 2), (1, 2)]


def test_an_owner_password_does_not_stop_reading():
    content = pdf(STARS, encryption=pymupdf.PDF_ENCRYPT_AES_128, owner_pw="x", permissions=0)
    assert read_pdf(content).text.body == STARS


def with_entry(text, key, value):
    document = opened(pdf(text))
    document.embfile_add("report.pdf", pdf(STARS))
    document.xref_set_key(document.pdf_catalog(), key, value)
    return document.tobytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (locked_pdf(), "password-protected"),
        (b"%PDF-1.7\nnothing more", "damaged"),
        ((whole := pdf(*[PROSE] * 6))[: len(whole) // 2], "damaged"),
        (pdf(""), "no words"),
        (pdf(None), "no text layer"),
        (with_entry("Bitte laden Sie Adobe Reader.", "NeedsRendering", "true"), "XFA form"),
        (with_entry("Open this in Acrobat 9 or later.", "Collection", "<</View/T>>"), "portfolio"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_pdf(content)


@pytest.mark.parametrize("entry", [("AcroForm", "<</XFA []>>"), ("Collection", "<</View/T>>")])
def test_a_form_or_portfolio_with_pages_of_its_own_is_read(entry):
    assert read_pdf(with_entry(STARS, *entry)).text.body == STARS


def test_wrong_offsets_lose_nothing():
    found = read_pdf(pdf(STARS, "", SHIPS).replace(b"startxref\n", b"startxref\n9"))
    assert (found.text.body, found.warning) == (f"{STARS}\f\f{SHIPS}", "")


def test_a_pdf_behind_a_server_s_warnings(tmp_path):
    (path := tmp_path / "paper").write_bytes(b"Warning: no such index\n" * 60 + pdf(STARS))
    assert read(path).text.body == STARS
    assert draw_page(path, 1).startswith(b"\x89PNG")


@pytest.mark.parametrize(("font", "kept"), [("MuseumText", STARS), ("CMEX10", "")])
def test_only_a_font_of_brackets_is_left_out(font, kept):
    document = opened(pdf(STARS))
    document.xref_set_key(document[0].get_fonts()[0][0], "BaseFont", f"/{font}")
    assert read_layer(opened(document.tobytes()), silent).pages == [kept]


def test_a_formula_in_chinese_is_no_noise():
    assert not is_noise("本文研究了α淀粉酶和DNA的相互作用")


def test_too_many_pages(monkeypatch):
    monkeypatch.setattr("tagger.extraction.pdf.pdf_files.MAX_PAGES", 2)
    with pytest.raises(TooLargeError, match="more than 2 pages"):
        read_pdf(pdf(STARS, STARS, STARS))


def test_a_garbled_layer_is_read_from_the_page():
    assert "measured the orbits" in read_pdf(miscoded(PROSE), ("eng",)).text.body


def test_a_stamped_scan_is_read_from_its_picture():
    body = read_pdf(scan(PROSE, stamp=(72, 500)).tobytes(), ("eng",)).text.body
    assert "measured the orbits" in body
    assert body.count("county archive") == 1


def test_which_pages_go_to_ocr():
    document = scan(STARS, stamp=(72, 820))
    document.insert_pdf(scan(SHIPS))
    document[1].insert_text((72, 130), SHIPS, render_mode=3)  # a hidden layer
    outlines = pymupdf.open("svg", opened(pdf(PROSE))[0].get_svg_image().encode())
    for content in (outlines.convert_to_pdf(), pdf("", PROSE), miscoded(PROSE)):
        document.insert_pdf(opened(content))
    layer = read_layer(document, silent)
    assert (layer.pictured, layer.garbled, layer.pages[1]) == ([0, 2], [5], SHIPS)


def test_a_plots_mesh_is_not_taken_for_letters():
    document = opened(pdf("A surface"))
    mesh = document[0].new_shape()
    for n in range(400):
        corner = pymupdf.Point(100 + n % 20 * 9, 300 + n // 20 * 9)
        mesh.draw_polyline([corner + step for step in ((0, 0), (9, 1), (10, 9), (1, 8))])
        mesh.finish(fill=(n / 400, 0, 1))
    mesh.commit()
    assert read_layer(document, silent).pictured == []


def test_unread_pages_hold_the_document_if_they_are_most(monkeypatch):
    unread = ocr.PageText(problem="Install Russian.")
    monkeypatch.setattr(ocr, "read_pages", lambda pages, *_: [unread] * len(pages))
    warning = "Pages that OCR could not read: 2 (of 3). Install Russian."
    assert read_pdf(pdf(STARS, None, SHIPS)).warning == warning
    with pytest.raises(UnreadScanError, match=r"no text layer, so it needs OCR\. Install Russian"):
        read_pdf(pdf(STARS, None, None))
    with pytest.raises(UnreadScanError, match="text layer is unreadable, so it needs OCR"):
        read_pdf(miscoded(PROSE))


def shifted(text, by):
    return "".join(chr(ord(c) + by) if c.isalpha() else c for c in text)


@pytest.mark.parametrize(
    "text",
    [
        shifted(STARS, -29),
        shifted(STARS, 1),
        shifted(STARS, 3),
        shifted(STARS, -64),
        shifted(STARS, 0xF000),
        shifted(RUSSIAN, -0x1D6),
        shifted(RUSSIAN, -0x3D6),
        RUSSIAN.encode("cp1251").decode("latin-1"),
        RUSSIAN.encode("cp1251").decode("mac-roman"),
        RUSSIAN.encode().decode("latin-1"),
        PROSE.encode().decode("utf-16-le", "ignore"),
        "".join(chr(33 + list(dict.fromkeys(STARS)).index(c)) for c in STARS),
        "\ufffd" * 9,
    ],
    ids=range(13),
)
def test_garbled_text(text):
    assert is_garbled([text])


@pytest.mark.parametrize(
    "text",
    [
        RUSSIAN,
        "∀x ∈ X: f(x) = ∑ α_k x^k ≤ ‖g‖² ⇒ ∂f/∂x → 0, xyz + 2pq = bfg(w)",
        "for (k = 0; k < max_depth; k++) { buf[k] = map->keys[k] ^ 0xff; }",
        "1,204.50 (3.2%) 17,950 -0.0178 2018-04 $6,205 12.5% 44.1 903 77",
        "Strč prst skrz krk, čtvrť vzkvétá; źdźbło wbrew zbytkowi, gdy był przy wyjściu",
        "Þjóðvegur á Íslandi liggur víða; người được đọc những quyển sách ở thư viện",
        "Bhí an bhfuil mhaith ag gabháil; Mae'r llyfrgell yn gwybod bwyd y wlad yw hwy",
        "Ukuqhuba kwakhe kwabaphakamisa abafundi bakwaXhosa ngokukhawuleza kakhulu",
        "天文学家用新的望远镜观测彗星，并测量了行星的轨道。日本の図書館は新しい目録を公開した。"
        * 2,
        "┌──────┬──────┐ ............ ________",
    ],
    ids=range(10),
)
def test_sound_text(text):
    assert not is_garbled([text])


@pytest.mark.parametrize(
    ("headings", "recorded", "title"),
    [
        ([("Journal of Harbour Studies", 24), ("Tides and ferries", 16)], "", "Tides and ferries"),
        ([("RESEARCH ARTICLE", 24), ("Tides and ferries*", 16)], "draft3.doc", "Tides and ferries"),
        (
            [("Port Authority", 24), ("Tides and ferries", 16)],
            "TIDES AND FERRIES",
            "Tides and ferries",
        ),
        ([("Tides and", 20), ("ferries", 20)], "Another paper", "Tides and ferries"),
        ([], "Another paper", ""),
    ],
)
def test_titles(headings, recorded, title):
    document = opened(pdf(PROSE))
    for number, (text, size) in enumerate(headings):
        document[0].insert_text((72, 60 + 28 * number), text, fontsize=size)
    document.set_metadata({"title": recorded})
    assert read_pdf(document.tobytes()).text.title == title


def test_the_title_is_behind_a_repository_s_cover_sheet():
    document = opened(pdf("Citation for published version: see below.", title="Research Explorer"))
    document.insert_pdf(opened(pdf(PROSE, title="Tides and ferries")))
    assert read_pdf(document.tobytes()).text.title == "Tides and ferries"


def test_an_image_is_drawn_like_a_page(tmp_path):
    picture(STARS).save(path := tmp_path / "scan.png")
    assert pymupdf.Pixmap(draw_page(path, 1)).height == reader.IMAGE_PIXELS
