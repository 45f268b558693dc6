import csv
import io
import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import InputError
from tagger.formats.tables.sheets import guarded, read_table, unguarded
from tests.support.files.workbooks import workbook


def known(cells):
    return sum(cell.lower() in ("id", "title") for cell in cells)


def read(text, encoding="utf-8"):
    return read_table(text.encode(encoding), known)


cells = st.text("ab ü;,|\"'\n", max_size=8).map(lambda text: f"x{text}".strip())


@given(
    st.lists(st.lists(cells, min_size=2, max_size=2), max_size=5),
    st.sampled_from("\t;,|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", 'A "title, of; sorts\n\n']),
)
def test_reads_what_was_written(rows, separator, encoding, title):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([["ID", "Title"], *rows])
    table = read(title + text.getvalue(), encoding)
    assert (table.header, [cells for _, cells in table.rows]) == (["ID", "Title"], rows)


def test_rows_are_numbered_padded_and_tidied():
    table = read('sep=;\nid;title;year\n;;\n1 ;"Two\r\nlines"\nid;title;year\n2; Bu\u0308hne;;;\n')
    assert table.rows == [(4, ["1", "Two\nlines", ""]), (7, ["2", "Bühne", ""])]


def test_typed_quotation_marks():
    table = read('id,title\n1,"Bread, rolls" \n2,"Big" data\n3,12" discs\n')
    assert [cells[1] for _, cells in table.rows] == ["Bread, rolls", '"Big" data', '12" discs']
    with pytest.raises(InputError, match=r"Line 2: .* quotation marks"):
        read('id,title\n1,"Open\n2,"Shut"\n')


def test_a_cell_of_megabytes():
    assert len(read(f"id,title\n1,{'word ' * 400_000}\n").rows[0][1][1]) == 1_999_999


def test_unknown_headings_still_give_a_table():
    table = read("Export\nNr;Titel;Jahr\n1;Brot, Wein;2020\n2;Salz;\n3;Öl;1999\n")
    assert (table.recognised, table.header) == (False, ["Nr", "Titel", "Jahr"])
    assert table.rows[0] == (3, ["1", "Brot, Wein", "2020"])


def test_a_bad_row_spoils_no_other():
    table = read("id,title\n1,Bread, rolls\n2,Salt\n01-Oct,Oil\n9.78E+12,Tea\n")
    problems = [table.problem(row, [0]) for row in table.rows]
    assert problems[0].startswith("Line 2 has more cells") and not problems[1]
    assert "into a date" in problems[2] and "into a rounded number" in problems[3]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (101, "0000", "0101"),
        (17.1, "0.00", "17.10"),
        (1.1, "00.00", "01.10"),
        (535.0, "General", "535"),
        (535.25, "0", "535.25"),
        (9783161484100, "General", "9783161484100"),
        (9783161484100, "0.00E+00", "9783161484100"),
        (10203, r"00\.00\.00", "01.02.03"),
        (1234, '"T-"00', "T-1234"),
        (1234, "#,##0", "1234"),
    ],
)
def test_numbers_come_as_shown(value, number_format, shown):
    table = read_table(workbook(Data=[["id"], [(value, number_format)]]), known)
    assert table.rows == [(2, [shown])]


def test_the_sheet_with_the_header_is_read_and_its_dates_are_known():
    rows = [["Our list"], [], ["id", "title"], [date(2026, 10, 1), "Oil", "a remark"]]
    table = read_table(workbook(About=[["Made in", 2026]], Data=rows), known)
    assert table.rows == [(4, ["2026-10-01", "Oil", "a remark"])]
    assert table.problem(table.rows[0], [1]) == ""
    assert table.problem(table.rows[0], [0]).startswith("Row 4 has 2026-10-01")


def test_a_strict_workbook():
    usual = zipfile.ZipFile(io.BytesIO(workbook(Data=[["id"], ["a"]])))
    with zipfile.ZipFile(strict := io.BytesIO(), "w") as copy:
        for name in usual.namelist():
            part = usual.read(name)
            for kind in (b"spreadsheetml", b"officeDocument"):
                old = b"schemas.openxmlformats.org/%s/2006" % kind
                part = part.replace(old, b"purl.oclc.org/ooxml/" + kind)
            copy.writestr(name, part)
    assert read_table(strict.getvalue(), known).rows == [(2, ["a"])]


@given(st.text("'=+-@＝\ta", max_size=4))
def test_a_guarded_cell_is_no_formula_and_reads_back(cell):
    assert not guarded(cell).startswith(tuple("=+-@＝\t"))
    assert unguarded(guarded(cell)) == cell
