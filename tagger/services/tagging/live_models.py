"""Runs the live models. This imports torch, so the web process must not import it."""

import time
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from tagger.domain.documents import Text
from tagger.domain.progress import Progress, part_of, silent
from tagger.domain.reviews import Example
from tagger.domain.tagging.flat_ranking import flat_ranking
from tagger.domain.tagging.suggestions import Suggestion
from tagger.errors import NotFoundError
from tagger.model.artefacts import Model, Source, load_model
from tagger.model.context import Readers, Workbench
from tagger.model.encoder.download import weights_digest
from tagger.model.quick.stage import QuickStage
from tagger.model.runtime.devices import choose_device, unused_gpu_advice
from tagger.model.suggester import Suggester
from tagger.services.documents.lookup import reviewed_documents
from tagger.services.home import Home
from tagger.services.tagging.versions import ModelEntry, find_model
from tagger.services.tagging.worker_client import Question
from tagger.services.tagging.worker_report import update_worker_report
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, list_taxonomies, load_taxonomy
from tagger.storage.documents import bin, documents
from tagger.storage.tagging import proposals, review_versions, taggings
from tagger.storage.taxonomy import taxonomies

# A turn of the backlog is short, so that a new upload or a question hardly waits for it.
TURN_SECONDS = 0.6
FEWEST_SCORED, MOST_SCORED = 16, 512
LOOK_PAST = 4 * MOST_SCORED  # documents, which other workers may have taken
WARM_UP = Text("", "Parts of a model are loaded when they are first used.")
REMEMBERED_AT_ONCE = 8192  # their texts are in memory together


def open_model(home: Home, entry: ModelEntry) -> Model:
    if not entry.manifest:
        return Model.starter(entry.encoder)
    model, configured = load_model(home.settings.models, entry.manifest), home.settings.encoder
    if {model.encoder.name, model.sentence_encoder.name} <= {configured, ""}:
        return model
    # A home that has moved, or gone offline, finds its encoder in the configured folder.
    here = Source(configured, weights_digest(Path(configured)))
    encoder, sentence_encoder = (
        here if each.digest == here.digest else each
        for each in (model.encoder, model.sentence_encoder)
    )
    return replace(model, encoder=encoder, sentence_encoder=sentence_encoder)


def examples(home: Home, review_pks: Sequence[int]) -> Iterator[Example]:
    for batch in reviewed_documents(home, review_pks):
        for each in batch:
            review, side = each.review, each.side
            if side:
                yield Example(each.document.id, each.text, review.labels, side, review.revision)


def report_device(home: Home) -> None:
    device = choose_device(home.settings.device)
    update_worker_report(home, device=str(device), advice=unused_gpu_advice())


@dataclass
class _Loaded:
    entry: TaxonomyEntry
    bench: Workbench
    suggester: Suggester
    remembered: review_versions.Lessons = field(
        default_factory=review_versions.Lessons
    )  # by the quick stage
    caught_up_at: Hashable = None  # a stamp of the lessons


def _quick_stage(model: Model) -> tuple[str, bool] | None:
    return model.quick_stage if model.method.uses_quick_stage else None


class LiveModels:
    """Keeps each taxonomy's live model loaded, and up to date with its reviews."""

    def __init__(self, home: Home, progress: Progress = silent) -> None:
        self._home, self._progress = home, progress
        self._loaded: dict[int, _Loaded] = {}
        self._readers = Readers(home.settings, progress)
        self._scored_at_once = FEWEST_SCORED

    def suggester(self, entry: TaxonomyEntry) -> Suggester:
        loaded = self._loaded.get(entry.pk)
        if loaded is None or loaded.entry != entry:
            loaded = self._loaded[entry.pk] = self._load(entry, loaded)
            models = [each.suggester.model for each in self._loaded.values()]
            self._readers.keep_only(
                {e.name for m in models if _quick_stage(m) for e in (m.encoder, m.sentence_encoder)}
            )
        if stage := _quick_stage(loaded.suggester.model):
            with self._home.database.read() as connection:
                stamp = review_versions.stamp(connection, entry.pk)
            if stamp != loaded.caught_up_at:
                self._catch_up(loaded, loaded.bench.quick(*stage))
                loaded.caught_up_at = stamp
        return loaded.suggester

    def answer(self, question: Question) -> list[list[Suggestion]]:
        entries = [each for each in list_taxonomies(self._home) if each.pk == question.taxonomy_pk]
        if not entries:
            raise NotFoundError("The taxonomy has been deleted.")
        suggester = self.suggester(entries[0])
        if not question.flat:
            return suggester.suggest(question.texts)
        taxonomy = suggester.hierarchy.taxonomy
        return [flat_ranking(taxonomy, rated) for rated in suggester.rate(question.texts)]

    def _catch_up(self, loaded: _Loaded, quick: QuickStage) -> None:
        with self._home.database.read() as connection:
            current, known = review_versions.current(connection, loaded.entry.pk), loaded.remembered
        # Binned, erased, or corrected.
        gone = [id_ for id_, mark in known.texts.items() if current.texts.get(id_) != mark]
        quick.forget(gone)
        for id_ in gone:
            del known.reviews[id_], known.texts[id_]
        new = sorted((pk, i) for i, pk in current.reviews.items() if known.reviews.get(i) != pk)
        for start in range(0, len(new), REMEMBERED_AT_ONCE):
            batch = new[start : start + REMEMBERED_AT_ONCE]
            progress = part_of(self._progress, start, len(batch), len(new))
            quick.remember(list(examples(self._home, [pk for pk, _ in batch])), progress)
            for pk, id_ in batch:
                known.reviews[id_], known.texts[id_] = pk, current.texts[id_]

    def _load(self, entry: TaxonomyEntry, old: _Loaded | None) -> _Loaded:
        model = open_model(self._home, find_model(self._home, entry))
        same_stage = old and _quick_stage(old.suggester.model) == _quick_stage(model)
        if old and same_stage and old.entry.revision == entry.revision:
            return _Loaded(entry, old.bench, Suggester.open(old.bench, model), old.remembered)
        bench = Workbench(load_taxonomy(self._home, entry), self._readers)
        return _Loaded(entry, bench, Suggester.open(bench, model))

    def warm_up(self) -> None:
        entries = list_taxonomies(self._home)
        for entry in entries:
            self.suggester(entry).suggest([WARM_UP])
        if not entries:
            self._readers.load(self._home.settings.encoder).read([WARM_UP], keep=False)

    def score_waiting(self, entry: TaxonomyEntry) -> bool:
        """Makes proposals for one batch of the documents that need them. Says if it found any."""
        database, most = self._home.database, self._scored_at_once
        with database.read() as connection:
            keys = taggings.stale_keys(connection, entry.pk, most + database.is_shared * LOOK_PAST)
        by_name = {f"scoring {entry.pk} {key}": key for key in keys}
        with database.claim(list(by_name), most) as names:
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
        suggester, started = self.suggester(now[0]), time.perf_counter()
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
                made = list(map(proposals.Scored, waiting, suggested, evidence))
                proposals.put_all(connection, entry.pk, now[0].live_version, made)


def _quoted(suggested: list[list[Suggestion]]) -> set[str]:
    evidence = (tag.evidence for tags in suggested for tag in tags if tag.evidence)
    return {similar.id for each in evidence for similar in each.similar}


def taxonomies_to_score(home: Home) -> list[TaxonomyEntry]:
    with home.database.read() as connection:
        entries = taxonomies.entries(connection)
        return [entry for entry in entries if taggings.any_stale(connection, entry.pk)]
