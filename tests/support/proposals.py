"""Proposals that a test dictates, in place of a model."""

from tagger.domain.tagging.suggestions import Evidence, NameMatch, SimilarDocument, Suggestion
from tagger.storage.tagging import proposals, taggings
from tests.support.samples import STARS

_EVIDENCE = Evidence(STARS, 2, [NameMatch("Astronomers", 1)], [SimilarDocument("r", "Comets", 0.8)])
EXPLAINED = [
    Suggestion("science", "Science", 0.95, True),
    Suggestion("astronomy", "Astronomy", 0.9, True, _EVIDENCE),
]
EXPLAINED_AS_JSON = [
    {"id": "science", "label": "Science", "confidence": 0.95, "selected": True, "evidence": None},
    {
        "id": "astronomy",
        "label": "Astronomy",
        "confidence": 0.9,
        "selected": True,
        "evidence": {
            "passage": STARS,
            "page": 2,
            "names": [{"words": "Astronomers", "count": 1}],
            "similar": [{"id": "r", "title": "Comets", "similarity": 0.8}],
        },
    },
]


def ticked(id_, evidence=None):
    return Suggestion(id_, id_.title(), 0.9, True, evidence)


def propose(home, entry, id_, suggestions, sentences=()):
    """Makes these the document's newest proposal, and returns its number."""
    with home.database.write() as connection:
        tagging = taggings.find(connection, entry.pk, id_)
        pk = proposals.add(connection, tagging, entry.live_version, suggestions, sentences)
        taggings.update(connection, tagging, proposal_pk=pk, stale=0)
    return pk
