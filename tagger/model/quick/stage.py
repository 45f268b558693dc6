"""The quick stage: remembers reviews, and finds each document's candidate concepts."""

import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tagger.domain.documents import Text
from tagger.domain.progress import Progress, if_slow, silent
from tagger.domain.reviews import Example
from tagger.model.encoder.cached import CachedEncoder, EncodedText
from tagger.model.quick import neighbours
from tagger.model.quick.features import Candidates, describe
from tagger.model.quick.names import NameEvidence
from tagger.model.quick.neighbours import FAST_NEIGHBOURS, NEIGHBOURS, Neighbourhood
from tagger.model.quick.profiles import COUNTING, Profiles, TermCounts, count
from tagger.model.quick.reviewed import RememberedReviews
from tagger.model.quick.translation import Translator
from tagger.model.runtime.forks import map_in_forks
from tagger.model.runtime.hierarchy import Hierarchy
from tagger.model.runtime.threads import in_batches, map_in_threads
from tagger.model.text.tokens import Wording


@dataclass(frozen=True)
class Findings:
    """The candidates and the nearest reviewed documents of some texts."""

    candidates: Candidates
    neighbourhoods: list[Neighbourhood]


class QuickStage:
    """Finds candidate concepts by their names and by the reviews that it remembers.

    Several threads may score at once, but none while reviews are remembered or forgotten.
    """

    def __init__(
        self, hierarchy: Hierarchy, cached: CachedEncoder, progress: Progress = silent
    ) -> None:
        self.hierarchy, self.cached = hierarchy, cached
        self.names = NameEvidence(self.hierarchy, cached, progress)
        self.reviewed = RememberedReviews(hierarchy, cached.encoder.width)
        self.translator = Translator(cached)
        self._settling = threading.Lock()
        self.precomputed: dict[tuple[Text, ...], Findings] = {}

    def remember(self, examples: Sequence[Example], progress: Progress = silent) -> None:
        """Makes reviews count at once. A later review of a document replaces the earlier."""
        new = {each.id: each.text for each in examples if each.id not in self.reviewed}
        counts: list[TermCounts] = []
        encoded: list[EncodedText] = []
        batches = in_batches(list(new.values()), if_slow(progress), "Indexing reviewed documents")
        for some, read in map_in_threads(
            lambda texts: (self._counts(texts, keep=True), self.cached.encode(texts)), batches
        ):
            counts += some
            encoded += read
        self.translator.remember(zip(new, (each.sample for each in counts), strict=True))
        self.reviewed.add(examples, self.profiles(counts, encoded) if new else None)

    def forget(self, documents: Iterable[str]) -> None:
        """Forgets documents, as if their reviews had never been remembered."""
        if known := {id_ for id_ in documents if id_ in self.reviewed}:
            self.reviewed.forget(known)
            self.translator.forget(known)

    def _counts(self, texts: Sequence[Text], *, keep: bool) -> list[TermCounts]:
        """Counts each text's words as they are written, or takes the counts from the cache.

        Those of reviews are kept, as each start needs all.
        """
        keys = [f"{self.names.digest} counts-{COUNTING} {text.fingerprint}" for text in texts]
        found = {
            key: TermCounts.unpacked(each) for key, each in self.cached.counts.get(keys).items()
        }
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        own = list(map(Wording.of, missing.values()))
        fresh = dict(zip(missing, count([*missing.values()], self.names, own, own), strict=True))
        if keep:
            self.cached.counts.put({key: each.packed() for key, each in fresh.items()})
        return [found.get(key) or fresh[key] for key in keys]

    def profiles(self, counts: Sequence[TermCounts], encoded: Sequence[EncodedText]) -> Profiles:
        return Profiles.of(counts, encoded, self.hierarchy.size)

    def find(
        self,
        texts: Sequence[Text],
        encoded: Sequence[EncodedText],
        *,
        stored: bool = True,
        held_out: bool = False,
    ) -> Findings:
        """Finds each text's candidates and neighbours, after translating a foreign one."""
        if held_out and self.precomputed and (found := self.precomputed.get(tuple(texts))):
            return found
        counts = self._counts(texts, keep=stored and held_out)
        for number, text in enumerate(texts):
            if self.translator.is_foreign(counts[number].sample):
                own = Wording.of(text)
                translated = self.translator.translate(own, keep=stored)
                (counts[number],) = count([text], self.names, [own], [translated])
        return self.find_from_profiles(self.profiles(counts, encoded), held_out)

    def held_out_candidates(self, examples: Sequence[Example]) -> Candidates:
        return self._held_out(examples)[1].candidates

    def precompute_held_out(self, batches: Iterable[Sequence[Example]]) -> None:
        """Keeps the findings for held-out batches, where several models will ask for the same."""
        self.precomputed = dict(map_in_forks(self._held_out, batches))

    def _held_out(self, examples: Sequence[Example]) -> tuple[tuple[Text, ...], Findings]:
        texts = tuple(example.text for example in examples)
        return texts, self.find(texts, self.cached.encode(texts), held_out=True)

    def find_from_profiles(self, profiles: Profiles, held_out: bool) -> Findings:
        """Finds the candidates and neighbours of documents from their profiles."""
        with self._settling:
            if self.reviewed.settle():
                self.names.weigh_terms(self.reviewed.words.rarity)
        most = FAST_NEIGHBOURS if self.cached.fast else NEIGHBOURS
        similar = neighbours.score(self.reviewed, profiles, most, held_out=held_out)
        candidates = describe(self.names, self.reviewed, profiles, similar)
        return Findings(candidates, similar.neighbourhoods)
