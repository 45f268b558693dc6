"""HAN's vocabulary and its starting vectors, by word2vec's skip-gram (Mikolov et al. 2013).

It is written in torch because gensim cannot be installed on Python 3.14.
"""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from tagger.domain.progress import Progress

WIDTH = 200
LEAST_COUNT = 6
MOST_WORDS = 100_000
MOST_PASSES = 20
WORDS_PER_SECOND = 100_000  # nominal, so that a seed gives the same vectors on any machine
WINDOW = 5  # words on each side
NEGATIVES = 5  # random words for each word in a window
FREQUENT = 1e-3  # a word with a larger share of the text is sometimes skipped
RATE = 0.025
BATCH = 256


def word_vectors(
    sentences: Sequence[list[str]], seconds: float, seed: int, progress: Progress
) -> tuple[list[str], Tensor]:
    """Chooses a vocabulary, and learns its vectors in about so many seconds."""
    counts = Counter(word for sentence in sentences for word in sentence)
    kept = {word: count for word, count in counts.most_common(MOST_WORDS) if count >= LEAST_COUNT}
    if not kept:
        return [], torch.empty(0, WIDTH)
    affordable = seconds * WORDS_PER_SECOND / counts.total()
    passes = max(1, min(MOST_PASSES, int(affordable)))
    read = sentences[: max(1, int(min(1, affordable) * len(sentences)))]
    numbers = {word: number for number, word in enumerate(kept)}
    known = [[numbers[word] for word in sentence if word in numbers] for sentence in read]
    words = torch.tensor([word for sentence in known for word in sentence], dtype=torch.long)
    sentence_of = torch.repeat_interleave(torch.tensor(list(map(len, known))))
    model = _SkipGram(torch.tensor(list(kept.values())), seed)
    for number in range(passes):
        progress("Learning word vectors", number, passes)
        model.learn(words, sentence_of, RATE * (1 - number / passes))
    return list(kept), model.vectors


class _SkipGram:
    """Moves each word's vector toward the words around it, and away from random words."""

    def __init__(self, counts: Tensor, seed: int) -> None:
        self._random = torch.Generator().manual_seed(seed)
        self.vectors = (2 * torch.rand(len(counts), WIDTH, generator=self._random) - 1) / WIDTH
        self._as_context = torch.zeros_like(self.vectors)
        noise = counts**0.75
        self._noise_bounds = noise.cumsum(0) / noise.sum()
        rarity = FREQUENT * counts.sum() / counts
        self._chance_read = rarity.sqrt() + rarity

    def learn(self, words: Tensor, sentence_of: Tensor, rate: float) -> None:
        """Makes one pass over the words."""
        read = torch.rand(len(words), generator=self._random) < self._chance_read[words]
        if not read.any():
            return
        words, sentence_of = words[read], sentence_of[read]
        offsets = torch.tensor([each for each in range(-WINDOW, WINDOW + 1) if each])
        nearness = (WINDOW + 1 - offsets.abs()) / WINDOW
        truth = torch.cat([torch.ones(len(offsets)), torch.zeros(NEGATIVES)])
        for places in torch.randperm(len(words), generator=self._random).split(BATCH):
            around = (places[:, None] + offsets) % len(words)
            near = nearness * (sentence_of[around] == sentence_of[places, None])
            # The words of a window share their negatives, which then weigh as much as them all.
            weights = torch.cat([near, near.sum(1, keepdim=True).expand(-1, NEGATIVES)], 1)
            draws = torch.rand(len(places), NEGATIVES, generator=self._random)
            others = torch.cat([words[around], torch.bucketize(draws, self._noise_bounds[:-1])], 1)
            self._step(words[places], others, truth, rate * weights)

    def _step(self, centres: Tensor, others: Tensor, truth: Tensor, rates: Tensor) -> None:
        own, theirs = self.vectors[centres], self._as_context[others]
        errors = rates * (truth - (theirs @ own[..., None])[..., 0].sigmoid())
        self.vectors.index_add_(0, centres, (errors[:, None] @ theirs)[:, 0])
        moves = errors[..., None] * own[:, None]
        self._as_context.index_add_(0, others.flatten(), moves.flatten(0, 1))
