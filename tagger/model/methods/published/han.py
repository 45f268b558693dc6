"""The hierarchical attention network of Yang et al. (2016): words, sentences, document."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from tagger.domain.documents import Text
from tagger.domain.tagging.suggestions import WeightedSentence
from tagger.model.fitting.fine_tuning import Recipe
from tagger.model.methods.published import word_vectors
from tagger.model.methods.published.classifier import Classifier, ClassifierShape, start_at_shares
from tagger.model.methods.published.sentences import Sentence, sentences
from tagger.model.runtime.hierarchy import Hierarchy

GRU_WIDTH = 50
UNKNOWN = 0
SHOWN_SENTENCES = 3
Sentences = list[list[int]]


class AttentiveGru(nn.Module):
    """Reads sequences both ways, and sums their states by attention. Padding plays no part."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, GRU_WIDTH, batch_first=True, bidirectional=True)
        self.projection = nn.Linear(2 * GRU_WIDTH, 2 * GRU_WIDTH)
        self.context = nn.Linear(2 * GRU_WIDTH, 1, bias=False)

    def forward(self, padded: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        packed = pack_padded_sequence(padded, lengths, batch_first=True, enforce_sorted=False)
        states, _ = pad_packed_sequence(self.gru(packed)[0], batch_first=True)
        present = (torch.arange(states.shape[1]) < lengths[:, None]).to(states.device)
        scores = self.context(self.projection(states).tanh())[..., 0]
        weights = scores.where(present, -torch.inf).softmax(1)
        return (weights[:, None] @ states)[:, 0], weights


class Han(Classifier):
    RECIPE = Recipe(encoder_rate=0, head_rate=1.5e-2, batch=32, epochs=40)
    PUBLISHED_RECIPE = Recipe(0, 0.03, batch=64, epochs=20, optimiser="sgd", decay=False)

    def __init__(self, shape: ClassifierShape) -> None:
        super().__init__(shape)
        self._numbers = {word: number for number, word in enumerate(shape.vocabulary, 1)}
        self.embeddings = nn.Embedding(len(self._numbers) + 1, word_vectors.WIDTH)
        nn.init.zeros_(self.embeddings.weight)
        self.words, self.sentences = AttentiveGru(word_vectors.WIDTH), AttentiveGru(2 * GRU_WIDTH)
        self.output = nn.Linear(2 * GRU_WIDTH, shape.tree.size)

    def initialise(self, hierarchy: Hierarchy, shares: Tensor) -> None:
        if not self.shape.published:
            start_at_shares(self.output.bias, shares)

    def read(self, texts: Sequence[Text]) -> list[Sentences]:
        return [self._numbered(sentences(text)) or [[UNKNOWN]] for text in texts]

    def _numbered(self, found: list[Sentence]) -> Sentences:
        return [[self._numbers.get(word, UNKNOWN) for word in each.words] for each in found]

    def length(self, document: Sentences) -> int:
        return sum(map(len, document))

    def _attend(self, documents: Sequence[Sentences]) -> tuple[Tensor, Tensor, Tensor]:
        """Computes the documents' vectors, the sentences' weights and the words' weights."""
        flat = [torch.tensor(sentence) for document in documents for sentence in document]
        words = self.embeddings(pad_sequence(flat, True).to(self.output.weight.device))
        vectors, word_weights = self.words(words, torch.tensor(list(map(len, flat))))
        counts = list(map(len, documents))
        padded = pad_sequence(list(vectors.split(counts)), True)
        whole, sentence_weights = self.sentences(padded, torch.tensor(counts))
        return whole, sentence_weights, word_weights

    def forward(self, inputs: Sequence[Sentences]) -> Tensor:
        logits: Tensor = self.output(self._attend(inputs)[0])
        return logits

    def loss(self, inputs: Sequence[Sentences], gold: Tensor, known: Tensor) -> Tensor:
        # Summed over the classes, so that one rate of SGD suits taxonomies of any size.
        return super().loss(inputs, gold, known) * self.shape.tree.size

    @torch.no_grad()
    def evidence(self, text: Text) -> list[WeightedSentence]:
        """Lists the weightiest sentences.

        A word's weight is scaled by the root of its sentence's.
        """
        if not (found := sentences(text)):
            return []
        _, (of_sentences,), of_words = self._attend([self._numbered(found)])
        shown = of_sentences.topk(min(SHOWN_SENTENCES, len(found))).indices.tolist()
        scaled = (of_sentences.sqrt()[:, None] * of_words).tolist()
        return [_weighted(found[n], float(of_sentences[n]), scaled[n]) for n in shown]


def _weighted(sentence: Sentence, weight: float, of_words: list[float]) -> WeightedSentence:
    pieces, done = [], 0
    for (start, end), own in zip(sentence.spans, of_words, strict=False):
        pieces += [(sentence.text[done:start], 0.0), (sentence.text[start:end], round(own, 4))]
        done = end
    pieces.append((sentence.text[done:].rstrip(), 0.0))
    return WeightedSentence(round(weight, 4), [piece for piece in pieces if piece[0]])
