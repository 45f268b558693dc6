"""A taxonomy as one of Annif's projects, whose subjects are flat and go by their URIs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from tagger.domain.accounts import User
from tagger.domain.documents import Record, Text
from tagger.errors import InputError
from tagger.extraction.language import likelihoods
from tagger.formats.taxonomies.terms import id_of
from tagger.services.home import Home
from tagger.services.intake import records
from tagger.services.tagging import worker_client
from tagger.services.taxonomy.concept_lists import uri_of
from tagger.services.taxonomy.label_languages import label_in, label_languages, language_code
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.documents import documents


@dataclass(frozen=True)
class Hit:
    # A suggestion in Annif's terms. A docstring would enter the OpenAPI description.

    uri: str
    label: str
    notation: str | None
    score: float


def suggest(
    home: Home,
    entry: TaxonomyEntry,
    texts: Sequence[Text],
    limit: int,
    threshold: float,
    language: str | None,
) -> list[list[Hit]]:
    taxonomy, code = load_taxonomy(home, entry), language and language_code(language)
    if code and code not in label_languages(taxonomy):
        known = ", ".join(label_languages(taxonomy))
        raise InputError(f'language "{language}" not supported by vocabulary, which has: {known}')
    found = []
    for ranked in worker_client.suggest(home, entry, texts, flat=True):
        # The worker may know a later revision.
        kept = (s for s in ranked if s.confidence >= threshold and s.id in taxonomy.concepts)
        scored = ((taxonomy.concepts[s.id], s.confidence) for s in islice(kept, limit))
        found.append(
            [Hit(uri_of(entry, c.id), label_in(c, code), c.notation or None, s) for c, s in scored]
        )
    return found


def learn(
    home: Home, actor: User, entry: TaxonomyEntry, lessons: Sequence[tuple[Text, list[str]]]
) -> None:
    """Stores texts with their subjects' URIs as imported reviews. Of repeats, the last counts.

    Unknown URIs are dropped, as in Annif. A text that keeps none waits for a review.
    """
    taxonomy, by_id = load_taxonomy(home, entry), {}
    for text, uris in lessons:
        ids = taxonomy.after_merges(id_of(uri.strip().strip("<>")) for uri in uris)
        if uris and not text.is_empty:
            labels = tuple(id_ for id_ in ids if id_ in taxonomy.concepts)
            record = records.with_id(Record("", text, labels=labels or None))
            by_id[record.id] = record
    if by_id and not any(record.labels for record in by_id.values()):
        example = next(uris[0] for _, uris in lessons if uris)
        raise InputError(f"{entry.name} has none of these subjects, such as {example!r}.")
    # The id ignores case and spacing, so a text that comes again may be spelt differently.
    with home.database.read() as connection:
        for id_, record in by_id.items():
            if known := documents.find(connection, id_):
                stored = documents.editions(connection, known)[-1]
                if stored.letters() == record.text.letters():
                    by_id[id_] = replace(record, text=stored)
    records.store_all(home, actor, entry, list(by_id.values()))


def language_scores(text: str, candidates: Sequence[str]) -> list[tuple[str | None, float]]:
    """Scores each candidate as the text's language, best first. None stands for any other."""
    found = likelihoods(Text("", text), candidates)
    scores = [*found.items(), (None, max(0.0, 1 - sum(found.values())))]
    return sorted(((code, round(score, 4)) for code, score in scores), key=lambda each: -each[1])
