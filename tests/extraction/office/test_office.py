from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import InputError, TooLargeError
from tagger.extraction.office import parts
from tagger.extraction.text.web import read_page
from tests.support.files.packages import (
    STRICT_WORD,
    WORD,
    docx,
    lines,
    odf,
    paragraph,
    pptx,
    read,
    run,
    shape,
)

PICTURE = '<w:p><w:r><w:drawing><a:blip r:embed="r0"/></w:drawing></w:r></w:p>'


def field(step):
    return f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>'


def control(content, properties=""):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


@pytest.mark.parametrize("namespace", [WORD, STRICT_WORD])
def test_word_shows_what_a_reader_sees(namespace):
    box = f"<w:txbxContent>{paragraph('In a box')}</w:txbxContent>"
    cells = f"<w:tc>{paragraph('Oak')}</w:tc><w:tc>{paragraph('30 m')}</w:tc>"
    body = f"""
        <w:p>{run("Trees ")}<w:ins>{run("grow")}</w:ins>
          <w:del><w:r><w:delText>shrink</w:delText></w:r></w:del>{run("hidden", "<w:vanish/>")}
          <w:r><w:footnoteReference w:id="1"/><w:endnoteReference w:id="1"/></w:r>
          <w:hyperlink w:anchor="x">{run(" in woods")}</w:hyperlink></w:p>
        <w:p>{field("begin")}<w:r><w:instrText>REF code</w:instrText></w:r>{field("separate")}
          {run("Work")}{field("end")}<w:r><w:noBreakHyphen/><w:t>family</w:t></w:r></w:p>
        <w:p><w:r><w:ruby><w:rt>{run("かんじ")}</w:rt><w:rubyBase>{run("漢字")}</w:rubyBase></w:ruby></w:r></w:p>
        <w:p><w:r><mc:AlternateContent>
          <mc:Choice Requires="wps"><w:drawing>{box}</w:drawing></mc:Choice>
          <mc:Fallback><w:pict>{box}</w:pict></mc:Fallback></mc:AlternateContent></w:r></w:p>
        <w:tbl><w:customXml>{control(f"<w:tr>{cells}</w:tr>")}</w:customXml></w:tbl>
        {control(paragraph("Click here"), "<w:showingPlcHdr/>")}"""
    content = docx(
        body,
        namespace=namespace,
        footnotes=f'<w:footnote w:id="1">{paragraph("At the foot")}</w:footnote>',
        endnotes=f'<w:endnote w:id="1">{paragraph("At the end")}</w:endnote>',
        comments=f'<w:comment w:id="1">{paragraph("Rewrite this")}</w:comment>',
        header=paragraph("On every page"),
    )
    assert lines(content) == [
        *("Trees grow in woods", "Work-family", "漢字", "In a box", "Oak\t30 m"),
        *("At the foot", "At the end"),
    ]


LARGE = '<w:sz w:val="48"/>'
STYLED = f'<w:p><w:pPr><w:pStyle w:val="Title"/></w:pPr>{run("Old trees")}</w:p>'


@pytest.mark.parametrize(
    ("opening", "stated"),
    [
        (paragraph("Forest Office") + STYLED, "Last year's report"),
        (paragraph("Forest Office") + paragraph("Old", LARGE) + paragraph("trees", LARGE), ""),
        (paragraph("Forest Office") + paragraph("OLD TREES"), "Old trees"),
        (paragraph("1 Introduction"), "Old trees"),
        (paragraph("Old trees"), "Last year's report"),
        (paragraph("Old trees"), "Microsoft Word - doc1"),
    ],
    ids=["style", "largest", "confirmed", "stated", "stale", "placeholder"],
)
def test_word_titles(opening, stated):
    text = read(docx(opening + paragraph("They grow slowly."), stated)).text
    assert text.title == "Old trees"
    assert "old trees" in " ".join(text.body.lower().split())


def test_slides_in_their_order_with_groups_tables_and_notes():
    cell = "<a:tc><a:txBody><a:p><a:r><a:t>Oak</a:t></a:r></a:p></a:txBody></a:tc>"
    content = pptx(
        shape("Forest Office") + shape("Old trees", "ctrTitle") + shape("Every slide", "ftr"),
        f"<p:grpSp>{shape('Grouped')}</p:grpSp>"
        f"<p:graphicFrame><a:tbl><a:tr>{cell}</a:tr></a:tbl></p:graphicFrame>",
        notes=shape("Say hello", "body"),
        title="PowerPoint Presentation",
    )
    assert lines(content) == ["Forest Office", "Old trees", "Say hello", "Grouped", "Oak"]
    assert (read(content).text.title, read(content).pages) == ("Old trees", 0)


def test_the_second_slide_does_not_name_the_talk():
    assert read(pptx(shape("Old trees"), shape("Agenda", "title"))).text.title == "Old trees"


def test_open_document_text():
    styles = """<style:style style:name="P1" style:parent-style-name="Title"/>
        <style:style style:name="T1"><style:text-properties text:display="none"/></style:style>"""
    body = (
        "<text:tracked-changes><text:changed-region><text:deletion><text:p>Gone</text:p>"
        "</text:deletion></text:changed-region></text:tracked-changes>"
        "<draw:frame><draw:text-box><text:p>On the page</text:p></draw:text-box></draw:frame>"
        '<text:p text:style-name="P1">Old<text:s/>trees</text:p>'
        "<text:p>They<office:annotation><text:p>Who?</text:p></office:annotation> grow"
        '<text:span text:style-name="T1">hidden</text:span>'
        "<draw:rect><text:p>In a shape</text:p></draw:rect> slowly<text:note>"
        "<text:note-body><text:p>A note</text:p></text:note-body></text:note>.</text:p>"
        "<table:table><table:table-row><table:table-cell><text:p>Oak</text:p></table:table-cell>"
        "</table:table-row></table:table>"
    )
    content = odf(body, styles=styles)
    expected = ["On the page", "Old trees", "They grow slowly.", "In a shape", "Oak", "A note"]
    assert (lines(content), read(content).text.title) == (expected, "Old trees")


def test_open_document_slides():
    text = "<text:p>Old trees<text:page-number>&lt;number></text:page-number></text:p>"
    frame = (
        f'<draw:frame presentation:class="title"><draw:text-box>{text}</draw:text-box></draw:frame>'
    )
    text = read(odf(f"<draw:page>{frame}</draw:page>", "presentation")).text
    assert (text.title, text.body) == ("Old trees", "Old trees")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"\ansi{\fonttbl{\f0 A;}{\f1\fcharset204 B;}}\f0 caf\'e9 \f1\'eb\'e5\'f1", ["café лес"]),
        (r"\ansi\deff0{\fonttbl{\f0\fcharset161 A;}}\'e1\'e2", ["αβ"]),
        (r"\ansi\ansicpg932 \'90\'58\'97\'d1", ["森林"]),
        (r"\ansi\uc2\u26862\'90\'58\uc1\u-10176?\u-9205?", ["森𠀋"]),
        (r"\mac\ansicpg10000 caf\'8e \u233\'8et\'8e", ["café été"]),
        (r"\ansi Be{\deleted gone}fore {\v hidden}\v too\v0 now C:\\v", [r"Before now C:\v"]),
        (r"\ansi Oak{\footnote A note}{\pict\pngblip 89504e}{\*\objdata 01ff}", ["Oak", "A note"]),
        (r"\ansi Oak{\pict\pngblip\bin9 \v 123456} and ash", ["Oak and ash"]),
        (
            r"\trowd\intbl Oak\cell\itap2 Elm\nestcell{\*\nesttableprops\nestrow}\pard Ash\par",
            ["Oak Elm", "Ash"],
        ),
    ],
    ids=[
        "fonts",
        "default font",
        "two bytes",
        "unicode",
        "mac",
        "unseen",
        "notes",
        "raw",
        "tables",
    ],
)
def test_rtf(source, expected):
    assert lines(rf"{{\rtf1{source}}}") == expected


@pytest.mark.parametrize(
    "instruction",
    [
        r" EQ \\* jc0 \\* hps12 \\o\\al(\\s\\up 11(\u12363\'3f),{\u28450\'3f\u23383\'3f})",
        r"{\f1 EQ \\* jc2 \\o\\ad(\\s\\up 9(}{\f1\'82\'a9}{)};\f1\'8a\'bf\'8e\'9a{\f0 )}",
    ],
)
def test_a_word_with_ruby_is_read_without_it(instruction):
    fonts = r"{\fonttbl{\f0\fcharset0 Times;}{\f1\fcharset128 Mincho;}}"
    link = r'{\field{\*\fldinst HYPERLINK "a"}{\fldrslt Links}} (also (these), too)'
    ruby = r"{\field{\*\fldinst" + instruction + r"}{\fldrslt}}"
    source = rf"{{\rtf1\ansi{fonts}{link} and {ruby} caf\'e9}}"
    assert lines(source) == ["Links (also (these), too) and 漢字 café"]


def test_rtf_that_is_cut_short_is_read_with_a_warning():
    assert "cut short" in read(r"{\rtf1\ansi Old trees gr").warning


def test_pictures_of_pages_are_not_a_text():
    with pytest.raises(InputError, match=r"pictures and next to no text.*OCR"):
        read(docx(paragraph("Scan") + 5 * PICTURE, title="Old trees"))
    assert "not read" in read(docx(paragraph("An oak and an elm") + 2 * PICTURE)).warning


def test_entities_read_no_file_and_do_not_multiply(tmp_path):
    (path := tmp_path / "other.txt").write_text("private words")
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n + 1};" * 10}">' for n in range(10))
    for entities in (f'<!ENTITY e0 SYSTEM "{path.as_uri()}">', f'{laughs}<!ENTITY e10 "ha">'):
        with pytest.raises(InputError, match="not valid XML"):
            read(docx(paragraph("&e0;"), doctype=f"<!DOCTYPE d [{entities}]>"))


def test_limits(monkeypatch):
    with pytest.raises(TooLargeError, match="nested more than 256"):
        read(docx("<w:customXml>" * 300 + "</w:customXml>" * 300))
    monkeypatch.setattr(parts, "MAX_MARKUP_BYTES", 2**20)
    with pytest.raises(TooLargeError, match="more than 1 MB"):
        read(docx(paragraph("oak " * 2**18)))


def test_a_damaged_slide_is_not_skipped():
    with pytest.raises(InputError, match="not valid XML"):
        read(pptx(shape("Old trees"), "<p:sp"))


WORDS = st.lists(st.text("abcéßжяλب森한&<{\\", min_size=1).map("x{}".format), min_size=1).map(
    " ".join
)


@given(st.lists(WORDS, min_size=1, max_size=4))
def test_every_format_gives_back_its_paragraphs(texts):
    marked = list(map(escape, texts))
    rtf = r"\par ".join("".join(rf"\u{ord(letter)}?" for letter in text) for text in texts)
    files = [
        docx("".join(map(paragraph, marked))),
        pptx(*map(shape, marked)),
        odf("".join(f"<text:p>{text}</text:p>" for text in marked)),
        rf"{{\rtf1 {rtf}}}",
    ]
    assert [lines(file) for file in files] == [texts] * len(files)
    page = read_page("".join(f"<p>{text}</p>" for text in marked))
    assert list(filter(None, page.text.body.splitlines())) == texts
