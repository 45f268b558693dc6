import pytest

from tagger.errors import InputError
from tests.support.files.packages import epub, lines, read
from tests.support.samples import SHIPS, STARS


def test_chapters_follow_the_spine_without_contents_or_page_numbers():
    chapters = {
        "nav": "<p>Where to go</p>",
        "toc": '<h1>Contents</h1><a href="z.xhtml">Chapter one</a>',
        "z": '<p>High wa<span epub:type="pagebreak">7</span>ter at the caf&eacute;</p>',
        "a b": "<p>Low water",
    }
    content = epub(chapters, guide='<reference type="toc" href="toc.xhtml#top"/>')
    assert lines(content) == ["Tides", "High water at the café", "Low water"]
    assert (read(content).text.title, read(content).pages) == ("Tides", 0)


def test_cdata_is_text():
    chapter = "<style><![CDATA[p {}]]></style><p>Ebb <![CDATA[is <b> &amp; flow]]> here</p>"
    assert lines(epub({"a": chapter})) == ["Tides", "Ebb is <b> &amp; flow here"]


def test_the_gutenberg_licence_is_left_out():
    mark = "*** {} OF THE PROJECT GUTENBERG EBOOK TIDES ***".format
    paragraphs = ["For anyone.", "Title: Tides", mark("START"), SHIPS, mark("END"), "Donations."]
    book = epub({"a": "".join(f"<p>{each}</p>" for each in paragraphs)})
    assert lines(book) == lines("\r\n\r\n".join(paragraphs)) == ["Tides", SHIPS]


def test_drm_is_refused_and_obfuscated_fonts_are_not():
    assert lines(epub({"a": STARS}, encrypted="book/font.otf")) == ["Tides", STARS]
    with pytest.raises(InputError, match="DRM"):
        read(epub({"a": STARS}, encrypted="book/a.xhtml"))


def test_a_book_of_scans_is_refused():
    pages = {f"p{number}": f'<img src="p.png"/><p>Page {number}</p>' for number in range(5)}
    with pytest.raises(InputError, match="pictures"):
        read(epub({"title": "<h1>Tides</h1>", **pages}))


def test_a_chapter_outside_the_book_is_missing(tmp_path):
    (tmp_path / "other.xhtml").write_text("private words")
    found = read(epub({"a": STARS, str(tmp_path / "other"): None}))
    assert found.text.body == f"Tides\n\n{STARS}"
    assert found.warning == "Chapters missing from the EPUB: 1 of 2."
