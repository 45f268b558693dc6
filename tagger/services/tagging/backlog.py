"""Makes proposals for the stored documents that wait for one. This imports torch."""

import time
from itertools import groupby

from tagger.domain.tagging.suggestions import Suggestion
from tagger.services.home import Home
from tagger.services.tagging.live_models import (
    LiveModels,
)
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.storage.documents import bin, documents
from tagger.storage.tagging import proposals, taggings
from tagger.storage.taxonomy import taxonomies

# A turn of the backlog is short, so that a new upload or a question hardly waits for it.
TURN_SECONDS = 0.6
FEWEST_SCORED, MOST_SCORED = 16, 512
LOOK_PAST = 4 * MOST_SCORED  # documents, which other workers may have taken


class Backlog:
    """Scores in turns that are about equally long, however slow the model is."""

    def __init__(self, home: Home, models: LiveModels) -> None:
        self._home, self._models = home, models
        self._scored_at_once = FEWEST_SCORED

    def score_waiting(self, entry: TaxonomyEntry) -> bool:
        """Makes proposals for one batch of the documents that need them. Says if it found any."""
        database, most = self._home.database, self._scored_at_once
        with database.read() as connection:
            keys = taggings.stale_keys(connection, entry.pk, most + database.is_shared * LOOK_PAST)
        by_name = {f"scoring {entry.pk} {key}": key for key in keys}
        with database.try_locks(list(by_name), most) as names:
            if names:
                self._score(entry, [by_name[name] for name in names])
        return bool(names)

    def _score(self, entry: TaxonomyEntry, keys: list[int]) -> None:
        with self._home.database.read() as connection:
            waiting = taggings.stale(connection, entry.pk, len(keys), keys)
            texts = documents.texts_of(connection, [tagging.document for tagging in waiting])
            # Read with the batch: a promotion after this marks the batch as stale again.
            now = [each for each in taxonomies.entries(connection) if each.pk == entry.pk]
        if not waiting:
            return
        suggester, started = self._models.suggester(now[0]), time.perf_counter()
        # No document scores itself, so one that was reviewed before it was scored is held out.
        suggested: list[list[Suggestion]] = []
        runs = groupby(zip(waiting, texts, strict=True), lambda pair: pair[0].review_pk is not None)
        for reviewed, run in runs:
            suggested += suggester.suggest([t for _, t in run], stored=True, held_out=reviewed)
        evidence = [suggester.scorer.sentences(text) for text in texts]
        fitting = int(TURN_SECONDS * len(texts) / (time.perf_counter() - started))
        self._scored_at_once = max(FEWEST_SCORED, min(fitting, MOST_SCORED))
        with self._home.database.write() as connection:
            # One of the similar documents may just have been erased, and must leave no title here.
            if not bin.any_gone(connection, _quoted(suggested)):
                made = list(map(proposals.NewProposal, waiting, suggested, evidence, strict=True))
                proposals.put_all(connection, entry.pk, now[0].live_version, made)


def _quoted(suggested: list[list[Suggestion]]) -> set[str]:
    evidence = (tag.evidence for tags in suggested for tag in tags if tag.evidence)
    return {similar.id for each in evidence for similar in each.similar}


def taxonomies_to_score(home: Home) -> list[TaxonomyEntry]:
    with home.database.read() as connection:
        entries = taxonomies.entries(connection)
        return [entry for entry in entries if taggings.any_stale(connection, entry.pk)]
