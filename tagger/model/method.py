"""What every method is given to train, and how its model scores texts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from torch import Tensor
from xxhash import xxh3_128

from tagger.domain.documents import Text
from tagger.domain.reviews import Split
from tagger.domain.tagging.suggestions import Evidence, WeightedSentence
from tagger.domain.training.runs import TrainingRequest
from tagger.model.artefacts import EncoderIdentity, Model
from tagger.model.context import ModelContext
from tagger.model.decision.calibration import Logits
from tagger.model.fitting.checkpoint import Checkpoint

EARLY_STOPPING_REVIEWS = 400


@dataclass(frozen=True)
class Run:
    """One training: what was asked, on which reviews, and with which encoders."""

    request: TrainingRequest
    split: Split
    encoder: str
    sentence_encoder: EncoderIdentity
    checkpoint_path: Path | None = None

    def digest(self, context: ModelContext, *more: object) -> str:
        """Hashes the settings and the reviews, equally for runs that would do the same work."""
        request = vars(self.request) | {"force": None, "mode": None, "selection": None}
        digest = xxh3_128(repr((request, self.encoder, context.hierarchy.concepts, more)).encode())
        for examples in (self.split.train, self.split.tune, context.neighbours):
            seen = [(each.text.fingerprint, each.labels, each.revision) for each in examples]
            digest.update(repr(seen).encode())
        return digest.hexdigest()

    def checkpoint(self, context: ModelContext, *network: object) -> Checkpoint | None:
        """Gives the run's checkpoint, or None if it has no path for one.

        `network` describes the network, as far as the run does not.
        """
        path = self.checkpoint_path
        return Checkpoint(path, self.digest(context, context.device, *network)) if path else None


@dataclass(frozen=True)
class Scored:
    """The logits of some texts, and a way to find the evidence for them."""

    logits: Logits
    # Given a text's row and some concepts. A method without a quick stage has no such evidence.
    explain: Callable[[int, list[int]], list[Evidence]] | None = None


class Scorer(ABC):
    """A model's method, bound to the present concepts of a taxonomy."""

    ends: Tensor  # for each concept: whether it can be a document's single best tag

    @classmethod
    @abstractmethod
    def open(cls, context: ModelContext, model: Model) -> Self: ...

    @abstractmethod
    def score(self, texts: Sequence[Text], *, stored: bool, held_out: bool) -> Scored:
        """Computes the logits of each text's candidate concepts.

        A `stored` text's encoding may be kept. A `held_out` one is scored without any review of
        itself or of a near copy.
        """

    def sentences(self, text: Text) -> list[WeightedSentence]:
        """Lists the sentences that the model attended to, if its method has any to show."""
        return []
