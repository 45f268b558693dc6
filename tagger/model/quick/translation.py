"""Puts a text in a language that was never reviewed into the words of the reviews."""

import random
import threading
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable
from itertools import chain, repeat
from statistics import median

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from tagger.model.encoder.cached import CachedEncoder
from tagger.model.runtime.threads import once
from tagger.model.text.stems import stem
from tagger.model.text.tokens import Wording

SAMPLED_REVIEWS = 2000  # the newest
GROWTH = 1.1  # of the reviews, after which their language is looked at anew
FEWEST_USERS = 3  # a rarer word may be a quotation in any language
COMMON = 0.05  # the share of reviews from which a word is fully familiar
FOREIGN = 0.55  # of the reviews' own familiarity
VOCABULARY = 6000
TRANSLATED_WORDS = 600  # a text's first and most frequent, which bounds the cost of a long one
FREQUENCY_WEIGHT = 0.1  # among near synonyms, the one that the reviews prefer wins
LEAST_COSINE = 0.5


class Translator:
    """Translates word by word, to the word of the reviews that the encoder finds closest."""

    def __init__(self, cached: CachedEncoder) -> None:
        self._cached = cached
        self._sample: deque[tuple[str, str]] = deque(maxlen=SAMPLED_REVIEWS)
        self._reviews = self._reviews_at_last_look = 0
        self._known: _Language | None = None
        self._looking = threading.Lock()

    def remember(self, samples: Iterable[tuple[str, str]]) -> None:
        """Takes in reviewed documents, each as its id and the sample of its wording."""
        for each in samples:
            self._sample.append(each)
            self._reviews += 1

    def forget(self, documents: Collection[str]) -> None:
        """Forgets documents, which must have been remembered."""
        kept = (each for each in self._sample if each[0] not in documents)
        self._sample = deque(kept, SAMPLED_REVIEWS)
        self._reviews -= len(documents)
        self._known, self._reviews_at_last_look = None, 0

    def _language(self) -> _Language | None:
        with self._looking:
            grown = self._reviews >= GROWTH * self._reviews_at_last_look
            if grown and len(self._sample) >= FEWEST_USERS:
                self._known = _Language([text for _, text in self._sample], self._cached)
                self._reviews_at_last_look = self._reviews
        return self._known if self._known and self._known.words else None

    @property
    def has_words(self) -> bool:
        """Whether the reviews have a vocabulary to translate into."""
        return self._language() is not None

    def is_foreign(self, sample: str) -> bool:
        return bool((language := self._language()) and language.is_foreign(sample))

    def translate(self, wording: Wording, *, keep: bool) -> Wording:
        """Puts a wording into the reviews' words, unless it is in one of their languages."""
        if not ((language := self._language()) and language.is_foreign(wording.sample)):
            return wording
        frequent = (word for word, _ in Counter(wording.body).most_common())
        words = dict.fromkeys(word.lower() for word in [*wording.lead, *wording.title, *frequent])
        chosen = list(filter(_is_content, words))[:TRANSLATED_WORDS]
        return _reworded(wording, language.closest(chosen, keep=keep).get)

    def garble(self, wording: Wording, share: float) -> Wording:
        """Swaps that share of the words for others of the reviews, as a bad translation would."""
        if not (language := self._language()):
            return wording
        chance = random.Random(" ".join(wording.lead))
        swapped = {
            word: chance.choice(language.words) if chance.random() < share else word
            for word in dict.fromkeys(map(str.lower, wording.whole))
            if _is_content(word)
        }
        return _reworded(wording, swapped.get)


def _is_content(word: str) -> bool:
    """Tells whether a word is long enough to translate.

    Articles and prepositions are short. Alone, they translate into anything.
    """
    return word.isalpha() and len(word.encode()) > 3


def _stays(word: str) -> bool:
    unspaced = len(word) == 1 and len(word.encode()) == 3
    return not word.isalpha() or (len(word) == 3 and word.isupper()) or unspaced


def _reworded(wording: Wording, replacement: Callable[[str], str | None]) -> Wording:
    """Replaces each word, and drops those without a replacement.

    Numbers, acronyms and unspaced scripts stay.
    """

    def reword(words: list[str]) -> list[str]:
        replaced = (word if _stays(word) else replacement(word.lower()) for word in words)
        return list(filter(None, replaced))

    return Wording(reword(wording.title), reword(wording.body))


class _Language:
    """The vocabulary of the reviews, and how many of them use each word."""

    def __init__(self, texts: list[str], cached: CachedEncoder) -> None:
        self._cached, self._common = cached, COMMON * len(texts)
        self._users = Counter(chain.from_iterable(dict.fromkeys(text.split()) for text in texts))
        self._usual = median(self._familiarity(text, own=1) for text in texts[-200:])
        spellings: dict[str, str] = {}
        for word, users in self._users.most_common(2 * VOCABULARY):
            if users >= FEWEST_USERS and word.isalpha():
                spellings.setdefault(stem(word), word)
        self.words = list(spellings.values())[:VOCABULARY]
        self._stems = {stem(w) for w in self.words if self._users[w] >= self._common}

    def _familiarity(self, sample: str, own: int = 0) -> float:
        users = np.fromiter(
            map(self._users.get, filter(str.isalpha, sample.split()), repeat(0)), int
        )
        return float(np.minimum(1, (users - own) / self._common).sum()) / max(1, len(users))

    def is_foreign(self, sample: str) -> bool:
        return self._familiarity(sample) < FOREIGN * self._usual

    @once
    def _vocabulary(self) -> tuple[Tensor, Tensor, Tensor]:
        """The words' mean vector, their directions from it, and their bonus for being common."""
        vectors = self._cached.name_vectors(self.words).float()
        bonus = FREQUENCY_WEIGHT * torch.tensor([self._users[word] for word in self.words]).log()
        return vectors.mean(0), normalize(vectors - vectors.mean(0)), bonus

    def closest(self, words: list[str], *, keep: bool) -> dict[str, str]:
        """Maps each word to the reviews' closest. One that is common in them stays as it is."""
        known = {word: word for word in words if stem(word) in self._stems}
        if not (words := [word for word in words if word not in known]):
            return known
        mean, directions, bonus = self._vocabulary
        vectors = self._cached.name_vectors(words, keep=keep).float()
        cosines = normalize(vectors - mean) @ directions.T
        scores, best = (cosines + bonus).where(cosines >= LEAST_COSINE, 0).max(1)
        found = zip(words, scores.tolist(), best.tolist(), strict=True)
        return known | {word: self.words[n] if score else word for word, score, n in found}
