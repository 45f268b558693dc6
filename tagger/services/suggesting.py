"""Runs the live models. This imports torch, so the web process must not import it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tagger.domain.progress import Progress, silent
from tagger.domain.reviews import Example
from tagger.model.artefacts import Model, load_model
from tagger.model.devices import choose_device, unused_gpu_advice
from tagger.model.download import weights_digest
from tagger.model.encoder import Encoder
from tagger.model.quick import DOCUMENTS_AT_ONCE, QuickStage
from tagger.model.reader import Reader
from tagger.model.suggester import Suggester
from tagger.services.home import Home
from tagger.services.library import current_review_pks, reviewed_documents
from tagger.services.models import ModelEntry, find_model
from tagger.services.taxonomies import TaxonomyEntry, list_taxonomies, load_taxonomy
from tagger.services.worker_report import update_worker_report
from tagger.storage import documents, proposals, taggings, taxonomies

# Small, so that the first suggestions of a large upload appear soon.
SCORED_AT_ONCE = 16


def open_model(home: Home, entry: ModelEntry) -> Model:
    if not entry.manifest:
        return Model(entry.encoder)
    model, configured = load_model(home.settings.models, entry.manifest), home.settings.encoder
    # A home that has moved, or gone offline, finds its encoder in the configured folder.
    if configured != model.encoder and weights_digest(Path(configured)) == model.encoder_digest:
        return replace(model, encoder=configured)
    return model


def open_reader(home: Home, encoder: str, progress: Progress) -> Reader:
    device = choose_device(home.settings.device)
    return Reader(Encoder(encoder, device, progress), home.settings.cache)


def examples(home: Home, review_pks: Sequence[int]) -> Iterator[Example]:
    for batch in reviewed_documents(home, review_pks):
        for each in batch:
            review, side = each.review, each.side
            if side:
                yield Example(each.document.id, each.text, review.labels, side, review.revision)


def report_device(home: Home) -> None:
    device = choose_device(home.settings.device)
    precision = str(device.precision).removeprefix("torch.")
    update_worker_report(home, device=f"{device.name}, {precision}", advice=unused_gpu_advice())


@dataclass
class _Loaded:
    entry: TaxonomyEntry
    suggester: Suggester
    review_pks: set[int] = field(default_factory=set)


class LiveModels:
    """Keeps each taxonomy's live model loaded, and up to date with its reviews."""

    def __init__(self, home: Home, progress: Progress = silent) -> None:
        self._home, self._progress = home, progress
        self._loaded: dict[int, _Loaded] = {}
        self._readers: dict[str, Reader] = {}

    def reader(self, encoder: str) -> Reader:
        if encoder not in self._readers:
            in_use = {each.suggester.model.encoder for each in self._loaded.values()}
            self._readers = {name: r for name, r in self._readers.items() if name in in_use}
            self._readers[encoder] = open_reader(self._home, encoder, self._progress)
        return self._readers[encoder]

    def suggester(self, entry: TaxonomyEntry) -> Suggester:
        loaded = self._loaded.get(entry.pk)
        if loaded is None or loaded.entry != entry:
            loaded = self._loaded[entry.pk] = self._load(entry, loaded)
        new = [pk for pk in current_review_pks(self._home, entry) if pk not in loaded.review_pks]
        for start in range(0, len(new), DOCUMENTS_AT_ONCE):
            if len(new) > DOCUMENTS_AT_ONCE:
                self._progress("Indexing reviewed documents", start, len(new))
            batch = new[start : start + DOCUMENTS_AT_ONCE]
            loaded.suggester.quick.remember(examples(self._home, batch))
            loaded.review_pks.update(batch)
        return loaded.suggester

    def _load(self, entry: TaxonomyEntry, old: _Loaded | None) -> _Loaded:
        model = open_model(self._home, find_model(self._home, entry))
        if old and (old.entry.revision, old.suggester.model.encoder) == (
            entry.revision,
            model.encoder,
        ):
            return _Loaded(entry, Suggester(model, old.suggester.quick), old.review_pks)
        taxonomy = load_taxonomy(self._home, entry)
        quick = QuickStage(taxonomy, self.reader(model.encoder), self._progress)
        return _Loaded(entry, Suggester(model, quick))

    def warm_up(self) -> None:
        entries = list_taxonomies(self._home)
        for entry in entries:
            self.suggester(entry)
        if not entries:
            self.reader(self._home.settings.encoder)

    def score_waiting(self, entry: TaxonomyEntry) -> None:
        """Makes proposals for one batch of the documents that need them."""
        with self._home.database.read() as connection:
            waiting = taggings.stale(connection, entry.pk, SCORED_AT_ONCE)
            texts = [documents.text(connection, tagging.document) for tagging in waiting]
            # Read with the batch: a promotion after this marks the batch as stale again.
            now = [each for each in taxonomies.entries(connection) if each.pk == entry.pk]
        if not waiting:
            return
        suggested = self.suggester(now[0]).suggest(texts, stored=True)
        with self._home.database.write() as connection:
            for before, suggestions in zip(waiting, suggested, strict=True):
                tagging = taggings.find(connection, entry.pk, before.document.id)
                # One that was reviewed meanwhile keeps the proposal that its reviewer saw.
                if tagging and tagging.stale:
                    pk = proposals.add(connection, tagging, now[0].live_version, suggestions)
                    still_stale = max(0, tagging.stale - before.stale)
                    taggings.update(connection, tagging, proposal_pk=pk, stale=still_stale)


def taxonomies_to_score(home: Home) -> list[TaxonomyEntry]:
    with home.database.read() as connection:
        entries = taxonomies.entries(connection)
        return [entry for entry in entries if taggings.any_stale(connection, entry.pk)]


def drop_replaced_proposals(home: Home) -> None:
    with home.database.write() as connection:
        proposals.remove_replaced(connection)
