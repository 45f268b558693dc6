import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.errors import InputError
from tagger.formats.taxonomies.reading import read_taxonomy
from tests.support.strategies import taxonomies

CLEAN = "id,parent,label\n01,,Künste\n01.10,01,Bühne\n"


def shape(taxonomy):
    return {c.id: (c.label, c.parents) for c in taxonomy.concepts.values()}


def read(text, encoding="utf-8"):
    return read_taxonomy("t.csv", text.encode(encoding))


@given(taxonomies(), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_reads_what_a_spreadsheet_writes(taxonomy, delimiter, encoding):
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter)
    writer.writerow(["id", "parent", "label"])
    for concept in taxonomy.concepts.values():
        writer.writerows([concept.id, p, concept.label] for p in concept.parents or [""])
    assert shape(read(text.getvalue(), encoding)) == shape(taxonomy)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("id,parent,label", " ID , Parent_ID ,LABEL"),
        CLEAN.replace("id,parent,label", "term_id,parent_term_id,term"),
        CLEAN.replace("id,parent,label", "Term URI,Broader URI,Term name"),
        CLEAN.replace("id,parent,label", "SubjectCode,ParentCode,SubjectName"),
        "Our subjects, 2026\n\n" + CLEAN.replace("\n", "\n,,\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\r"),
        CLEAN + "01,,KÜNSTE\n",
        CLEAN.replace("Bühne", "Bühne\0"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",01,", ",künste,"),
        CLEAN.replace("ü", "u\u0308"),
        "label,id,broader\nKünste,01\nBühne,01.10,01\n",
    ],
)
def test_retyped_tables_read_the_same(text):
    assert shape(read(text)) == {"01": ("Künste", ()), "01.10": ("Bühne", ("01",))}


def test_plain_tsv_keeps_its_quotation_marks():
    tree = read('id\tparent\tlabel\na\t\t"Big" data\nb\t\t"Open\nc\t\t12" discs\n')
    assert [c.label for c in tree.concepts.values()] == ['"Big" data', '"Open', '12" discs']


def test_translations_synonyms_and_notes():
    tree = read(
        "id,label,label_fr,synonyms,note,colour\na,Bees,Abeilles,Apis|Hives,Not wasps,red\n"
    )
    assert tree.concepts["a"].names == ["Bees", "Abeilles", "Apis", "Hives"]
    assert tree.concepts["a"].note == "Not wasps"
    assert tree.warnings == ["The column 'colour' was not used."]


def test_a_language_code_is_not_taken_for_the_id():
    tree = read("term_id,term_no,term,id,code\nLebah,Bier,Bees,a,595\n")
    assert tree.concepts["a"].labels == {"id": "Lebah", "no": "Bier"}


def test_columns_that_the_layout_cannot_use_are_named():
    assert read("hue,level 1,level 2\n7,A,B\n").warnings == ["The column 'hue' was not used."]
    flat = read("id,label,level 1\na,Bees,yes\n")
    assert (shape(flat), len(flat.warnings)) == ({"a": ("Bees", ())}, 1)


@pytest.mark.parametrize("rows", ["A,B,\nA,B,C\nD,C,\n", "A,,\n,B,\n,,C\nD,,\n,C,\n"])
def test_one_column_a_level(rows):
    tree = read("level 1,level 2,level 3\n" + rows)
    assert tree.concepts["C"].parents == ("B", "D")
    assert tree.counts()["concepts"] == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,,A\nb,a,B\n", "No header row"),
        ("", "It is empty"),
        ("id,parent,label\n", "no concepts"),
        (CLEAN + "01,,Other\n", "Line 4 calls 01 'Other'"),
        (CLEAN + "02,,Bread, rolls\n", "Line 4 has more cells"),
        (CLEAN + ",01,Dance\n", "Line 4 has no id"),
        (CLEAN + '02,,"Dance\n03,,Film\n', "Line 4: .* quotation marks"),
        ("id,parent,label\na,,X\nb,,X\nc,X,C\n", "fits several"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_lists_of_keywords_are_no_further_level():
    text = "topic_id,topic_name,field_id,field_name,keywords\n7,Optics,1,Physics,Lens; Ray\n"
    assert shape(read(text + "8,Heat,1,Physics,Steam; Ice\n")) == {
        "1": ("Physics", ()),
        "7": ("Optics", ("1",)),
        "8": ("Heat", ("1",)),
    }


@pytest.mark.parametrize("heading", ["parent_key", "ParentGenreID", "Code parent", "subClassOf"])
def test_other_headings_of_the_parent_column(heading):
    assert shape(read(CLEAN.replace("parent", heading))) == shape(read(CLEAN))
