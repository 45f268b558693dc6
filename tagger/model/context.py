"""What the methods work with, loaded when first needed and then kept."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

from tagger.domain.progress import Progress, silent
from tagger.domain.reviews import Example
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.model.encoder.cached import CachedEncoder, FastEncoder
from tagger.model.encoder.encoder import Encoder
from tagger.model.quick.stage import QuickStage
from tagger.model.runtime.devices import Device, choose_device
from tagger.model.runtime.hierarchy import Hierarchy
from tagger.model.runtime.threads import in_batches
from tagger.settings import Settings


class Encoders:
    """Frozen encoders by name, which taxonomies share."""

    def __init__(self, settings: Settings, progress: Progress = silent) -> None:
        self.settings, self.progress = settings, progress
        self._loaded: dict[str, CachedEncoder] = {}

    @cached_property
    def device(self) -> Device:
        return choose_device(self.settings.device)

    def load(self, name: str, fast: bool = False) -> CachedEncoder:
        """Gives the named encoder, loading it only once. A `fast` one skips the layers."""
        if name not in self._loaded:
            encoder = Encoder(name, self.device, self.progress, self.settings.cache)
            self._loaded[name] = CachedEncoder(encoder, self.settings.cache)
        cached = self._loaded[name]
        return FastEncoder(cached.encoder, self.settings.cache) if fast else cached

    def keep_only(self, names: Collection[str]) -> None:
        self._loaded = {name: cached for name, cached in self._loaded.items() if name in names}


class ModelContext:
    """One taxonomy with its encoders and reviews, and a quick stage for each sentence encoder."""

    def __init__(
        self,
        taxonomy: Taxonomy,
        encoders: Encoders,
        neighbours: Sequence[Example] = (),
        judging: Sequence[Example] = (),
    ) -> None:
        """Takes the reviews that serve as `neighbours`.

        The `judging` ones are no neighbours until `at_judgement` admits them.
        """
        self.judging = judging
        self.hierarchy, self.encoders, self.neighbours = Hierarchy(taxonomy), encoders, neighbours
        self.device, self.progress = encoders.device, encoders.progress
        self._quick: dict[tuple[str, bool], QuickStage] = {}

    def quick(self, encoder: str, fast: bool = False) -> QuickStage:
        """Gives an encoder's quick stage, which is built from the neighbours on first use."""
        if (encoder, fast) not in self._quick:
            quick = QuickStage(self.hierarchy, self.encoders.load(encoder, fast), self.progress)
            quick.remember(self.neighbours, self.progress)
            self._quick[encoder, fast] = quick
        return self._quick[encoder, fast]

    @contextmanager
    def at_judgement(self, judged: Sequence[Example]) -> Iterator[None]:
        """Admits the judging reviews as neighbours.

        Models that are scored within the block share what is found for the `judged`.
        """
        for quick in self._quick.values():
            quick.remember(self.judging, self.progress)
            quick.precompute_held_out(self.batches("Judging", judged))
        self.neighbours, self.judging = [*self.neighbours, *self.judging], ()
        try:
            yield
        finally:
            for quick in self._quick.values():
                quick.precomputed = {}

    def batches(self, stage: str, examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
        """Yields the examples in batches, and reports the progress under `stage`."""
        return in_batches(examples, self.progress, stage)
