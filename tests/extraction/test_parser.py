import pytest

from tagger.errors import InputError
from tagger.extraction.cleaning import clean, join_broken_words
from tests.samples import SHIPS, STARS, locked_pdf, pdf

GERMAN = "Über Bäume\n\nDie größten Bäume wachsen an der Küste, und ihr Holz kostet 10 € für jeden."


@pytest.fixture
def extract(parser, tmp_path):
    def extract(content):
        (path := tmp_path / "file").write_bytes(content)
        return parser.extract(path)

    return extract


def test_pdf_text_title_and_pages(extract):
    found = extract(pdf(STARS, SHIPS, title="Sky and sea"))
    assert (found.text.title, found.pages, found.warning) == ("Sky and sea", 2, "")
    assert found.text.body.split("\f")[1] == SHIPS


def test_pages_without_text_are_named(extract):
    assert "2 (of 3)" in extract(pdf(STARS, None, SHIPS)).warning


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_text_in_any_encoding(extract, encoding):
    text = extract(GERMAN.replace("\n", "\r\n").encode(encoding)).text
    assert (text.title, text.body) == ("Über Bäume", GERMAN)


def test_an_accent_far_into_a_file(extract):
    assert extract(("plain words " * 40_000 + GERMAN).encode()).text.body.endswith(GERMAN)


def test_text_that_mentions_the_pdf_header_is_text(extract):
    assert (
        "header" in extract(b"Every such file starts with the header %PDF-1.7, you see.").text.body
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (locked_pdf(), "password-protected"),
        (pdf(None), "no text layer"),
        (pdf("h[s_c aZsbl_ ]hkm^Zjkl nhjfZpb_ khklZ_c lj_[h"), "text layer is unreadable"),
        (b"%PDF-1.7\nnothing more", "damaged"),
        (b"<!DOCTYPE html><p>Sign in</p>", "HTML"),
        (rb"{\rtf1 words}", "RTF"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
        (b" \n\n", "no words"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(extract, content, cause):
    with pytest.raises(InputError, match=cause):
        extract(content)


def test_typesetting_is_undone():
    text = "A work-family con\ufb02ict in com-\npilers: work-\nfamily, x² and hy\u00adphen\x00s"
    expected = "A work-family conflict in compilers: work-family, x² and hyphens"
    assert join_broken_words(clean(text)) == expected
