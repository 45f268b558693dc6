import pytest

from tagger.domain.accounts import OPERATOR
from tagger.domain.taxonomy.changes import ChangeKind
from tagger.domain.taxonomy.concepts import Muted
from tagger.domain.taxonomy.edits import Add, Describe, Merge, Move, Retire
from tagger.errors import ConflictError, InputError
from tagger.services.taxonomy.taxonomies import import_taxonomy
from tests.support.editing import edit, filed, labels, subjects, tree
from tests.support.samples import STARS, TAXONOMY

pytestmark = pytest.mark.databases

WITHOUT_BOTANY = TAXONOMY.replace(b"botany\tscience\tBotany\n", b"")


def release(home, content, **options):
    return import_taxonomy(home, OPERATOR, "subjects.tsv", content, **options)


def conflicts(report):
    return {each.id: each.detail for each in report.changes if each.kind is ChangeKind.CONFLICT}


def test_a_dry_run_lists_the_changes_and_makes_none(home, entry, add_records, run, tmp_path):
    add_records([{"id": "d", "text": STARS, "labels": ["botany"]}])
    content = (
        WITHOUT_BOTANY.replace(b"arts\tPainting", b"local\tPictures") + b"dance\tarts\tDance\n"
    )
    (tmp_path / "subjects.tsv").write_bytes(content)
    assert run("taxonomy", "import", "subjects.tsv", "--dry-run").stdout.splitlines() == [
        "retired\tbotany\tBotany\tRetired (reviews: 1)",
        "added\tdance\tDance\tAdded under “Arts”",
        "renamed\tpainting\tPictures\tRenamed from “Painting” to “Pictures”",
        "moved\tpainting\tPictures\tNow under “Local collections”; it was under “Arts”",
        "Would import subjects: 10 concepts (1 new, 1 retired, 1 renamed, 1 moved).",
    ]
    assert subjects(home) == entry
    edit(home, Add("Later"))
    with pytest.raises(ConflictError, match="changed meanwhile"):
        release(home, content, follows=entry.revision)


def test_local_work_outlives_release_after_release(home, entry):
    edit(
        home,
        Add("Ferns", "botany", id="ferns"),
        Describe("astronomy", synonyms={"": ["Stars"]}, muted=Muted.CONCEPT),
        Describe("music", label="Musicology"),
        Merge("shelf-b", "shelf-a"),
        Retire("painting"),
    )
    before = tree(home).everything
    assert release(home, TAXONOMY).changes == []
    assert tree(home).everything == before

    content = WITHOUT_BOTANY.replace(b"label\n", b"label\tsynonyms\n", 1)
    content = content.replace(b"Astronomy", b"Sky\tCosmos").replace(b"\tMusic", b"\tSound")
    content = content.replace(b"shelf-a\tlocal\tCollection A\n", b"fresco\tpainting\tFresco\n")
    assert conflicts(release(home, content + b"f\tscience\tFerns\n")) == {
        "music": "Name: “Musicology” stays, though the release has “Sound”",
        "shelf-a": "The release retires it, but it stays, as “Collection B” was merged into it",
        "fresco": "It cannot stand under the retired “Painting”",
        "ferns": "The release adds f of the same name. Both are kept",
    }
    now = tree(home).concepts
    assert (now["astronomy"].names, now["astronomy"].muted) == (
        ["Sky", "Stars", "Cosmos"],
        "concept",
    )
    assert (now["ferns"].parents, now["fresco"].parents) == (("science",), ("arts",))
    assert tree(home).retired.keys() == {"botany", "painting", "shelf-b"}
    assert release(home, content + b"f\tscience\tFerns\n").changes == []


def test_a_move_that_the_release_would_turn_into_a_cycle_gives_way(home, entry):
    edit(home, Move("botany", ["astronomy"]))
    report = release(home, TAXONOMY.replace(b"astronomy\tscience", b"astronomy\tbotany"))
    assert conflicts(report) == {"botany": "It leaves “Astronomy”, which the release puts below it"}
    assert tree(home).path("astronomy") == ["science", "botany", "astronomy"]


def test_a_release_that_would_leave_no_concept_is_refused(home, entry):
    edit(home, Retire("music"))
    with pytest.raises(InputError, match="Reinstate one first"):
        release(home, b"id\tlabel\nmusic\tMusic\n", name="subjects")


def test_skos_names_stay_in_step_and_a_replaced_concept_hands_on_its_reviews(
    home, entry, add_records
):
    add_records([{"id": "d", "text": STARS, "labels": ["botany"]}])
    turtle = b"""@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
        <plants> a skos:Concept ; skos:prefLabel "Plants"@en, "Plantes"@fr .
        <botany> a skos:Concept ; <http://www.w3.org/2002/07/owl#deprecated> true ;
            <http://purl.org/dc/terms/isReplacedBy> <plants> ."""
    report = import_taxonomy(home, OPERATOR, "next.ttl", turtle, "subjects")
    assert "may be another tree" in report.warnings[0]
    assert labels(home, "d") == filed(home, "d") == ("plants",)
    edit(home, Describe("plants", label="Flora"))
    assert tree(home).concepts["plants"].labels == {"en": "Flora", "fr": "Plantes"}
    edit(home, Describe("plants", labels={"en": "Herbs", "fr": "Herbes"}))
    assert tree(home).label("plants") == "Herbs"
