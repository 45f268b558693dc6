"""The quick stage: remembers reviews, and finds each document's candidate concepts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from tagger.domain.documents import Text
from tagger.domain.progress import Progress, silent
from tagger.domain.reviews import Example
from tagger.model import neighbours
from tagger.model.features import Candidates, describe
from tagger.model.hierarchy import Hierarchy
from tagger.model.names import NameEvidence
from tagger.model.neighbours import Neighbourhood
from tagger.model.profiles import Profiles, Wording
from tagger.model.reader import Reader, Reading
from tagger.model.reviewed import Reviewed
from tagger.model.translation import Translator

DOCUMENTS_AT_ONCE = 64


@dataclass(frozen=True)
class Findings:
    candidates: Candidates
    neighbourhoods: list[Neighbourhood]


class QuickStage:
    def __init__(self, hierarchy: Hierarchy, reader: Reader, progress: Progress = silent) -> None:
        self.hierarchy, self.reader = hierarchy, reader
        self.names = NameEvidence(self.hierarchy, reader, progress)
        self.reviewed = Reviewed(hierarchy, reader.encoder.width)
        self.translator = Translator(reader)

    def remember(self, examples: Iterable[Example]) -> None:
        """Makes reviews count at once. A later review of a document replaces the earlier."""
        stream = iter(examples)
        while batch := list(islice(stream, DOCUMENTS_AT_ONCE)):
            new = {each.id: each.text for each in batch if each.id not in self.reviewed}
            profiles, texts = None, list(new.values())
            if texts:
                wordings = list(map(Wording.of, texts))
                readings = self.reader.read(texts)
                profiles = Profiles.of(texts, readings, self.names, wordings, wordings)
                self.translator.remember(zip(new, wordings, strict=True))
            self.reviewed.add(batch, profiles)

    def forget(self, documents: Iterable[str]) -> None:
        """As if their reviews had never been remembered."""
        if known := {id_ for id_ in documents if id_ in self.reviewed}:
            self.reviewed.forget(known)
            self.translator.forget(known)

    def find(
        self,
        texts: Sequence[Text],
        readings: Sequence[Reading],
        *,
        stored: bool = True,
        held_out: bool = False,
    ) -> Findings:
        own = list(map(Wording.of, texts))
        translated = [self.translator.translate(wording, keep=stored) for wording in own]
        return self.weigh(Profiles.of(texts, readings, self.names, own, translated), held_out)

    def held_out_candidates(self, examples: Sequence[Example]) -> Candidates:
        texts = [example.text for example in examples]
        return self.find(texts, self.reader.read(texts), held_out=True).candidates

    def weigh(self, profiles: Profiles, held_out: bool) -> Findings:
        if self.reviewed.settle():
            self.names.weigh_terms(self.reviewed.words.rarity)
        similar = neighbours.score(self.reviewed, profiles, held_out=held_out)
        candidates = describe(self.names, self.reviewed, profiles, similar)
        return Findings(candidates, similar.neighbourhoods)
