import pytest

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.jobs import JobKind
from tagger.domain.taxonomy.changes import ChangeKind
from tagger.domain.taxonomy.edits import Add, Describe, Merge, Move, Reinstate, Retire
from tagger.domain.training.runs import TrainingRequest
from tagger.errors import ConflictError, ForbiddenError, NotFoundError, TaggerError
from tagger.services.documents.bin import move_to_bin
from tagger.services.documents.erasure import erase
from tagger.services.jobs import job_list
from tagger.services.library import status_counts
from tagger.services.review import desk, reviews
from tagger.services.taxonomy import concept_requests, concepts, editing, taxonomies
from tagger.services.taxonomy.removal import delete_taxonomy
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy, load_taxonomy
from tagger.services.training import requests
from tagger.storage.tagging import taggings
from tagger.storage.taxonomy.concept_use import ConceptUse
from tests.support.editing import edit, filed, labels, subjects, tree
from tests.support.proposals import propose, ticked
from tests.support.samples import SHIPS, STARS, TAXONOMY

pytestmark = pytest.mark.databases

DESK = User("desk", AccountRole.REVIEWER)


@pytest.fixture(autouse=True)
def _documents(add_records):
    add_records(
        [
            {"id": "plants", "text": "Of ferns.", "labels": ["botany"]},
            {"id": "both", "text": STARS, "labels": ["astronomy", "botany"]},
            {"id": "songs", "text": "Of songs.", "labels": ["music"]},
            {"id": "waiting", "text": SHIPS},
        ]
    )


def test_a_merge_carries_reviews_and_names_along_and_can_be_undone(home):
    new = edit(home, Add("Nature", "science"))
    assert (tree(home).concepts[new].since, tree(home).concepts["music"].since) == (2, 1)
    edit(home, Describe("botany", labels={"FR": "Botanique"}), Merge("botany", "astronomy"))
    assert labels(home, "both") == filed(home, "both") == ("astronomy",)
    edit(home, Merge("astronomy", new))
    assert tree(home).retired["botany"].merged_into == new
    assert labels(home, "plants") == filed(home, "plants") == (new,)
    merged = tree(home).concepts[new]
    assert (merged.synonyms, merged.since) == (
        {"": ["Astronomy", "Botany"], "fr": ["Botanique"]},
        1,
    )

    edit(home, Reinstate("botany"))
    assert labels(home, "both") == filed(home, "both") == ("botany", new)
    assert tree(home).concepts[new].synonyms == {"": ["Astronomy"]}
    edit(home, Merge("music", "painting"))
    assert tree(home).concepts["acoustics"].parents == ("science", "painting")


def test_retiring_says_what_it_touches_and_keeps_the_reviews(home, entry):
    effect = editing.preview_edit(home, OPERATOR, entry, Retire("science", branch=True))
    assert (effect.counts[ChangeKind.RETIRED], effect.counts[ChangeKind.MOVED]) == (3, 1)
    assert (effect.use, subjects(home)) == (ConceptUse(reviewed=2, automatic=0), entry)
    edit(home, Retire("science", branch=True), Retire("music"))
    assert tree(home).concepts["acoustics"].parents == ("arts",)
    assert labels(home, "songs") == ("music",)
    (botany,) = concepts.retired_concepts(home, subjects(home), "BOT")
    assert (botany.id, botany.reviews) == ("botany", 2)

    edit(home, Reinstate("botany"), Reinstate("science", branch=True))
    assert tree(home).concepts["botany"].parents == ()
    edit(home, Retire("astronomy", to_parent=True), Merge("music", "painting"))
    assert labels(home, "songs") == filed(home, "songs") == ("painting",)
    assert labels(home, "both") == filed(home, "both") == ("botany", "science")


@pytest.mark.parametrize(
    ("edits", "cause"),
    [
        ([Move("arts", ["acoustics"])], "“Arts” cannot go under “Acoustics”, which lies below it"),
        ([Merge("arts", "arts")], "cannot be merged into itself"),
        ([Retire("music"), Add("Jazz", "music")], "“Music” is retired"),
        ([Add(" botany", "science")], "already a concept named “Botany”"),
        ([Add("New", id="music")], "belongs to “Music”"),
        ([Describe("music", labels={"no code": "x"})], "no language code"),
        ([Retire(root, branch=True) for root in ("arts", "science", "local")], "at least one"),
        ([Add("Deep", f"d{n - 1}" if n else None, id=f"d{n}") for n in range(51)], "50 levels"),
    ],
)
def test_a_bad_edit_names_its_cause_and_changes_nothing(home, edits, cause):
    with pytest.raises(TaggerError, match=cause):
        edit(home, *edits)
    assert subjects(home).revision == len(edits)


def test_only_a_newer_edit_of_the_same_concept_is_a_conflict(home, entry):
    other = User("other", AccountRole.ADMIN)
    editing.edit_concept(home, other, entry, Merge("music", "painting"), seen=1)
    editing.edit_concept(home, OPERATOR, entry, Describe("botany", label="Plants"), seen=1)
    with pytest.raises(ConflictError, match="other changed this concept first: Now under"):
        editing.edit_concept(home, OPERATOR, entry, Move("acoustics", ["music", "arts"]), seen=1)
    history = concepts.taxonomy_history(home, subjects(home))
    assert [(each.revision, each.author, label, each.summary) for each, label in history] == [
        (3, OPERATOR.name, "Plants", "Renamed from “Botany” to “Plants”"),
        (2, "other", "Music", "Merged into “Painting”"),
        (1, OPERATOR.name, "", "Imported subjects.tsv: 10 concepts"),
    ]


def test_waiting_documents_are_scored_again_only_if_that_can_matter(home, entry):
    propose(home, entry, "waiting", [ticked("botany")])
    for change, revision, stale in [
        (Describe("botany", label="Botany"), 1, False),
        (Describe("botany", notation="580"), 2, False),
        (Describe("botany", synonyms={"": ["Plants"]}), 3, True),
    ]:
        edit(home, change)
        with home.database.read() as connection:
            found = taggings.find(connection, entry.pk, "waiting").stale
        assert (subjects(home).revision, bool(found)) == (revision, stale)


def test_an_accepted_request_reaches_its_document(home, entry):
    def ask(label, document):
        return concept_requests.request_concept(home, DESK, entry, label, "botany", "", document).pk

    ferns, boats, plants = ask("Fern", "plants"), ask("Boats", "waiting"), ask("Plants", "songs")
    concept_requests.accept_request(home, OPERATOR, entry, ferns, Add("Ferns", "botany", id="f"))
    review = reviews.view_document(home, entry, "plants").review
    assert (review.labels, review.author, review.revision) == (("f",), OPERATOR.name, 1)

    concept_requests.accept_request(home, OPERATOR, entry, boats, "shelf-a")
    assert tree(home).concepts["shelf-a"].synonyms == {"": ["Boats"]}
    # The desk shows Boats ticked, and the reviewer unticks it. Sails comes while it is open.
    seen = subjects(home).revision
    assert desk.open_sheet(home, subjects(home), "waiting").requested == ["shelf-a"]
    sails = ask("Sails", "waiting")
    concept_requests.accept_request(home, OPERATOR, entry, sails, Add("Sails", None, id="s"))
    reviews.save_review(home, DESK, subjects(home), "waiting", ["music"], revision=seen)
    view = reviews.view_document(home, entry, "waiting")
    assert (view.review.labels, view.review.revision, view.requested) == (("music", "s"), seen, [])
    songs = reviews.view_document(home, entry, "songs").document.pk
    assert erase(home, OPERATOR, move_to_bin(home, [songs])) == [songs]
    concept_requests.decline_request(home, OPERATOR, entry, plants, "That is Botany.")
    listed = concept_requests.list_requests(home, entry)
    assert [(each.label, each.state, each.document, each.reason) for each in listed] == [
        ("Plants", "declined", None, "That is Botany."),
        ("Sails", "accepted", "waiting", ""),
        ("Boats", "accepted", "waiting", ""),
        ("Fern", "accepted", "plants", ""),
    ]


def test_two_taxonomies_with_the_same_ids_keep_apart(home, entry):
    import_taxonomy(home, OPERATOR, "twin.tsv", TAXONOMY)
    twin = find_taxonomy(home, "twin")
    reviews.save_review(home, DESK, twin, "plants", ["botany"])
    asked = concept_requests.request_concept(home, DESK, twin, "Ferns", document="plants")
    editing.edit_concept(home, OPERATOR, twin, Merge("botany", "music"))
    assert labels(home, "plants") == filed(home, "plants") == ("botany",)
    assert concept_requests.list_requests(home, entry) == []
    with pytest.raises(NotFoundError):
        concept_requests.decline_request(home, OPERATOR, entry, asked.pk, "No.")
    editing.edit_concept(home, OPERATOR, entry, Describe("botany", label="Plants"), seen=1)

    with pytest.raises(ConflictError, match="already a taxonomy named subjects"):
        taxonomies.rename_taxonomy(home, OPERATOR, twin, "Subjects")
    taxonomies.rename_taxonomy(home, OPERATOR, twin, "second")
    second = find_taxonomy(home, "second")
    assert load_taxonomy(home, second).retired["botany"].label == "Botany"
    job = requests.request_job(home, OPERATOR, second, TrainingRequest(JobKind.TRAIN))
    for actor, typed, cause in [
        (OPERATOR, "twin", "Type the name"),
        (OPERATOR, "second", "trained"),
    ]:
        with pytest.raises(TaggerError, match=cause):
            delete_taxonomy(home, actor, second, typed)
    for forbidden in (delete_taxonomy, taxonomies.rename_taxonomy):
        with pytest.raises(ForbiddenError):
            forbidden(home, DESK, second, "second")
    job_list.cancel_job(home, OPERATOR, job.pk)
    delete_taxonomy(home, OPERATOR, second, "second")
    assert status_counts.count_documents(home, find_taxonomy(home)).reviewed == 3
