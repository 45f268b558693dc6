"""Evidence from concept names, which needs no review."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize
from xxhash import xxh3_128_hexdigest

from tagger.domain.progress import Progress
from tagger.model.encoder.cached import CachedEncoder
from tagger.model.runtime.hierarchy import Hierarchy
from tagger.model.text.stems import rarity, stems, term_counts

ENCODED_NAMES = 6  # for each concept; every name is matched as words
# "Optics (physics)", "Bridges. Tunnels" and "HIV/AIDS" are also named by their parts.
_NAME_PARTS = re.compile(r"[;:/]|[.,] |\(.*?\)")
NameWords = tuple[str, ...]
Owners = list[tuple[int, float]]  # concepts, each with its share of a phrase
Mention = tuple[int, int, Owners]  # the start and end of a name among words, and whose it is


class NameEvidence:
    """The concepts' names, indexed as vectors, as terms and as phrases."""

    def __init__(self, hierarchy: Hierarchy, cached: CachedEncoder, progress: Progress) -> None:
        self._size = hierarchy.size
        names = [concept.names for concept in hierarchy.concepts]
        self.digest = xxh3_128_hexdigest(repr(names).encode())
        self._index_vectors(hierarchy, cached, names, progress)
        self._index_terms(names)
        self._index_phrases(names)

    def _index_vectors(
        self,
        hierarchy: Hierarchy,
        cached: CachedEncoder,
        names: list[list[str]],
        progress: Progress,
    ) -> None:
        encoded = [(owner, name) for owner, own in enumerate(names) for name in own[:ENCODED_NAMES]]
        notes = [(owner, each.note) for owner, each in enumerate(hierarchy.concepts) if each.note]
        vectors = cached.name_vectors([text for _, text in encoded + notes], progress).float()
        owners = torch.tensor([owner for owner, _ in encoded + notes])
        # A scope note weighs half as much as all of its concept's names together.
        vectors[len(encoded) :] *= (
            owners[: len(encoded)].bincount()[owners[len(encoded) :], None] / 2
        )
        sums = torch.zeros(self._size, vectors.shape[1]).index_add_(0, owners, vectors)
        self.own_vectors = normalize(sums)
        subtrees = hierarchy.subtrees
        self.subtree_vectors = normalize(torch.from_numpy(subtrees @ self.own_vectors.numpy()))
        # "Other" or "History" means little without the names above it.
        paths = self.own_vectors.clone()
        for level in range(1, hierarchy.levels):
            members = hierarchy.level == level
            paths[members] += 0.5 * paths[hierarchy.first_parent[members]]
        self.path_vectors = normalize(paths)

    def _index_terms(self, names: list[list[str]]) -> None:
        self._name_owners = torch.tensor([owner for owner, own in enumerate(names) for _ in own])
        self._name_terms = term_counts(stems(name) for own in names for name in own).sign()
        self._rarity_in_names = rarity(self._name_terms)
        self.weigh_terms(np.ones_like(self._rarity_in_names))

    def weigh_terms(self, rarity_in_documents: np.ndarray) -> None:
        """Weighs the names' terms: one counts for little if names or reviews use it a lot."""
        weighted = self._name_terms.copy()
        weighted.data = (self._rarity_in_names * rarity_in_documents)[weighted.indices]
        self._name_weights = torch.from_numpy(weighted.sum(axis=1)).clamp(min=1e-6)
        self._weighted_terms = weighted.T.tocsr()

    def _index_phrases(self, names: list[list[str]]) -> None:
        owners: dict[NameWords, dict[int, float]] = defaultdict(dict)
        for owner, own in enumerate(names):
            for name in own:
                for part, weight in [(name, 1.0), *((p, 0.5) for p in _NAME_PARTS.split(name))]:
                    phrase = tuple(stems(part))
                    if len("".join(phrase).encode()) > 2:
                        owners[phrase][owner] = max(weight, owners[phrase].get(owner, 0))
        self._phrases = {
            phrase: [(owner, weight / math.sqrt(len(shared))) for owner, weight in shared.items()]
            for phrase, shared in owners.items()
        }
        self._beginnings = {phrase[:n] for phrase in owners for n in range(1, len(phrase) + 1)}
        self._first_words = {phrase[0] for phrase in owners}

    def overlap(self, counts: sparse.csr_array) -> tuple[Tensor, Tensor]:
        """Finds the share of the weight of each concept's best name in a text, and that weight."""
        presence = counts.copy()
        presence.data = presence.data / (presence.data + 0.5)
        found = torch.from_numpy((presence @ self._weighted_terms).toarray())
        owners = self._name_owners.expand(len(found), -1)
        empty = torch.zeros(len(found), self._size)
        share = found / self._name_weights
        return (
            empty.scatter_reduce(1, owners, share, "amax"),
            empty.scatter_reduce(1, owners, found * share, "amax"),
        )

    def found_in(self, words: Sequence[str]) -> Iterator[Mention]:
        """Yields each whole name in a list of stems."""
        for start in compress(count(), map(self._first_words.__contains__, words)):
            phrase: NameWords = (words[start],)
            while phrase in self._beginnings:
                end = start + len(phrase)
                if owners := self._phrases.get(phrase):
                    yield start, end, owners
                if end == len(words):
                    break
                phrase = (*phrase, words[end])

    def mentions(self, texts: Iterable[Sequence[str]]) -> sparse.csr_array:
        """Counts how often each concept's whole names occur in each list of stems."""
        return self.counted(map(self.found_in, texts))

    def counted(self, texts: Iterable[Iterable[Mention]]) -> sparse.csr_array:
        """Adds up each text's mentions by concept."""
        found = [[each for _, _, owners in text for each in owners] for text in texts]
        concepts, weights = np.array([each for row in found for each in row]).reshape(-1, 2).T
        ends = np.cumsum([0, *map(len, found)], dtype=np.int32)
        arrays = weights.astype(np.float32), concepts.astype(np.int32), ends
        counts = sparse.csr_array(arrays, shape=(len(found), self._size))
        counts.sum_duplicates()
        return counts
