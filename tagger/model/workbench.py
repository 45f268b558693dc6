"""What the methods work with, loaded when first needed and then kept."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from tagger.domain.progress import Progress, silent
from tagger.domain.reviews import Example
from tagger.domain.taxonomy import Taxonomy
from tagger.model.devices import Device, choose_device
from tagger.model.encoder import Encoder
from tagger.model.hierarchy import Hierarchy
from tagger.model.quick import DOCUMENTS_AT_ONCE, QuickStage
from tagger.model.reader import Reader
from tagger.settings import Settings


class Readers:
    """Frozen encoders by name, which taxonomies share."""

    def __init__(self, settings: Settings, progress: Progress = silent) -> None:
        self.settings, self.progress = settings, progress
        self._loaded: dict[str, Reader] = {}

    @cached_property
    def device(self) -> Device:
        return choose_device(self.settings.device)

    def load(self, name: str) -> Reader:
        if name not in self._loaded:
            encoder = Encoder(name, self.device, self.progress)
            self._loaded[name] = Reader(encoder, self.settings.cache)
        return self._loaded[name]

    def keep_only(self, names: Collection[str]) -> None:
        self._loaded = {name: reader for name, reader in self._loaded.items() if name in names}


class Workbench:
    """One taxonomy, with its quick stage for each sentence encoder."""

    def __init__(
        self,
        taxonomy: Taxonomy,
        readers: Readers,
        neighbours: Sequence[Example] = (),
        judging: Sequence[Example] = (),
    ) -> None:
        """The `judging` reviews are no neighbours until they are admitted."""
        self.judging = judging
        self.hierarchy, self.readers, self.neighbours = Hierarchy(taxonomy), readers, neighbours
        self.device, self.progress = readers.device, readers.progress
        self._quick: dict[str, QuickStage] = {}

    def quick(self, encoder: str) -> QuickStage:
        if encoder not in self._quick:
            quick = QuickStage(self.hierarchy, self.readers.load(encoder), self.progress)
            for batch in self.batches("Indexing reviewed documents", self.neighbours):
                quick.remember(batch)
            self._quick[encoder] = quick
        return self._quick[encoder]

    def admit_judging(self) -> None:
        for quick in self._quick.values():
            for batch in self.batches("Indexing reviewed documents", self.judging):
                quick.remember(batch)
        self.neighbours, self.judging = [*self.neighbours, *self.judging], ()

    def batches(self, stage: str, examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
        for start in range(0, len(examples), DOCUMENTS_AT_ONCE):
            self.progress(stage, start, len(examples))
            yield examples[start : start + DOCUMENTS_AT_ONCE]
