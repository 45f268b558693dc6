import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.catalogues.matching import MatchCounts, Matcher, MissCause
from tagger.domain.catalogues.subjects import Subject
from tagger.domain.catalogues.subjects import SubjectKind as Kind
from tagger.domain.documents import Record, Text
from tagger.domain.taxonomy.concepts import Concept, Taxonomy

URI = "http://example.org/t/"
THESAURUS = Taxonomy(
    [
        Concept("sci", "Science"),
        Concept("art", "Arts"),
        Concept(URI + "5", "Optics", ("sci",), {"de": "Optik"}, {"en": ["Light"]}, {}, "17.10"),
        Concept("820", "General", ("sci",)),
        Concept("1984", "General", ("art",)),
        Concept("poets", "Poets, English", ("art",), synonyms={"en": ["Arts"]}),
        Concept("old", "Alchemy", retired=True),
        Concept("lens", "Lenses", retired=True, merged_into=URI + "5"),
    ]
)
DEWEY = Taxonomy([Concept("800", "Literature"), Concept("820", "English", ("800",))])


def outcome(subject, taxonomy=THESAURUS):
    record, tally = Record("r", Text("", ""), subjects=(subject,)), MatchCounts()
    labels = Matcher(taxonomy).labelled(record, tally).labels or ()
    return [*map(taxonomy.label, labels), *(miss.cause for miss in tally.misses)]


@pytest.mark.parametrize(
    "subject",
    [
        *map(Subject, [URI + "5", "<https://example.org/t/5/>", "17.10", " OPTICS.", "optik"]),
        *map(Subject, ["light", "Lenses", "Science > Optics", "Subjects::Science::Optics"]),
        *map(Subject, ["17.10 Optics", "Optics (17.10)"]),
        Subject("17,1", kind=Kind.CELL, separator=","),
        Subject("17.10", kind=Kind.CLASS),
        Subject("Optics--History--20th century", kind=Kind.HEADING),
        Subject("Renamed since", (URI + "5",), Kind.HEADING),
    ],
    ids=lambda subject: subject.text,
)
def test_ways_to_name_a_concept(subject):
    assert outcome(subject) == ["Optics"]


@pytest.mark.parametrize(
    ("subject", "cause"),
    [
        (Subject("General"), MissCause.AMBIGUOUS),
        (Subject("Alchemy"), MissCause.RETIRED),
        (Subject("Arts > Optics"), MissCause.UNKNOWN),
        (Subject("17.1"), MissCause.UNKNOWN),
        (Subject("1984", kind=Kind.HEADING), MissCause.UNKNOWN),
        (Subject("820", kind=Kind.DEWEY), MissCause.UNKNOWN),
        (Subject("Farming", ("(XY)820",), Kind.HEADING), MissCause.UNKNOWN),
        (Subject("Optics, Nonlinear", separator=","), MissCause.UNKNOWN),
    ],
)
def test_what_only_looks_like_a_match(subject, cause):
    assert outcome(subject) == [cause]


def test_a_path_or_a_number_settles_an_ambiguous_name():
    matcher = Matcher(THESAURUS)
    for subject in Subject("Arts/General"), Subject("General", ("(XY)1984",), Kind.HEADING):
        record = Record("r", Text("", ""), subjects=(subject,))
        assert matcher.labelled(record, MatchCounts()).labels == ("1984",)


def test_a_dewey_number_falls_under_its_nearest_class():
    found = [outcome(Subject(n, kind=Kind.DEWEY), DEWEY) for n in ("823.7", "891", "535")]
    assert found == [["English"], ["Literature"], [MissCause.UNKNOWN]]


def test_a_library_of_congress_number_falls_under_its_narrowest_range():
    outline = Taxonomy(Concept(code, code) for code in ["QA1-939", "QA75-76.95", "QA77"])
    numbers = "QA76.73.P98", "QA77.5", "QA300", "Q76"
    found = [outcome(Subject(number, kind=Kind.LC), outline)[0] for number in numbers]
    assert outcome(Subject("QA 300", kind=Kind.CLASS), outline) == [MissCause.UNKNOWN]
    assert found == ["QA75-76.95", "QA77", "QA1-939", MissCause.UNKNOWN]


@given(
    st.lists(
        st.sampled_from(["Science", "Arts", "Optics", "Poets, English"]), min_size=1, unique=True
    ),
    st.sampled_from([",", ", ", ";", " ; ", "|"]),
)
def test_a_cell_lists_its_subjects(names, separator):
    assert outcome(Subject(separator.join(names), separator=separator.strip())) == names


def test_ids_need_only_spaces_between_them():
    assert outcome(Subject(f"sci {URI}5 77", separator=",")) == [
        "Science",
        "Optics",
        MissCause.UNKNOWN,
    ]


def test_namesakes_whose_ids_are_names():
    taxonomy = Taxonomy(
        [
            Concept("Physics", "Physics"),
            Concept("Optics", "Optics", ("Physics",)),
            Concept("Theory", "Theory", ("Physics",)),
            Concept("Optics > Theory", "Theory", ("Optics",)),
        ]
    )
    found = [outcome(Subject(text), taxonomy) for text in ("Theory", "theory", "Physics::Theory")]
    assert found == [[MissCause.AMBIGUOUS], [MissCause.AMBIGUOUS], ["Theory"]]


def test_a_numbered_list_is_not_deweys():
    numbered = Taxonomy(Concept(str(number), f"Name {number}") for number in range(1, 400))
    for number in "305", "305.4":
        assert outcome(Subject(number, kind=Kind.DEWEY), numbered) == [MissCause.UNKNOWN]


def test_paths_to_a_root_and_to_a_name_with_a_slash():
    media = Taxonomy([Concept("1", "Media"), Concept("2", "TV/Radio", ("1",))])
    paths = "Media > TV/Radio", "Media / TV/Radio", "Subjects::Media", "Subjects::TV/Radio"
    found = [outcome(Subject(path), media)[0] for path in paths]
    assert found == ["TV/Radio", "TV/Radio", "Media", MissCause.UNKNOWN]
