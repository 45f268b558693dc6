"""Keeps the live models loaded, and up to date with the reviews. This imports torch."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from pathlib import Path

from tagger.domain.documents import Text
from tagger.domain.progress import Progress, part_of, silent
from tagger.domain.tagging.flat_ranking import flat_ranking
from tagger.domain.tagging.suggestions import Suggestion
from tagger.errors import NotFoundError
from tagger.model.artefacts import EncoderIdentity, Model, load_model
from tagger.model.context import Encoders, ModelContext
from tagger.model.encoder.download import weights_digest
from tagger.model.quick.stage import QuickStage
from tagger.model.runtime.devices import choose_device, unused_gpu_advice
from tagger.model.suggester import Suggester
from tagger.services.home import Home
from tagger.services.tagging.examples import examples
from tagger.services.tagging.versions import ModelEntry, find_model
from tagger.services.tagging.worker_client import Question
from tagger.services.tagging.worker_report import update_worker_report
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, list_taxonomies, load_taxonomy
from tagger.storage.tagging import review_versions

WARM_UP = Text("", "Parts of a model are loaded when they are first used.")
REMEMBERED_AT_ONCE = 8192  # their texts are in memory together


def open_model(home: Home, entry: ModelEntry) -> Model:
    if not entry.manifest:
        return Model.starter(entry.encoder)
    model, configured = load_model(home.settings.models, entry.manifest), home.settings.encoder
    if {model.encoder.name, model.sentence_encoder.name} <= {configured, ""}:
        return model
    # A home that has moved, or gone offline, finds its encoder in the configured folder.
    here = EncoderIdentity(configured, weights_digest(Path(configured)))
    encoder, sentence_encoder = (
        here if each.digest == here.digest else each
        for each in (model.encoder, model.sentence_encoder)
    )
    return replace(model, encoder=encoder, sentence_encoder=sentence_encoder)


def report_device(home: Home) -> None:
    device = choose_device(home.settings.device)
    update_worker_report(home, device=str(device), advice=unused_gpu_advice())


@dataclass
class _Loaded:
    entry: TaxonomyEntry
    context: ModelContext
    suggester: Suggester
    remembered: review_versions.ReviewVersions = field(
        default_factory=review_versions.ReviewVersions
    )  # by the quick stage
    caught_up_at: Hashable = None  # what `review_versions.stamp` was then


def _quick_stage(model: Model) -> tuple[str, bool] | None:
    return model.quick_stage if model.method.uses_quick_stage else None


class LiveModels:
    """Keeps each taxonomy's live model loaded, and up to date with its reviews."""

    def __init__(self, home: Home, progress: Progress = silent) -> None:
        self._home, self._progress = home, progress
        self._loaded: dict[int, _Loaded] = {}
        self._encoders = Encoders(home.settings, progress)

    def suggester(self, entry: TaxonomyEntry) -> Suggester:
        """Returns the live model's suggester, once it is loaded and knows the latest reviews."""
        loaded = self._loaded.get(entry.pk)
        if loaded is None or loaded.entry != entry:
            loaded = self._loaded[entry.pk] = self._load(entry, loaded)
            models = [each.suggester.model for each in self._loaded.values()]
            self._encoders.keep_only(
                {e.name for m in models if _quick_stage(m) for e in (m.encoder, m.sentence_encoder)}
            )
        if stage := _quick_stage(loaded.suggester.model):
            with self._home.database.read() as connection:
                stamp = review_versions.stamp(connection, entry.pk)
            if stamp != loaded.caught_up_at:
                self._catch_up(loaded, loaded.context.quick(*stage))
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
            return _Loaded(entry, old.context, Suggester.open(old.context, model), old.remembered)
        context = ModelContext(load_taxonomy(self._home, entry), self._encoders)
        return _Loaded(entry, context, Suggester.open(context, model))

    def warm_up(self) -> None:
        entries = list_taxonomies(self._home)
        for entry in entries:
            self.suggester(entry).suggest([WARM_UP])
        if not entries:
            self._encoders.load(self._home.settings.encoder).encode([WARM_UP], keep=False)
