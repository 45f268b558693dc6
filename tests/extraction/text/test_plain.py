import gzip
import random
import zipfile

import pytest

from tagger.errors import InputError
from tests.support.files.packages import compound_file, lines, odf, packed, read

PROSE = "Большие деревья растут на берегу холодного северного моря уже много лет."
GERMAN = "Über Bäume\n\nDie größten Bäume wachsen an der Küste, und ihr Holz kostet viel."
TEXTS = {
    GERMAN: "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le cp1252 mac_roman",
    "Dějiny knihoven\n\nNárodní knihovna uchovává vzácné tisky a šetří je.": "cp1250 iso8859-2",
    "История библиотек\n\nБиблиотека хранит редкие рукописи.": "cp1251 koi8-r cp866",
    "図書館の歴史\n\n国立図書館は貴重な写本を保存しています。": "shift_jis euc_jp",
    "图书馆的历史\n\n国家图书馆保存着珍贵的手稿。": "gb18030",
    "圖書館的歷史\n\n國家圖書館保存著珍貴的手稿。": "big5",
    "도서관의 역사\n\n국립 도서관은 귀중한 필사본을 보존합니다.": "euc_kr",
}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [pytest.param(text, name, id=name) for text, names in TEXTS.items() for name in names.split()],
)
def test_text_in_any_encoding(text, encoding):
    found = read(text.replace("\n", "\r\n").encode(encoding)).text
    assert (found.title, found.body) == (text.split("\n")[0], text)


def test_an_accent_far_into_a_file():
    assert read("plain words " * 40_000 + GERMAN).text.body.endswith(GERMAN)


@pytest.mark.parametrize(
    "content",
    [
        b" caf\xe9 ".join(
            [("Уголовное законодательство состоит из настоящего Кодекса. " * 8).encode()] * 2
        ),
        b'<html><meta charset="iso-8859-1"><p>' + PROSE.encode("cp1251"),
    ],
    ids=["mixed", "mislabelled"],
)
def test_garbled_text_is_refused(content):
    with pytest.raises(InputError, match="garbled"):
        read(content)


@pytest.mark.parametrize(
    "text",
    [
        "Every such file starts with the header %PDF-1.7, you see.",
        "Sums\n\n    2*3*4 is *not* 25\n* Ask <librarian> about __init__\n# of copies: 3",
        "<Draft> A page starts with <html> and ends with </html>.",
        "[1] Smith (2001)\n[2]: http://example.org/trees",
        "After %PDF-1.7 come objects, which close with endobj.",
        "本文研究了α淀粉酶和DNA的相互作用，结果表明其具有良好的稳定性，可以广泛应用于食品工业。",
        "BMW and ID3 are names.",
    ],
)
def test_plain_text_is_left_as_it_is(text):
    assert read(text).text.body == text


def test_a_pile_of_accents_is_cut_short():
    assert read("Oak" + "\u0316" * 5000 + " trees").text.body == "Oak" + "\u0316" * 30 + " trees"


def test_markdown_without_its_syntax():
    source = """---
title: "Old trees"
layout: post
---
<p align="center"><img src="logo.png"></p>

## Oaks {#oaks}

They **grow**[^1] in [woods](https://example.org/a) and
<span class="x">[parks][p]</span>. ![photo](oak.png)<!-- check -->

| Tree | Height |
|------|--------|
| Oak  | 30 m   |

[p]: https://example.org/parks
[^1]: Slowly.
"""
    expected = ["Old trees", "Oaks", "They grow in woods and parks.", "Tree Height", "Oak 30 m"]
    assert lines(source) == lines(source.replace("\n", "\r\n")) == [*expected, "Slowly."]
    assert read(source).text.title == "Old trees"
    assert read("# *Old* trees\nThey grow.").text.title == "Old trees"


def test_a_tag_that_markdown_mentions_hides_nothing():
    found = lines("# Pages\n\nPut the <name> in a <title> tag.\n\nThen\xa0save\u2011as.")
    assert found == ["Pages", "Put the <name> in a tag.", "Then save-as."]


REFUSED = {
    r"old Word \.doc format not supported": compound_file("WordDocument"),
    r"PowerPoint \.ppt": compound_file("PowerPoint Document"),
    r"Excel \.xls": compound_file("Workbook"),
    "password-protected": compound_file("EncryptedPackage"),
    "without the password": odf("", manifest="<m><encryption-data/></m>"),
    "workbook": packed({"[Content_Types].xml": "", "xl/workbook.xml": ""}),
    "Pages, Keynote": packed({"Index/Document.iwa": ""}),
    "ZIP file": packed({"a.txt": "words"}),
    "rare method": packed({"mimetype": "a bomb"}, zipfile.ZIP_BZIP2),
    "cut short": odf("<text:p>Words</text:p>")[:-30],
    "MARC": b"00044nam a2200037 a 4500245000600000\x1e00\x1faA\x1e\x1d",
    "DjVu": b"AT&TFORM\0\0\0\x04DJVU",
    "PostScript": b"%!PS-Adobe-3.0\n/words show",
    "RAR": b"Rar!\x1a\x07\0",
    "7z": b"7z\xbc\xaf\x27\x1c",
    "tar": b"a.pdf".ljust(257, b"\0") + b"ustar\0".ljust(255, b"\0") + b"%PDF-1.7 endobj",
    "gzip": gzip.compress(b"words"),
    "audio": b"ID3\x03\0\0",
    "video": b"\0\0\0\x18ftypmp42",
    "program": b"\x7fELF\x02",
    "XML": b'<?xml version="1.0"?><article><body><p>Words</p></body></article>',
    "is XML": b"<records><record>Words</record></records>",
    "JSON": b'[\n  {"title": "Words"}\n]',
    "MIME": b"From: a@example.org\r\nContent-Type: multipart/related; boundary=x\r\n\r\n--x",
    "not a text file": random.Random(0).randbytes(2000),
    "empty": b"",
    "no words": b" \n12 34 --\n",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause(cause):
    with pytest.raises(InputError, match=cause):
        read(REFUSED[cause])


def test_the_parser_reads_a_file_by_its_content(parser, tmp_path):
    (path := tmp_path / "trees.pdf").write_bytes(odf("<text:p>Old trees</text:p>"))
    assert parser.extract(path).text.body == "Old trees"
