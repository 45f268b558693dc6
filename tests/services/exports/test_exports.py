import csv
import io
import json
import zipfile
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagger.domain.accounts import OPERATOR
from tagger.domain.documents import Batch
from tagger.domain.exporting import ExportChoice
from tagger.errors import InputError, NotFoundError
from tagger.services.exports.exports import start_export
from tagger.services.review.reviews import save_review
from tagger.services.taxonomy.files import export_taxonomy
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tests.support.exporting import accept_unread, add_export, csv_rows, export, labels, new_home
from tests.support.records import add_files, add_rows
from tests.support.samples import SHIPS, STARS, records

AWKWARD = """id\tparent\tlabel
01\t\tScience
17.10\t01\tGeneral
17.1\t01\t=SUM(A1);-x
General\t\tArts
a|b; c\tGeneral\tGeneral
-5\tGeneral\tA || B::C
https://example.org/t/ü\tGeneral\t<Ünï> & "co"
""".encode()
LEAVES = ["17.10", "17.1", "a|b; c", "-5", "https://example.org/t/ü"]
wording = st.text("ab é漢😀=+-@;,\"'<&|\n\t\r\x0b\x1f\u2028", max_size=20)
documents = st.lists(
    st.tuples(wording, wording, st.sets(st.sampled_from(LEAVES), min_size=1)),
    min_size=8,
    max_size=12,
)


@settings(max_examples=2)
@given(documents)
def test_every_format_reads_back_to_the_same_labels(stock, tmp_path_factory, made):
    folder = tmp_path_factory.mktemp("round")
    rows = [
        {"id": f"00{n}", "title": title, "text": f"{text} no. {n}", "lang": "en", "labels": [*tags]}
        for n, (title, text, tags) in enumerate([*made, ("=1+1", "x;=2", LEAVES)])
    ]
    add_rows(home := new_home(folder / "home", AWKWARD), rows)
    add_rows(home, [{"id": "unread", "text": SHIPS, "lang": "en"}])
    accept_unread(home, "unread", "17.10")
    for name in ("marc", "marcxml", "csv", "xlsx", "jsonl", "annif-jsonl", "annif"):
        content, _ = export(home, name, automatic=True)
        add_export(fresh := new_home(folder / name, AWKWARD, "renamed"), name, content)
        assert list(labels(fresh).values()) == list(labels(home).values()), name
        if name != "annif":
            assert labels(fresh).keys() == labels(home).keys()
            report = add_export(home, name, content)
            assert (report.added, report.reviews) == (0, 0), name


def test_no_cell_runs_and_codes_stay_text(tmp_path):
    home = new_home(tmp_path / "home", AWKWARD)
    rows = [{"id": "007", "title": " =1+1", "text": "a;=2\n=3 _x0041_", "labels": ["17.10"]}]
    add_rows(home, [*rows, {"id": "none", "text": "😀" * 20_000, "labels": []}])
    content, notes = export(home, "xlsx")
    header, first, second = openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows()
    assert [c.value for c in first[:6]] == [
        "007",
        "=1+1",
        "General",
        "Science > General",
        "17.10",
        "reviewed",
    ]
    assert {cell.data_type for cell in first if cell.value} == {"s"}
    assert len(second[len(header) - 1].value.encode("utf-16-le")) <= 2 * 32_767
    assert "shortened to 32,000 characters. Documents: none." in notes
    for separator in ",;":
        cells = [
            cell for row in csv_rows(export(home, "csv")[0], delimiter=separator) for cell in row
        ]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    add_export(fresh := new_home(tmp_path / "fresh", AWKWARD), "xlsx", content)
    assert labels(fresh) == {"007": ["17.10"], "none": []}


def test_dspace_items_keep_their_subjects(tmp_path):
    entry = find_taxonomy(home := new_home(tmp_path, AWKWARD))
    whole = b"id,dc.title,dc.subject[en],dc.subject[de]\nu1,One,Old::x1::600||Science,Alt||Arts\n"
    add_files(home, {"whole.csv": whole, "trimmed.csv": b"id,dc.title\nu2,Two\n"})
    add_rows(home, [{"id": "plain", "text": STARS}])
    for id_ in ("u1", "u2", "plain"):
        save_review(home, OPERATOR, entry, id_, ["17.10", "-5"])
    content, notes = export(home, "dspace")
    assert content.startswith(b"id,")
    (_, column), (id_, cell) = csv_rows(content)
    assert (column, id_) == ("dc.subject[en]", "u1")
    assert cell == "Old::x1::600||Science||A | B:C||Science > General"
    assert "no such subjects. Documents: u2." in notes
    assert "DSpace metadata export. Documents: plain." in notes


def test_an_item_that_was_retitled_in_dspace_keeps_its_new_subjects(home, entry):
    id_ = "0a1b2c3d-1111-2222-3333-444455556666"
    for row in "Tnues,Old", "Tunes,Old||New":
        add_files(home, {"items.csv": f"id,dc.title,dc.subject\n{id_},{row}\n".encode()})
    save_review(home, OPERATOR, entry, id_, ["music"])
    assert csv_rows(export(home, "dspace")[0])[1] == [id_, "Old||New||Music"]


def test_dspace_in_parts(home, entry):
    rows = "".join(f"u{n},Title {n},en,Music\n" for n in range(1001))
    add_files(home, {"items.csv": f"id,dc.title,dc.language.iso,dc.subject\n{rows}".encode()})
    assert "dspace-zip" in export(home, "dspace")[1]
    parts = zipfile.ZipFile(io.BytesIO(export(home, "dspace-zip")[0]))
    assert [len(csv_rows(parts.read(name))) for name in parts.namelist()] == [1001, 2]


def test_annif_gets_the_uris_of_the_skos(home, entry, add_records):
    add_records([{"id": "a", "title": "Comet", "text": "Ice\tand\ndust", "labels": ["astronomy"]}])
    uri = b"<urn:tagger:concept:subjects:astronomy>"
    assert export(home, "annif")[0] == b"Comet Ice and dust\t" + uri + b"\n"
    skos = export_taxonomy(home, entry, "skos").content
    assert uri + b" a skos:Concept" in skos
    assert b'rdfs:label "Astronomy"@en' in skos
    assert uri + b"\tAstronomy\n" in export(home, "annif-vocabulary")[0]


def test_a_retired_concept_stays_a_label(tmp_path):
    add_rows(
        home := new_home(tmp_path / "home", AWKWARD), [{"id": "a", "text": STARS, "labels": ["-5"]}]
    )
    release = b"".join(line for line in AWKWARD.splitlines(True) if not line.startswith(b"-5"))
    import_taxonomy(home, OPERATOR, "subjects.tsv", release)
    for name in ("marc", "csv"):
        assert not add_export(home, name, export(home, name)[0]).tally.misses
    assert export(home, "annif")[0] == b""


def test_choosing_documents(home, entry, add_records, run):
    add_records(records(4), Batch.new("first"))
    add_records([*records(2, seed=1), {"id": "unread", "text": SHIPS}], Batch.new("second"))
    accept_unread(home, "unread", "music")

    def ids(**choice):
        return [
            json.loads(line)["id"]
            for line in export(home, "jsonl", ExportChoice(**choice))[0].splitlines()
        ]

    assert ids(batch="second") == ["r1-0", "r1-1"]
    assert ids(branch="Arts") == ["r0-2", "r0-3"]
    assert ids(since=datetime.now(UTC) + timedelta(minutes=1)) == []
    assert len(ids(since=datetime.now(UTC) - timedelta(minutes=1))) == 6
    with pytest.raises(InputError, match="outside the years"):
        ids(since=datetime.fromisoformat("0001-01-01T00:00+05:00"))
    with pytest.raises(NotFoundError, match="second"):
        ids(batch="third")
    assert b"music" not in export(home, "jsonl", [7])[0]
    assert b"music" in export(home, "jsonl", [7], automatic=True)[0]
    done = run("export", "marcxml", "--id", "r0-1", "--id", "unread", "--source-code", "stw")
    assert done.stdout.count("<record>") == 1
    assert "not reviewed or are in the bin. Documents: unread." in done.stderr
    assert b"stw" in export(home, "marc")[0]


def test_a_file_that_was_broken_off_cannot_be_read(home, entry, add_records):
    add_records([row | {"lang": "en"} for row in records(600)])
    chunks = start_export(home, entry, "csv").chunks
    received = next(chunks)
    with home.database.write() as connection:
        connection.exec_driver_sql("ALTER TABLE decisions RENAME TO lost")
    with pytest.raises(Exception, match="decisions"):
        for chunk in chunks:
            received += chunk
    with pytest.raises(csv.Error):
        csv_rows(received, strict=True)
