import gzip
import io
import zipfile

import pytest

from tagger.domain.accounts import OPERATOR
from tagger.domain.catalogues.subjects import SourceKind
from tagger.errors import InputError
from tagger.services.documents import lookup
from tagger.services.intake import store_file, unpack
from tagger.services.library import status_counts
from tagger.services.review import reviews
from tagger.services.tagging import examples
from tagger.services.taxonomy.taxonomies import load_taxonomy
from tagger.services.training.labelled_sets import read_labelled_set
from tagger.storage.documents import sources
from tests.support.files.catalogues import marc, zipped
from tests.support.records import add_files
from tests.support.samples import SHIPS, STARS, json_lines

TABLE = b"id,title,subjects\na,Stars,Astronomy; Comets\nb,Tails,Comets\nc,Ships,\n"


def labels(home, entry, id_):
    review = reviews.view_document(home, entry, id_).review
    return review and review.labels


def test_only_records_with_a_matching_subject_are_reviews(home, entry):
    report = add_files(home, {"export.csv": TABLE})
    assert [labels(home, entry, id_) for id_ in "abc"] == [("astronomy",), None, None]
    assert "(1), such as 'Comets'." in report.warning()
    before = examples.current_review_pks(home, entry)
    resaved = TABLE.replace(b",", b"\t").decode().encode("utf-16")
    assert add_files(home, {"export.txt": resaved}).counts() == {"added": 0, "already stored": 3}
    assert examples.current_review_pks(home, entry) == before


def test_of_two_files_that_disagree_the_first_counts(home, entry):
    files = {"a.csv": TABLE, "b.csv": TABLE.replace(b"Astronomy", b"Botany")}
    assert "earlier file gave the record a" in add_files(home, files).failures[0].cause
    assert (add_files(home, files).reviews, labels(home, entry, "a")) == (0, ("astronomy",))


def test_a_catalogue_can_come_before_its_taxonomy(home, request):
    assert "no taxonomy yet" in add_files(home, {"export.csv": TABLE}).notes[0]
    request.getfixturevalue("entry")
    assert add_files(home, {"export.csv": TABLE}).reviews == 1


def test_a_marc_record_follows_its_catalogue(home, entry):
    old = marc("001 m", "245 00$aStars", "650  0$aBotany.")
    new = marc("001 m", "245 00$aStars", "520   $aA summary.", "650  0$aAstronomy.")
    assert add_files(home, {"old": old.as_marc() * 2}).summary() == (
        "1 added, 1 repeated in the file, 1 imported as reviewed."
    )
    assert not add_files(home, {"new": new.as_marc()}).failures
    assert labels(home, entry, "m") == ("astronomy",)
    with home.database.read() as connection:
        (source,) = sources.of_documents(connection, [1], SourceKind.MARC).values()
    assert source.content["fields"] == new.as_dict()["fields"]
    (failure,) = add_files(home, {"other": marc("001 m", "245 00$aShips").as_marc()}).failures
    assert "belongs to another" in failure.cause


def test_a_zip_file_stands_for_its_files(home, entry):
    inner = {"corpus/stars.txt": STARS, "corpus/stars.tsv": "<astronomy>\tStars\n", "empty": ""}
    clutter = {"__MACOSX/._a": "x", "a/.DS_Store": "x", "a/~$draft.docx": "x", "a/": ""}
    files = {"../../Schiffe ü.txt": SHIPS, "in.zip": zipped(inner), "t.gz": gzip.compress(TABLE)}
    report = add_files(home, {"box.dat": zipped(files | clutter)})
    assert report.summary() == "5 added, 2 imported as reviewed, 1 refused."
    assert report.failures == [("box.dat/in.zip/empty", "It is empty.")]
    assert labels(home, entry, store_file.file_id(STARS.encode())) == ("astronomy",)
    ships = lookup.find_document(home, store_file.file_id(SHIPS.encode()))
    assert (ships.name, lookup.original_path(home, ships).read_text()) == ("Schiffe ü.txt", SHIPS)


def declaring(size):
    """A ZIP file whose directory says that its member has this size."""
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", STARS)
        archive.filelist[0].file_size = size
    return out.getvalue()


def locked():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", STARS)
        archive.filelist[0].flag_bits |= 1
    return out.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (declaring(3 * 2**30), "more than 2 GB"),
        (zipped({"a": declaring(2**31 - 9)}), "more than 2 GB"),
        (zipped({"a": zipped({"b": zipped({"c": zipped({"d": STARS})})})}), "more than 3 deep"),
        (zipped({"a.txt": STARS})[:-30], "damaged or cut short"),
        (locked(), "password-protected"),
        (zipped({}), "no files"),
        (gzip.compress(STARS.encode())[:20], "cannot be unpacked"),
        (b"=LDR  00000nam\n=245  00$aStars\n", "MARC as text"),
        (b"id,parent,label,description\n1,,Science,All of it\n", "looks like a taxonomy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(home, entry, content, cause):
    (failure,) = add_files(home, {"file": content}).failures
    assert cause in failure.cause
    assert status_counts.count_documents(home, entry).documents == 0


def test_the_route_for_one_document_takes_no_more(home):
    for content in TABLE, zipped({"a.txt": STARS}):
        with pytest.raises(InputError, match="not a document"):
            store_file.add_file(home, OPERATOR, "a", content)
    assert not unpack.is_container(zipped({"mimetype": "application/epub+zip"}))


def test_a_labelled_set_knows_the_taxonomys_own_uris_whatever_their_labels(home, entry, tmp_path):
    subject = {"uri": "urn:tagger:concept:subjects:astronomy", "label": "An earlier name"}
    (path := tmp_path / "set.jsonl").write_bytes(
        json_lines([{"id": "a", "text": STARS, "subjects": [subject]}])
    )
    found = read_labelled_set("set", [path], entry, load_taxonomy(home, entry))
    assert [each.labels for each in found.examples] == [("astronomy",)]
