from datetime import date, datetime, timedelta

import pytest

from tagger.domain.accounts import OPERATOR
from tagger.domain.taxonomy.edits import Merge
from tagger.domain.training.quality import Confusion
from tagger.services.auto_accept import policy
from tagger.services.auto_accept.run import keep_promises
from tagger.services.documents import bin, erasure
from tagger.services.documents.lookup import find_document
from tagger.services.review import reviews
from tagger.services.taxonomy.editing import edit_concept
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import quality
from tagger.storage.schema.reviews import reviews as review_rows
from tagger.storage.training import measurements
from tests.support.held_out import measured_model, waiting


def diagnosis(home):
    return quality.diagnose_live_model(home, OPERATOR, find_taxonomy(home))[1]


def test_the_figures_of_a_known_model(home, entry):
    assert quality.diagnose_live_model(home, OPERATOR, entry) is None
    measured_model(home)
    found = diagnosis(home)
    assert (found.overall.f1.value, found.overall.tags_per_document) == (0.9, 1)
    assert {level: each.recall.value for level, each in found.levels.items()} == {1: 1, 2: 0.8}
    assert [each.confidence for each in found.reliability] == pytest.approx([0.55, 0.95])
    assert [each.correct.value for each in found.reliability] == [0.75, 1]
    weakest = [(e.id, e.missed, e.wrong, e.examples) for e in found.weakest]
    assert weakest == [("music", 20, 0, 7), ("painting", 0, 20, 0)]
    assert found.confused == [Confusion("Music", "Painting", 20, 20)]


def test_the_figures_follow_corrections_the_bin_and_merges(home, entry):
    entry = measured_model(home, [(5, "music", "painting", 0.9)])
    reviews.save_review(home, OPERATOR, entry, "held-0", ["painting"])
    binned = bin.move_to_bin(home, [find_document(home, id_).pk for id_ in ("held-1", "held-2")])
    erasure.erase(home, OPERATOR, binned[:1])
    assert diagnosis(home).confused == [Confusion("Music", "Painting", 2, 2)]
    edit_concept(home, OPERATOR, entry, Merge("painting", "music"))
    assert diagnosis(home).overall.f1.value == 1


def test_only_the_newest_measurements_are_kept(home, entry, monkeypatch):
    monkeypatch.setattr(measurements, "KEPT", 2)
    for _ in range(3):
        measured_model(home, [(1, "music", "music", 0.9)])
    with home.database.read() as connection:
        assert [bool(measurements.find(connection, entry.pk, v)) for v in (1, 2, 3)] == [0, 1, 1]


def test_uptake_counts_only_first_answers_to_a_proposal(home, entry):
    entry = measured_model(home)
    blind = waiting(home, "blind", 2)
    policy.switch_on(home, OPERATOR, entry, 90, 100)
    keep_promises(home)
    reviews.save_review(home, OPERATOR, entry, blind[0], ["astronomy"])
    assert quality.acceptance_over_time(home, OPERATOR, entry) is None

    ids = waiting(home, "read", 45, 0.5)
    answers = [["astronomy"], ["astronomy", "music"], ["science"]] * 15
    for id_, tags in [*zip(ids, answers, strict=True), (ids[2], ["astronomy"])]:
        reviews.save_review(home, OPERATOR, entry, id_, tags)
    found = quality.acceptance_over_time(home, OPERATOR, entry)
    shares = found.overall.unchanged, found.overall.none_removed
    assert [(each.value, each.count) for each in shares] == [(1 / 3, 45), (2 / 3, 45)]

    with home.database.write() as connection:
        for day, id_ in enumerate(ids):
            own = review_rows.c.document_pk == find_document(home, id_).pk
            created = datetime(2026, 6, 1) + timedelta(days=day)
            connection.execute(review_rows.update().where(own).values(created=created))
    found = quality.acceptance_over_time(home, OPERATOR, entry)
    assert (found.period, found.periods[1].start) == ("week", date(2026, 6, 8))
    assert [each.unchanged.count for each in found.periods] == [7] * 6 + [3]
