import torch

from tagger.domain.progress import silent
from tagger.model.methods.published.word_vectors import WIDTH, word_vectors
from tests.support.samples import WORDS, records

SENTENCES = [row["text"].replace(",", "").rstrip(".").split() for row in records(600)]


def test_words_of_one_topic_end_up_nearest_each_other():
    vocabulary, vectors = word_vectors([*SENTENCES, ["rare"]], 10, 0, silent)
    topic = {word: name for name, words in WORDS.items() for word in words.split()}
    assert "rare" not in vocabulary
    units = torch.nn.functional.normalize(vectors[[vocabulary.index(word) for word in topic]])
    nearest = (units @ units.T).fill_diagonal_(-1).argmax(1).tolist()
    topics = list(topic.values())
    assert [topics[each] for each in nearest] == topics


def test_the_seed_decides_the_vectors():
    first, again, other = (word_vectors(SENTENCES, 0.1, seed, silent)[1] for seed in (0, 0, 1))
    assert first.equal(again)
    assert not first.equal(other)


def test_too_little_text_or_time_still_gives_a_vector_for_each_word():
    assert word_vectors([["once"]], 10, 0, silent)[1].shape == (0, WIDTH)
    vocabulary, vectors = word_vectors([["rare"], *[["often"]] * 6], 0, 0, silent)
    assert (vocabulary, vectors.shape) == (["often"], (1, WIDTH))
