import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.catalogues.contents import CatalogueFormat, Role
from tagger.domain.catalogues.matching import MatchCounts, Matcher
from tagger.domain.documents import Text
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.errors import InputError
from tagger.formats.catalogues.detection import catalogue_format
from tests.support.files.catalogues import read

cells = st.text("ab ,;|\"'\n\té", max_size=8).map(lambda text: f"A{text}z")


def summary(found):
    return [(r.id, r.text, [each.text for each in r.subjects]) for r in found.records]


@given(
    st.lists(cells, min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
)
def test_a_table_reads_alike_however_it_was_saved(texts, separator, encoding, titled):
    rows = [[f"r{number}", text, "Optics"] for number, text in enumerate(texts)]
    above = [["Our catalogue"], []] * titled
    csv.writer(out := io.StringIO(), delimiter=separator).writerows(
        [*above, ["ID", "Abstract", "Subjects"], *rows]
    )
    expected = [(id_, Text("", text), ["Optics"]) for id_, text, _ in rows]
    assert summary(read(out.getvalue().encode(encoding), "a.csv")) == expected


def test_a_workbook_and_one_row_for_each_subject():
    book = openpyxl.Workbook()
    for row in ["Record no", "Title", "Subject"], [7, "Lenses", "Optics"], [7, None, "Light"]:
        book.active.append(row)
    book.save(out := io.BytesIO())
    assert summary(read(out.getvalue())) == [("7", Text("Lenses", ""), ["Optics", "Light"])]


def test_dspace():
    content = (
        "id,collection,dc.title[en],dc.title[],dc.description.abstract[en],"
        "dc.description.provenance[en],dc.subject[en],dc.subject.other,dc.language.iso\n"
        "u1,1/2,Lenses,,Glass,Submitted,Science::Optics::t5::600||Poets; English,'-ism,en_US\n"
        "+,1/2,,Ships,,,,,\n"
    )
    first, new = read(content.encode()).records
    assert (first.id, first.text, first.language) == ("u1", Text("Lenses", "Glass"), "en_US")
    assert [(each.text, each.ids, each.separator) for each in first.subjects] == [
        ("Science::Optics", ("t5",), ""),
        ("Poets; English", (), ""),
        ("'-ism", (), ""),
    ]
    assert first.source.content == {
        "dc.subject.other": "'-ism",
        "dc.subject[en]": "Science::Optics::t5::600||Poets; English",
    }
    assert (new.id[:2], new.text.title, new.subjects, new.source) == ("r-", "Ships", (), None)


def test_unknown_columns_are_chosen_by_name():
    content = b"Nro;Nimeke;Aiheet\n1;Linssit;\"['Optics', 'Light']\"\n"
    assert "'Nro', 'Nimeke', 'Aiheet'" in read(content, "a.csv").obstacle
    roles = {Role.ID: ["nro"], Role.TITLE: ["Nimeke"], Role.SUBJECTS: ["Aiheet"]}
    assert summary(read(content, "a.csv", roles)) == [
        ("1", Text("Linssit", ""), ["Optics", "Light"])
    ]
    with pytest.raises(InputError, match="no column 'Name'"):
        read(content, "a.csv", {Role.TITLE: ["Name"]})


def test_rows_that_cannot_be_trusted_are_named():
    found = read(b"id,title\n1,Lenses, and light\n9.78E+12,Ships\n3,Stars\n")
    assert [record.id for record in found.records] == ["3"]
    assert [problem[:15] for problem in found.problems] == ["Line 2 has more", "Line 3 has 9.78"]


@pytest.mark.parametrize(("name", "separator"), [("corpus", "\t"), ("resaved.csv", ";")])
def test_annifs_corpus_keeps_namesakes_apart(name, separator):
    lines = ["Poems\t<http://x.org/1> <http://x.org/2>", "Poems\t<http://x.org/3>", 'A "B"\t']
    found = read("\n".join(lines).replace("\t", separator).encode(), name)
    first, second, third = found.records
    assert (first.text.body, third.text.body, third.subjects) == ("Poems", 'A "B"', ())
    matcher = Matcher(Taxonomy(Concept(f"http://x.org/{n}", f"C{n}") for n in range(4)))
    assert matcher.labelled(first, MatchCounts()).labels == ("http://x.org/1", "http://x.org/2")
    assert second.id == f"{first.id}-2"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Title\tAbstract\nLenses\tGlass\n", CatalogueFormat.TABLE),
        ('{"id": "a", "text": "b"}', CatalogueFormat.JSON),
        ("Title, abstract, keywords\nThese, in turn, are read first.\n", None),
        ("|id|title|\n|-|-|\n|1|Lenses|\n", None),
        ("Links\n\nOur site\t<http://x.org/>\nis new.\nVisit it.\n", None),
        ("{\\rtf1 words}", None),
    ],
)
def test_content_tells_records_from_prose(text, expected):
    assert catalogue_format("a.txt", text.encode("utf-16")) is expected


def test_a_journals_title_and_number_are_not_the_articles():
    content = b"Key,Title,Publication Title,Number\nK1,Lenses,Nature,4\nK2,Ships,Nature,4\n"
    assert summary(read(content)) == [("K1", Text("Lenses", ""), []), ("K2", Text("Ships", ""), [])]
    books = b"Book no,Book title,Subtitle\n4,Lenses,A history\n"
    assert summary(read(books)) == [("4", Text("Lenses : A history", ""), [])]


@pytest.mark.parametrize("texts", [["Title, abstract, keywords, tags", "Ships"], ['"Go', 'Stop"']])
def test_a_corpus_whose_texts_look_like_a_header_or_a_quoted_cell(texts):
    content = "".join(f"{text}\t<http://x.org/1>\n" for text in texts)
    assert [record.text.body for record in read(content.encode()).records] == texts


def test_a_record_with_endless_subjects_is_refused_alone():
    found = read(b"id,title,subjects\n1,Lenses,%s\n2,Ships,Sea\n" % (b"a; " * 40_000))
    assert [record.id for record in found.records] == ["2"]
    assert found.problems == ["Line 2: its subjects exceed 100,000 characters."]
