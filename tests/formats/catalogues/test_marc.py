import pymarc
import pytest

from tagger.domain.catalogues.contents import Role
from tagger.domain.documents import Text
from tagger.errors import InputError, TooLargeError
from tests.support.files.catalogues import marc, read

BOOK = marc(
    "001 b17",
    "008 " + "ger".rjust(38).ljust(40),
    "082 04$a535/.2$aB$223",
    "245 10$a\x98Die \x9cLinsen :$bÜber das Licht /$cvom Institut.",
    "505 0 $tGlas --$tSpiegel",
    "520   $aWie Glas Licht bricht.",
    "520 4 $aEnthält Gewalt.",
    "650  0$aOptics$xHistory.",
    "650  7$81\\p$aMusic$2local",
    "653   $alight",
    "883 0 $81\\p$aa machine",
)
TEXT = Text(
    "Die Linsen : Über das Licht", "Wie Glas Licht bricht.\n\nGlas -- Spiegel\n\nvom Institut."
)


def as_xml(record):
    return pymarc.record_to_xml(record, namespace=True)


def in_bytes(record, title, coding):
    """With these bytes in the place of as many x's."""
    content = record.as_marc().replace(b"x" * len(title), title)
    return content[:9] + coding + content[10:]


@pytest.mark.parametrize(
    "content",
    [
        BOOK.as_marc() + b"\r\n",
        as_xml(BOOK).replace(b"&#152;", b"").replace(b"&#156;", b""),
        b"<OAI-PMH><record><header/></record><record>%s</record></OAI-PMH>" % as_xml(BOOK),
    ],
    ids=["binary", "xml", "harvested"],
)
def test_a_records_text_language_and_subjects(content):
    found = read(content)
    (record,) = found.records
    assert (record.id, record.text, record.language) == ("b17", TEXT, "ger")
    assert [each.text for each in record.subjects] == ["535.2", "Optics--History"]
    assert {each.name: each.role for each in found.columns} == {
        "245": Role.TITLE,
        "505": Role.TEXT,
        "520": Role.TEXT,
        "082": Role.SUBJECTS,
        "650": Role.SUBJECTS,
        "653": None,
    }
    assert "machine assigned" in found.notes[0]
    assert record.source.content["fields"][5:] == BOOK.as_dict()["fields"][5:]


def test_subject_fields_can_be_chosen():
    (record,) = read(BOOK.as_marc(), roles={Role.SUBJECTS: ["653"]}).records
    assert [each.text for each in record.subjects] == ["light"]


@pytest.mark.parametrize("coding", [b" ", b"a"])
@pytest.mark.parametrize("title", [b"\xe8Ubersetzung", "Übersetzung".encode()])
def test_the_bytes_tell_the_encoding(title, coding):
    content = in_bytes(marc("245 00$a" + "x" * len(title)), title, coding)
    assert read(content).records[0].text.title == "Übersetzung"


def test_latin_1_is_not_taken_for_marc_8():
    title = "Café über Straßen".encode("latin-1")
    with pytest.raises(InputError, match="neither UTF-8 nor MARC-8"):
        read(in_bytes(marc("245 00$a" + "x" * len(title)), title, b" "))


def test_a_bad_record_costs_only_itself():
    good, authority = BOOK.as_marc(), marc("150   $aOptics", leader="00000nz  a2200000n  4500")
    found = read(good + good[:90] + b"\x1d" + authority.as_marc() + good + good[:-30])
    assert len(found.records) == 2
    assert [each[:20] for each in found.problems] == [
        "Record 2: it is cut ",
        "Record 3: it is an a",
        "Record 5: it is cut ",
    ]


def test_a_record_without_a_number_keeps_its_id_when_its_subjects_change():
    old, new, other = (
        read(marc("245 00$aLenses", *more).as_marc()).records[0].id
        for more in ([], ["650  0$aOptics"], ["250   $aSecond edition"])
    )
    assert old == new != other


def test_unimarc():
    content = marc("001 u", "101 0 $afre", "200 1 $aLentilles", "606   $aOptique").as_marc()
    (record,) = read(content).records
    assert (record.text.title, record.language) == ("Lentilles", "fre")
    assert record.subjects[0].text == "Optique"


def test_xml_reads_no_other_file_and_no_bomb(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    body = as_xml(marc("245 00$aTITLE")).decode().replace("TITLE", "&e9;")
    with pytest.raises(InputError, match="names another file"):
        read(f'<!DOCTYPE record [<!ENTITY e9 SYSTEM "{secret.as_uri()}">]>{body}'.encode())
    bomb = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    with pytest.raises(InputError, match="amplification"):
        read(f'<!DOCTYPE record [<!ENTITY e0 "lol">{bomb}]>{body}'.encode())
    with pytest.raises(TooLargeError, match="nested more than 256"):
        read(b"<a>" * 300 + as_xml(BOOK) + b"</a>" * 300)


def test_an_odd_tag_does_not_hide_the_format():
    (record,) = read(BOOK.as_marc().replace(b"653", b"6 3", 1)).records
    assert record.text == TEXT
