"""A measured model that a test dictates, in place of a training."""

from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.tagging.ticking import Rated
from tagger.domain.training.runs import Method, Scores, Selection, Verdict
from tagger.model.manifests import FORMAT, write_manifest
from tagger.services.tagging.versions import ModelEntry, make_live
from tagger.services.taxonomy.taxonomies import find_taxonomy, load_taxonomy
from tagger.storage.training import measurements, models
from tests.support.proposals import propose
from tests.support.records import add_rows

# How many reviews, their concept, and the one that the model rates, with its confidence.
SURE_AND_UNSURE = [
    (60, "astronomy", "astronomy", 0.95),
    (20, "botany", "botany", 0.55),
    (20, "music", "painting", 0.55),
]


def measured_model(home, groups=SURE_AND_UNSURE):
    """Makes it live, and returns the taxonomy's entry."""
    entry = find_taxonomy(home)
    taxonomy, rows, rated = load_taxonomy(home, entry), [], {}
    for count, reviewed, concept, confidence in groups:
        for _ in range(count):
            id_ = f"held-{len(rows)}"
            rows.append({"id": id_, "text": id_, "labels": [reviewed]})
            rated[id_] = [Rated(i, confidence, 0.3, i == concept) for i in taxonomy.path(concept)]
    add_rows(home, rows)
    manifest = write_manifest(home.settings.models, {"format": FORMAT, "thresholds": {"lean": 0}})
    verdict = Verdict(len(rows), Scores(90, 80), None, True, "Dictated.")
    with home.database.write() as connection:
        version = models.next_version(connection, entry.pk)
        made = ModelEntry(version, Method.QUICK, "encoder", manifest, len(rows), 0, verdict)
        models.add(connection, entry.pk, made)
        measurements.put(connection, entry, version, Selection.THRESHOLD, {"music": 7}, rated)
        make_live(connection, entry, version)
    return find_taxonomy(home)


def waiting(home, name, count, confidence=0.99, concept="astronomy"):
    """Documents with a fresh proposal of the live model. Returns their ids."""
    entry, ids = find_taxonomy(home), [f"{name}-{number}" for number in range(count)]
    add_rows(home, [{"id": id_, "text": id_} for id_ in ids])
    path = load_taxonomy(home, entry).path(concept)
    for id_ in ids:
        propose(home, entry, id_, [Suggestion(each, each, confidence, True) for each in path])
    return ids
