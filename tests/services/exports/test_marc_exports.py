from datetime import UTC, datetime

import pymarc
import pytest

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.exporting import is_classification
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.errors import ForbiddenError, InputError
from tagger.services.exports.choices import save_preferences
from tagger.services.intake import store_file
from tagger.services.review.reviews import save_review
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tests.support.exporting import (
    accept_unread,
    add_export,
    export,
    labels,
    lines,
    marc_records,
    new_home,
)
from tests.support.files.catalogues import marc
from tests.support.proposals import propose, ticked
from tests.support.records import add_files, add_rows
from tests.support.samples import STARS

ANNA = User("anna", AccountRole.REVIEWER)
URN = "(uri)urn:tagger:concept:subjects:"
BOOK = (
    "001 b1",
    "245 10$aComets /$cby nobody.",
    "650  0$aAstronomy$xHistory.",
    "650  7$81\\p$aPainting$2other",
    "541   $82.1\\a$aA gift",
    "883 0 $81\\p$aAnother machine",
    "999   $aLocal\r\nnote",
)


def test_each_subject_says_who_assigned_it(home, entry, add_records):
    add_records([{"id": id_, "title": "The comet", "text": STARS} for id_ in ("a", "b")])
    add_records([{"id": "c", "text": "Ferns.", "labels": ["botany"]}])
    propose(home, entry, "a", [ticked("astronomy"), ticked("painting")])
    save_review(home, ANNA, entry, "a", ["astronomy", "music"])
    accept_unread(home, "b", "astronomy")
    save_preferences(home, OPERATOR, entry, {"organisation": "DE-1"})
    assert [record["001"].data for record in marc_records(home)] == ["c", "a"]
    imported, reviewed, automatic = marc_records(home, "marcxml", automatic=True)
    day = f"$d{datetime.now(UTC):%Y%m%d}$qDE-1"
    assert lines(reviewed, "245", "650", "883") == [
        "245  04$aThe comet.",
        f"650  \\7$81\\p$aAstronomy$0{URN}astronomy$2local",
        f"650  \\7$82\\p$aMusic$0{URN}music$2local",
        f"883  1\\$81\\p$aTagger: suggested by model 0, confirmed by anna$c0.90{day}",
        f"883  2\\$82\\p$aTagger: added by hand by anna{day}",
    ]
    assert (len(reviewed["008"].data), reviewed["008"].data[35:38]) == (40, "eng")
    assert (automatic["883"].indicator1, automatic["883"]["c"]) == ("0", "0.90")
    assert (imported["883"].indicator1, imported["245"]["a"]) == (" ", "[Ferns.].")


@pytest.mark.parametrize("name", ["marc", "marcxml"])
def test_a_record_goes_round_the_catalogue_untouched(home, entry, name, tmp_path):
    add_files(home, {"b.mrc": (book := marc(*BOOK)).as_marc()})
    save_review(home, ANNA, entry, "b1", ["astronomy", "botany", "painting"])
    (record,) = marc_records(home, name)
    added = [line for line in lines(record) if line not in lines(book)]
    assert [line for line in lines(record) if line not in added] == lines(book)
    assert [line[:13] for line in added] == [
        "650  \\7$83\\p$",
        "883  2\\$83\\p$",
        "883  2\\$81\\p$",
    ]
    first, _ = export(home, name)
    assert add_export(home, name, first).disputed == 0
    assert lines(marc_records(home, name)[0]) == lines(record)
    add_export(fresh := new_home(tmp_path / "fresh"), name, first)
    assert labels(fresh) == labels(home)
    save_review(home, ANNA, entry, "b1", [])
    assert lines(marc_records(home, name)[0]) == lines(book)
    assert "rejected stay in the catalogue's own fields. Documents: b1." in export(home, name)[1]


def test_confirming_one_subject_of_a_shared_note_confirms_no_other(home, entry, tmp_path):
    guesses = (f"650  7$81\\p$a{name}$2local" for name in ("Music", "Botany"))
    book = marc("001 b", "245 00$aTunes", *guesses, "883 0 $81\\p$aAnother machine")
    add_files(home, {"b.mrc": book.as_marc()})
    save_review(home, ANNA, entry, "b", ["music"])
    add_export(fresh := new_home(tmp_path / "fresh"), "marc", export(home, "marc")[0])
    assert labels(fresh) == {"b": ["music"]}


def test_a_namesake_in_another_scheme_does_not_stand_in_for_a_reviewed_subject(home, entry):
    book = marc("001 b", "245 00$aTunes", "650  0$aMusic.", "650  7$aBotany$2stw")
    add_files(home, {"b.mrc": book.as_marc()})
    save_preferences(home, OPERATOR, entry, {"source_code": "stw"})
    assert lines(marc_records(home)[0]) == lines(book)
    save_review(home, ANNA, entry, "b", ["music", "botany"])
    assert lines(marc_records(home)[0], "650")[2:] == [f"650  \\7$81\\p$aMusic$0{URN}music$2stw"]
    save_preferences(home, OPERATOR, entry, {"marc_field": "084"})
    assert {field["a"] for field in marc_records(home)[0].get_fields("084")} == {"music", "botany"}


def test_a_catalogues_authority_links_stay_in_an_exported_field(home, add_records):
    add_records([{"id": "a", "title": "Tunes", "text": STARS, "labels": ["music"]}])
    (record,) = marc_records(home)
    for link in "(DE-1)77", "https://example.org/authorities/77":
        record["650"].add_subfield("0", link, pos=2)
    add_export(home, "marc", record.as_marc())
    assert lines(marc_records(home)[0]) == lines(record)


def test_unimarc_gets_its_own_fields(home, entry, tmp_path):
    books = [marc(f"200 1 $aLes comètes {n}") for n in "12"]
    for book in books:
        book.leader = pymarc.Leader("00000nam a2200000   450 ")
    add_files(home, {"u.mrc": b"".join(book.as_marc() for book in books)})
    rows = export(home, "csv", [1, 2])[0].decode().splitlines()[1:]
    one, other = (row.split('"')[1] for row in rows)
    save_review(home, ANNA, entry, one, ["botany"])
    accept_unread(home, other, "music")
    record, _ = marc_records(home, automatic=True)
    assert [field.tag for field in record] == ["200", "606", "830"]
    assert str(record.leader).endswith("450 ")
    content, _ = export(home, "marc", automatic=True)
    add_export(fresh := new_home(tmp_path / "fresh"), "marc", content)
    assert labels(fresh) == {one: ["botany"]}
    add_export(home, "marc", content)
    assert export(home, "marc", automatic=True)[0] == content


def test_another_taxonomy_leaves_the_fields_of_the_first(home, entry, add_records):
    add_records([{"id": "a", "title": "Tunes", "text": STARS, "labels": ["music"]}])
    add_export(home, "marc", export(home, "marc")[0])
    import_taxonomy(home, OPERATOR, "rooms.tsv", b"id\tlabel\nmusic\tHall\nb\tCellar\n")
    save_review(home, ANNA, find_taxonomy(home, "rooms"), "a", ["b"])
    (record,) = marc_records(home, taxonomy="rooms")
    assert [field["a"] for field in record.get_fields("650")] == ["Music", "Cellar"]


def test_a_classification_and_its_settings(tmp_path):
    tree = b"id\tparent\tlabel\tlabel_de\n500\t\tScience\tWissen\n520\t500\tStars\tSterne\n"
    entry = find_taxonomy(home := new_home(tmp_path, tree))
    add_rows(home, [{"id": "a", "text": STARS, "labels": ["520"]}])
    for changes, expected in [
        ({}, f"084  \\\\$81\\p$a520$0{URN}520$2z"),
        ({"source_code": "ddc/23"}, f"082  04$81\\p$a520$0{URN}520$223"),
        ({"marc_field": "650", "source_code": "lcsh"}, f"650  \\0$81\\p$aStars$0{URN}520"),
        ({"label_language": "de"}, f"650  \\0$81\\p$aSterne$0{URN}520"),
    ]:
        save_preferences(home, OPERATOR, entry, changes)
        assert lines(marc_records(home)[0], "082", "084", "650") == [expected]
    with pytest.raises(InputError, match="no labels in fr"):
        save_preferences(home, OPERATOR, entry, {"label_language": "fr"})
    with pytest.raises(ForbiddenError):
        save_preferences(home, ANNA, entry, {})
    serial = [Concept("7", "A"), Concept("12", "B", ("7",)), Concept("3", "C", ("7",))]
    assert not is_classification(Taxonomy(serial))


def test_limits_and_forbidden_characters_are_told(home, entry, add_records):
    long = marc("001 long", "245 00$aLong", "520   $a" + "ä" * 5000, "650  0$aMusic")
    escaped = marc("001 esc", "245 00$aBell\x07", "650  0$aMusic")
    add_files(home, {"l.xml": pymarc.record_to_xml(long), "e.mrc": escaped.as_marc()})
    add_records([{"id": "text", "title": "a\x1eb", "text": "漢" * 4000, "labels": ["music"]}])
    bell, text = marc_records(home)
    assert (bell["245"]["a"], text["245"]["a"], text["520"]["a"][-2:]) == (
        "Bell\x07",
        "a b.",
        "漢…",
    )
    assert "Export these as MARCXML. Documents: long." in export(home, "marc")[1]
    assert [r["245"]["a"] for r in marc_records(home, "marcxml")] == ["Long", "Bell ", "a b."]
    assert "replaced by spaces. Documents: esc." in export(home, "marcxml")[1]


def test_a_file_gets_a_record_that_comes_back_to_it(home, entry):
    id_ = store_file.add_file(home, ANNA, "stars.txt", STARS.encode()).id
    save_review(home, ANNA, entry, id_, ["astronomy"])
    (record,) = marc_records(home)
    assert (record["001"].data, record["245"]["a"]) == (id_, "[stars.txt].")
    assert add_export(home, "marc", export(home, "marc")[0]).known == 1
