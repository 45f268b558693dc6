import gzip
import io
import zipfile
from datetime import date
from itertools import count

import pytest

from tagger.errors import InputError, TooLargeError
from tagger.formats.taxonomies.reading import read_taxonomy
from tagger.formats.taxonomies.terms import RDF
from tests.support.files.workbooks import workbook

NAMES = {"Arts": [], "Dance": ["Arts"], "Tango": ["Dance"], "Film": ["Arts"], "Law": []}
OUTLINE = "Arts\n\tDance\n\t\tTango\n\tFilm\nLaw\n"


def read(content, earlier=None):
    return read_taxonomy("file", content.encode() if isinstance(content, str) else content, earlier)


def names(taxonomy):
    return {c.label: list(map(taxonomy.label, c.parents)) for c in taxonomy.concepts.values()}


def parents(taxonomy):
    return {c.id: c.parents for c in taxonomy.concepts.values()}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "Our subjects\n\n" + OUTLINE,
        "# Exported on Monday\n" + OUTLINE,
        "Arts\n\tDance\n\t    Tango\n    Film\n Law\n",
        "Arts\n    Dance\n\tTango\n    Film\nLaw\n",
        "Arts\n- Dance\n-- Tango\n- Film\nLaw\n",
        "Arts\n. Dance\n. . Tango\n. Film\nLaw\n",
        "# Arts\n## Dance\n* Tango\n## Film\n# Law\n",
        "1 Arts\n1.1 Dance\n1.1.1 Tango\n1.2 Film\n2 Law\n",
        "Arts\n├── Dance\n│   └── Tango\n└── Film\nLaw\n",
        "Arts;;\n;Dance;\n;;Tango\n;Film;\nLaw;;\n",
        "Arts,,\nArts,Dance,\nArts,Dance,Tango\nArts,Film,\nLaw,,\n",
        "7,Arts,,\n8,Arts,Dance,\n9,Arts,Dance,Tango\n10,Arts,Film,\n11,Law,,\n",
        "Division,Group,Field,\n01,Arts,,\n,0101,Dance,\n,,010101,Tango\n,0102,Film,\n02,Law,,\n",
        "# 2026\n1 - Arts\n2 - Arts > Dance\n3 - Arts > Dance > Tango\n4 - Arts > Film\n5 - Law\n",
        "Path\nArts -> Dance -> Tango\nArts -> Film\nLaw\n",
        "Category\nArts\nArts/Dance\nArts/Dance/Tango\nArts/Film\nLaw\n",
        "id,name\na,Arts\nb,Arts > Dance > Tango\nc,Arts > Film\nd,Law\n",
        "name,path\nArts,\nDance,Arts\nTango,Arts > Dance\nFilm,Arts\nLaw,\n",
        "id,path,name\n1,1,Arts\n2,1.2,Dance\n3,1.2.3,Tango\n4,1.4,Film\n5,5,Law\n",
        "Category,Subcategory,Sub-subcategory\nArts,Dance,Tango\n,Film,\nLaw,,\n",
        "L1 code,L1 name,L2 code,L2 name,L3 code,L3 name\n1,Arts,11,Dance,111,Tango\n"
        "1,Arts,12,Film,,\n2,Law,,,,\n",
        "code,level,title\n700,1,Arts\n300,1,Law\n790,2,Dance\n770,2,Film\n793,3,Tango\n",
        "Code,Parent code,Description\n01,NULL,Arts\n02,1,Dance\n03,2.0,Tango\n"
        "04,01,Film\n05,0,Law\n",
        "id,level,name\n00,1,Law\n01,1,Arts\n02,2,Dance\n03,3,Tango\n04,2,Film\n",
        "Sigel,parent,name\na,,Arts\nb,a,Dance\nc,b,Tango\nd,a,Film\ne,,Law\n",
        "id,parent,language,label\na,,en,Arts\na,,de,Kunst\nb,a,en,Dance\nc,b,en,Tango\n"
        "d,a,en,Film\ne,,en,Law\n",
        "```text\n" + OUTLINE + "```\n",
        "Arts:\n  Dance:\n    - Tango\n  Film:\nLaw:\n",
        'Arts\n"  Dance"\n    Tango\n  Film\nLaw\n',
        "x://a : Arts\nx://b : Arts > Dance > Tango\nx://c : Arts > Film\nx://d : Law\n",
        "Ids\t\t\tExtra\nid\tparent\tname\t\na\t\tArts\tx\nb\ta\tDance\nc\tb\tTango\n"
        "d\ta\tFilm\ne\t\tLaw\n",
        workbook(S=[[line.replace("\t", "  ")] for line in OUTLINE.splitlines()]),
        workbook(S=[["Name", "ID"], *([n.replace("\t", "  "), n] for n in OUTLINE.splitlines())]),
        gzip.compress(OUTLINE.encode()),
        zipped({"README.txt": "Hello", "v1/tree.txt": OUTLINE, "__MACOSX/._tree.txt": "\0"}),
    ],
    ids=count(),
)
def test_one_tree_in_many_forms(content):
    assert names(read(content)) == NAMES


@pytest.mark.parametrize(
    "labels", [["Age > 65", "Age"], ["France", "France--History"], ["I/O", "I"]]
)
def test_names_are_not_taken_for_paths(labels):
    tree = read("id,label\n" + "".join(f"{n},{label}\n" for n, label in enumerate(labels)))
    assert names(tree) == {label: [] for label in labels}


def test_named_levels_from_right_to_left():
    tree = read("topic_id,topic_name,field_id,field_name\n7,Dance,1,Arts\n8,Film,1,Arts\n")
    assert parents(tree) == {"1": (), "7": ("1",), "8": ("1",)}


def test_a_workbook_of_codes_with_names_in_each_language():
    header = ["URI", "Level1/NewsCode", "Level2/NewsCode", "RetiredDate", "Name (dk)"]
    rows = [
        ["Topics of 2026"],
        [*header, "Name (en-GB)", "Definition (en-GB)", "Name (se)"],
        ["http://x.org/1", (1, "00"), None, None, "kunst", "arts", "All arts", "Konst"],
        ["http://x.org/2", None, (101, "0000"), date(2020, 1, 1), "dans", "dance"],
    ]
    tree = read(workbook(Topics=rows))
    arts, dance = tree.everything.values()
    assert (arts.id, arts.label, arts.notation, arts.note) == (rows[2][0], "arts", "01", "All arts")
    assert arts.labels == {"da": "kunst", "en-gb": "arts", "sv": "Konst"}
    assert (dance.parents, dance.notation, dance.retired) == ((arts.id,), "0101", True)


def test_the_parent_column_wins_over_levels():
    tree = read("Unique ID,Parent,Name,Tier 1,Tier 2\n1,,A,A,\n2,,B,B,\n3,1,C,B,C\n4,1,D,A,D\n")
    assert parents(tree) == {"1": (), "2": (), "3": ("1",), "4": ("1",)}
    assert tree.warnings == [
        "Line 4: the parent column puts 3 under 'A', and the levels under 'B'. "
        "The parent column counts."
    ]


@pytest.mark.parametrize(
    ("heading", "live", "retired"),
    [
        ("Status", "Proposed deprecated", "Withdrawn"),
        ("deprecated", "FALSE", "x"),
        ("Date retired", "9999-12-31", "2020-01-01"),
        ("Active", "yes", "no"),
        ("Replaced by", "", "a"),
    ],
)
def test_retired_rows(heading, live, retired):
    tree = read(f"id,parent,label,{heading}\na,,A,{live}\nb,,B,{retired}\nc,b,C,{live}\n")
    assert (parents(tree), list(tree.retired)) == ({"a": (), "c": ()}, ["b"])
    assert tree.warnings == ["c: its parent b is missing or retired, so it became a root."]


@pytest.mark.parametrize(
    "text",
    [
        "<http://x.org/1>\tOptics, applied\t053\n<http://x.org/2>\t\n",
        'uri,notation,label_en\nhttp://x.org/1,053,"Optics, applied"\nhttp://x.org/2,,\n',
    ],
)
def test_annif_retires_a_subject_without_labels(text):
    optics, gone = read(text).everything.values()
    assert (optics.id, optics.label, optics.notation) == (
        "http://x.org/1",
        "Optics, applied",
        "053",
    )
    assert gone.retired


def test_lightroom_keywords():
    tree = read("[PLACES]\n\tOregon\n\t\t{OR}\n\t\tPortland\n\tMaine\n\t\tPortland\n")
    assert (tree.concepts["PLACES"].muted, tree.concepts["Oregon"].names) == (
        "concept",
        ["Oregon", "OR"],
    )
    assert tree.children["Oregon"] + tree.children["Maine"] == ["Portland", "Maine > Portland"]


def test_dspace_notes_and_headings():
    tree = read(
        '<?xml version="1.0"?><!-- ours --><node id="r" label="All"><isComposedBy>'
        '<node id="a" label="Arts" selectable="false"><hasNote>Not\n crafts</hasNote></node>'
        "</isComposedBy></node>"
    )
    (arts,) = tree.concepts.values()
    assert (arts.id, arts.note, arts.muted) == ("a", "Not crafts", "concept")


LEVELS = "level 1,level 2,level 3\n"


@pytest.mark.parametrize(
    ("text", "name", "number"),
    [
        (LEVELS + "Art,Optics\nPhysics,Optics\n", "Optics", 1),
        (LEVELS + "Art,Other\nPhysics,Other\n", "Other", 2),
        (LEVELS + "USA,Georgia,Atlanta\nAsia,Georgia,Tbilisi\n", "Georgia", 2),
        (LEVELS + "USA,New York,New York\n,Oregon,Portland\n,Maine,Portland\n", "Portland", 2),
        ("id,level 1,level 2\n1,Oregon,Portland\n2,Maine,Portland\n", "Portland", 2),
        ("Oregon\n Portland\nMaine\n Portland\n", "Portland", 2),
        ("Art\n Optics\n  Lenses\nPhysics\n Optics\n  Lenses\n", "Optics", 1),
    ],
)
def test_one_name_in_two_places(text, name, number):
    assert [c.label for c in read(text).concepts.values()].count(name) == number


def test_a_namesake_keeps_its_id_when_another_is_added_above():
    first = parents(read(LEVELS + "Art,Other\nLaw,Other\n"))
    second = parents(read(LEVELS + "Air,Other\nArt,Other\nLaw,Other\n", first))
    assert second == first | {"Air": (), "Air > Other": ("Air",)}


@pytest.mark.parametrize(
    "text",
    [
        "code,level 1,level 2\n1,Art,\n2,Art,Other\n3,Law,\n4,Law,Other\n",
        "id,parent,level 1,level 2\n1,,Art,\n2,1,Art,Other\n3,,Law,\n4,3,Law,Other\n",
        "Unique ID,parent,name\n1,,Art\n2,Art,Other\n3,,Law\n4,Law,Other\n",
    ],
)
def test_a_stored_taxonomy_whose_ids_are_names_keeps_them(text):
    stored = {"Art": (), "Law": (), "Other": ("Art", "Law")}
    assert parents(read(text, stored)) == stored


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,parent,label\na,b,A\nb,a,B\n", r"cycle: a \(line 2\) > b \(line 3\) > a"),
        ("id,level,label\na,1,A\nb,3,B\nc,2,C\n", "Line 3 skips a level"),
        ("level,label\n" + "".join(f"{1 + n // 4},N{n}\n" for n in range(1, 8)), "sorted by level"),
        (workbook(S=[["id", "label"], [date(2026, 1, 10), "A"]]), "Row 2 has 2026-01-10"),
        ("It was a dark night.\n  Nobody came.\nSo we left.\n", "running text"),
        ("Optics\n  BT Physics\n  NT Lenses\n", "printed thesaurus"),
        ("[Term]\nid: GO:1\nname: cell\n", "markup or a program"),
        ("Adresse,Stand\nhttp://x.org/1,alt\nhttp://x.org/2,neu\n", "No header row"),
        ("<html lang='en'><body/></html>", "root is <html>"),
        ('{"name": "Arts", "children": []}', "needs a JSON-LD @context"),
        (zipped({"a.csv": "id,label\n", "b.csv": "id,label\n"}), r"several files \(a.csv, b.csv\)"),
    ],
    ids=count(),
)
def test_refusals_name_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("".join(f"{' ' * n}N{n}\n" for n in range(60)), "Line 51 lies more than 50 levels"),
        ('<node label="a">' * 300 + "</node>" * 300, "XML is nested more than 256"),
        (f'<r:RDF xmlns:r="{RDF}">' + "<r:a>" * 300 + "</r:a>" * 300 + "</r:RDF>", "nested more"),
        ('{"a":' * 300 + "1" + "}" * 300, "JSON is nested more than 256"),
    ],
    ids=["levels", "xml", "rdf", "json"],
)
def test_limits(text, message):
    with pytest.raises(TooLargeError, match=message):
        read(text)
