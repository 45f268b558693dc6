"""From glyphs on pages to clean paragraphs."""

import textwrap

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagger.extraction.cleaning import clean, join_broken_words
from tagger.extraction.pdf.pdf_files import read_pdf
from tests.support.samples import SHIPS, STARS, WORDS

HELVETICA = pymupdf.Font("helv")
STORY = " ".join(WORDS.values())


def drawn(*pages):
    """Each page is a list of (x, y, text), with a type size if it is not 10."""
    document = pymupdf.open()
    for pieces in pages:
        page = document.new_page()
        for x, y, text, *size in pieces:
            writer = pymupdf.TextWriter(page.rect)
            writer.append((x, y), text, HELVETICA, *(size or [10]))
            writer.write_text(page)
    return document


def read(*pages):
    return read_pdf(drawn(*pages).tobytes()).text.body


def column(lines, x=72, y=200):
    return [(x, y + 12 * number, line) for number, line in enumerate(lines)]


def width(text):
    return HELVETICA.text_length(text, 10)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.integers(2, 3), st.sampled_from(["columns", "rows", "backwards", "shuffled"]), st.randoms()
)
def test_columns_are_read_in_turn_however_they_were_drawn(count, order, chance):
    lines = textwrap.wrap(STORY, 30)
    height = -(-len(lines) // count)
    pieces = [(50 + 170 * (n // height), 200 + 12 * (n % height), t) for n, t in enumerate(lines)]
    pieces.insert(0, (50, 160, "A heading that reaches over the columns", 18))
    keys = {
        "columns": pieces.index,
        "rows": lambda piece: piece[1],
        "backwards": lambda piece: -pieces.index(piece),
        "shuffled": lambda _: chance.random(),
    }
    body = read(sorted(pieces, key=keys[order]))
    assert body == f"A heading that reaches over the columns\n\n{STORY}"


@pytest.mark.parametrize("top", [260, 500])
def test_the_right_column_may_begin_higher(top):
    lines = textwrap.wrap(STORY, 40)
    assert read(column(lines[:3], 72, top) + column(lines[3:], 300, 200)) == STORY


def test_a_sentence_passes_a_footnote_into_the_next_column():
    lines = textwrap.wrap(STORY, 40)
    left = [*column(lines[:6]), (72, 290, "1 See the log.", 8)]
    assert read(left + column(lines[6:], 300)) == f"{STORY}\n\n1 See the log."


def test_a_table_is_read_row_by_row_and_cell_by_cell():
    cells = [(72, 200, "Ferry"), (200, 200, "Leaves on"), (200, 212, "the tide"), (330, 200, "12")]
    cells += [(72, 230, "Barge"), (200, 230, "Stays"), (330, 230, "7")]
    assert read(cells).split() == "Ferry Leaves on the tide 12 Barge Stays 7".split()  # noqa: SIM905


def test_a_word_is_mended_across_a_footnote_and_a_page():
    first = [*column([STARS, "They also watched the light-"]), (72, 700, "1 See the log.", 8)]
    pages = read(first, column(["house from the ferry."])).split("\f")
    assert pages == [
        f"{STARS} They also watched the lighthouse\n\n1 See the log.",
        "from the ferry.",
    ]


@pytest.mark.parametrize("unit", ["line", "word", "glyph"])
@pytest.mark.parametrize("shift", [0, 0.3, 1])
def test_overprinting_is_read_once(unit, shift):
    text = "Illinois bookkeeping 2011"
    starts = {"line": [0], "word": [0, 9, 21], "glyph": list(range(len(text)))}[unit]
    parts = [(at, text[at:end]) for at, end in zip(starts, [*starts[1:], None], strict=True)]
    offsets = [(0, 0), (shift, 0), (shift, shift)]
    pieces = [(72 + width(text[:at]) + x, 200 + y, part) for at, part in parts for x, y in offsets]
    assert read(pieces) == text


def test_a_far_shadow_is_read_once():
    assert read([(74, 202, "Illinois mills"), (72, 200, "Illinois mills")]) == "Illinois mills"


def test_running_lines_survive_once():
    pages = [
        [
            (72, 50, "Harbour Yearbook"),
            (500, 50, str(number + 40)),
            (72, 100, f"Chapter {number}", 16),
            *column([words, SHIPS]),
            (280, 800, f"Page {number} of 6"),
        ]
        for number, words in enumerate(WORDS.values(), 1)
    ]
    expected = [f"Chapter {n} {words} {SHIPS}" for n, words in enumerate(WORDS.values(), 1)]
    expected[0] = f"Harbour Yearbook {expected[0]}"
    assert [" ".join(page.split()) for page in read(*pages).split("\f")] == expected


def test_a_page_s_only_line_is_no_running_head():
    lines = [f"This is page {number}." for number in range(4)]
    assert read(*([(72, 60, line)] for line in lines)).split("\f") == lines
    headed = ([(72, 40, "Log"), (72, 90, t), (300, 800, str(n))] for n, t in enumerate(lines))
    assert read(*headed).split("\f") == [f"Log\n\n{lines[0]}", *lines[1:]]


def test_a_manuscript_s_line_numbers_are_left_out():
    lines = column(textwrap.wrap(STORY, 60))
    numbered = [p for n, line in enumerate(lines, 1) for p in [(40, line[1], str(n)), line]]
    assert read(numbered) == STORY


@pytest.mark.parametrize(
    ("seen", "text"),
    [
        ("ﺕﻼﻜﺸﻤﻟﺍ ﻞﺣ", "حل المشكلات"),
        ("תירבעב Open Source לע (2018) רפס", "ספר (2018) על Open Source בעברית"),
        ("The word םלוע םולש is a greeting", "The word שלום עולם is a greeting"),
    ],
)
def test_right_to_left_text_is_stored_as_it_is_read(seen, text):
    assert read([(72, 200, seen)]) == text


def test_tesseract_s_mirror_writing():
    page = (document := pymupdf.open()).new_page()
    for y, text in ((200, "ספרייה לאומית 2018 גדולה"), (212, "פתוחה לכל הקוראים")):
        writer = pymupdf.TextWriter(page.rect)
        writer.append((300, y), text, HELVETICA, 10)
        mirror = pymupdf.Point(300, y), pymupdf.Matrix(-1, 1)
        writer.write_text(page, morph=mirror, render_mode=3)
    assert read_pdf(document.tobytes()).text.body == "ספרייה לאומית 2018 גדולה פתוחה לכל הקוראים"


def test_right_to_left_columns_start_at_the_right():
    words = [
        "ספרייה לאומית גדולה",
        "פתוחה לכל הקוראים",
        "בכל ימות השבוע כולו",
        "וגם בשעות הערב שלה",
    ]
    pieces = [(300 - 150 * (n // 2), 200 + 12 * (n % 2), w[::-1]) for n, w in enumerate(words)]
    assert read(pieces[::-1]).split() == " ".join(words).split()


@pytest.mark.parametrize(
    "text", ["天文学家用新的望远镜观测彗星并测量了行星的轨道", "ห้องสมุดเป็นแหล่งเรียนของคนไทย"]
)
def test_scripts_without_spaces_gain_none(text):
    assert read(column([text[:12], text[12:]])) == text


def test_vertical_japanese():
    text = "図書館は新しい目録を公開した"
    assert read([(300 - 15 * (n // 7), 200 + 10 * (n % 7), c) for n, c in enumerate(text)]) == text


def test_korean_words_that_only_a_gap_parts():
    assert read([(72, 200, "간단한"), (106, 200, "역사")]) == "간단한 역사"


def test_tex_s_accents_join_their_letters():
    at = 72 + width("Schr")
    pieces = [(72, 200, "Schr"), (at + 1, 200, "¨"), (at, 200, "odinger´s cat")]
    assert read(pieces) == "Schrödinger´s cat"


def test_a_letter_spaced_heading():
    text = "ANNUAL REPORT OF A PORT"
    pieces = [(72 + width(text[:n]) + 4 * n, 200, c) for n, c in enumerate(text) if c != " "]
    assert read(pieces) == text


def test_a_form_s_values_stand_beside_their_labels():
    document = drawn([(72, 200, "Name:"), (72, 240, "Town:")])
    field = pymupdf.Widget()
    field.field_type, field.field_name = pymupdf.PDF_WIDGET_TYPE_TEXT, "name"
    field.rect, field.field_value = pymupdf.Rect(110, 190, 250, 204), "Alice"
    document[0].add_widget(field)
    assert read_pdf(document.tobytes()).text.body.split() == ["Name:", "Alice", "Town:"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A work-family con\ufb02ict: work-\nfamily", "A work-family conflict: work-family"),
        ("com-\npilers, x² and hy\u00adphen\x00s", "compilers, x² and hyphens"),
        (
            "state-of-\nthe-art, well-\nknown, Anglo-\nSaxon",
            "state-of-the-art, well-known, Anglo-Saxon",
        ),
        ("INTER-\nNATIONAL COVID-\n19 X-\nray", "INTERNATIONAL COVID-19 X-ray"),
        ("Ein-\nund Aus-\ngang", "Ein- und Ausgang"),
        ("a trace, a compiler, a trace-\ncompiler", "a trace, a compiler, a trace-compiler"),
        ("⽇本の⻄、ＡＢＣ１２（ｶﾀｶﾅ）", "日本の西、ABC12（カタカナ）"),
        ("\u202bكتـــاب\u202c", "كتاب"),
    ],
)
def test_typesetting_is_undone(text, expected):
    assert join_broken_words(clean(text)) == expected
