"""What the published networks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from tagger.domain.documents import Text
from tagger.domain.tagging.suggestions import WeightedSentence
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.domain.training.runs import Method
from tagger.model.encoder.architectures import position_count
from tagger.model.encoder.encoder import Encoder
from tagger.model.fitting.fine_tuning import Recipe
from tagger.model.runtime.hierarchy import Hierarchy

CHARACTERS_PER_TOKEN = 16  # far above any language's mean, so that the cut costs no token


@dataclass(frozen=True)
class ClassifierShape:
    """What is needed, beside the encoder, to rebuild a network for its weights."""

    method: Method
    parents: dict[str, list[str]]  # of each concept at the time of training
    ends: list[str]  # the leaves, and the inner concepts at which a review stops
    published: bool
    prompts: int
    concat_tokens: int
    without: Sequence[str]
    vocabulary: Sequence[str] = ()

    @cached_property
    def tree(self) -> Hierarchy:
        """The hierarchy at the time of training.

        Networks number their outputs by this, so a new release of the taxonomy moves none.
        """
        return Hierarchy(Taxonomy(Concept(i, i, tuple(above)) for i, above in self.parents.items()))


class Classifier(nn.Module, ABC):
    """A published network, which gives a logit for every concept."""

    RECIPE: Recipe  # for any budget
    PUBLISHED_RECIPE: Recipe

    def __init__(self, shape: ClassifierShape) -> None:
        super().__init__()
        self.shape = shape

    @abstractmethod
    def read(self, texts: Sequence[Text]) -> list[Any]:
        """Turns each text into what `forward` takes."""

    @abstractmethod
    def forward(self, inputs: Sequence[Any]) -> Tensor:
        """Computes a logit for every concept of the shape's tree."""

    @abstractmethod
    def initialise(self, hierarchy: Hierarchy, shares: Tensor) -> None:
        """Sets starting values. `shares` is how often each concept's target is true."""

    def length(self, document: Any) -> int:
        return len(document)

    def targets(self, gold: Tensor) -> Tensor:
        """Gives the targets to train on. `gold` marks a review's concepts and their ancestors."""
        return gold

    def loss(self, inputs: Sequence[Any], gold: Tensor, known: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(self(inputs), self.targets(gold), known)

    def evidence(self, text: Text) -> list[WeightedSentence]:
        return []


class EncoderClassifier(Classifier):
    """A classifier that fine-tunes a pretrained encoder."""

    # HPTD's. Priberam's settings are unknown, and these are also the usual ones for BERT.
    PUBLISHED_RECIPE = Recipe(2e-5, 2e-5, batch=16, epochs=20, optimiser="adam", decay=False)
    TRAINS_INPUT_TOKENS = False  # if so, the backward pass goes through frozen layers too

    def __init__(self, shape: ClassifierShape, encoder: Encoder) -> None:
        super().__init__(shape)
        self.encoder, self.backbone = encoder, encoder.network
        self.text_room = self.room(shape, encoder)

    @classmethod
    def room(cls, shape: ClassifierShape, encoder: Encoder) -> int:
        """Works out how many of the text's tokens are read, with its two markers."""
        return position_count(encoder)

    @classmethod
    def added_tokens(cls, shape: ClassifierShape) -> int:
        """Counts the tokens that the network adds after the text."""
        return 0

    @classmethod
    @abstractmethod
    def weights_per_concept(cls, shape: ClassifierShape, width: int) -> int: ...

    def train(self, mode: bool = True) -> EncoderClassifier:
        super().train(mode)
        # On a CPU, dropout rules out fused attention, and a short run gains nothing from it.
        self.backbone.train(mode and self.shape.published)
        return self

    def read(self, texts: Sequence[Text]) -> list[list[int]]:
        return framed_tokens(self.encoder, texts, self.text_room)


def framed_tokens(encoder: Encoder, texts: Sequence[Text], room: int) -> list[list[int]]:
    """Tokenizes each text between the two markers, and cuts it to `room` tokens.

    As published, a text that is cut loses its end marker.
    """
    tokens = encoder.tokenize([text.opening(CHARACTERS_PER_TOKEN * room) for text in texts])
    return [[*encoder.start, *each, *encoder.end][:room] for each in tokens]


@torch.no_grad()
def start_at_shares(bias: Tensor, shares: Tensor) -> None:
    """Sets a bias to the logits of the tags' shares.

    That saves a short run the steps that it would spend on learning how rare tags are.
    """
    bias.copy_(shares.logit())
