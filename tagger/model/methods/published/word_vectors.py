"""HAN's vocabulary and its starting vectors, by gensim's word2vec."""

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


def word_vectors(
    sentences: Sequence[list[str]], seconds: float, seed: int, progress: Progress
) -> tuple[list[str], Tensor]:
    """Chooses a vocabulary, and learns its vectors in about so many seconds."""
    from gensim.models import Word2Vec  # slow to import, and only training needs it

    counts = Counter(word for sentence in sentences for word in sentence)
    kept = {word: count for word, count in counts.most_common(MOST_WORDS) if count >= LEAST_COUNT}
    if not kept:
        return [], torch.empty(0, WIDTH)
    affordable = seconds * WORDS_PER_SECOND / counts.total()
    passes = max(1, min(MOST_PASSES, int(affordable)))
    read = sentences[: max(1, int(min(1, affordable) * len(sentences)))]
    # One thread, since several make the result depend on their timing.
    model = Word2Vec(vector_size=WIDTH, min_count=1, sg=1, workers=1, seed=seed)
    model.build_vocab_from_freq(kept)
    rates = torch.linspace(model.alpha, model.min_alpha, passes + 1).tolist()
    for number in range(passes):
        progress("Learning word vectors", number, passes)
        start, end = rates[number : number + 2]
        model.train(read, total_examples=len(read), epochs=1, start_alpha=start, end_alpha=end)
    return list(model.wv.index_to_key), torch.from_numpy(model.wv.vectors)
