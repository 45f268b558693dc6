"""The quick stage: gathers all evidence into features of each document's candidate concepts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import islice

import torch
from scipy import sparse
from torch import Tensor

from tagger.domain.documents import Text
from tagger.domain.progress import Progress, silent
from tagger.domain.reviews import Example
from tagger.model.hierarchy import Hierarchy
from tagger.model.names import NameEvidence
from tagger.model.neighbours import NeighbourEvidence, NeighbourScores
from tagger.model.reader import Reader, Reading
from tagger.model.words import stems, term_counts
from tagger.settings import MAX_DEPTH

CANDIDATES = 80
DOCUMENTS_AT_ONCE = 64
LEAD_WORDS = 40
ABSTRACT_WORDS = 250
TITLE_REPEATS = 2


@dataclass(frozen=True)
class Candidates:
    """One row a document, one slot a candidate. A candidate's ancestors are candidates too."""

    concepts: Tensor
    features: Tensor
    parent_slots: Tensor  # one past the last slot for a root
    levels: Tensor

    def __getitem__(self, rows: Tensor) -> "Candidates":
        return Candidates(*(getattr(self, field.name)[rows] for field in fields(self)))

    @staticmethod
    def join(parts: Sequence["Candidates"]) -> "Candidates":
        names = [field.name for field in fields(Candidates)]
        return Candidates(*(torch.cat([getattr(part, name) for part in parts]) for name in names))


@dataclass(frozen=True)
class _Remembered:
    fingerprint: str
    counts: sparse.csr_array
    embedding: Tensor
    labels: sparse.csr_array


class QuickStage:
    def __init__(self, hierarchy: Hierarchy, reader: Reader, progress: Progress = silent) -> None:
        self.hierarchy, self.reader = hierarchy, reader
        self._names = NameEvidence(self.hierarchy, reader, progress)
        self._remembered: dict[str, _Remembered] = {}
        self._neighbours: NeighbourEvidence | None = None

    def remember(self, examples: Iterable[Example]) -> None:
        """Makes reviews count at once. A later review of a document replaces the earlier."""
        stream = iter(examples)
        while batch := list(islice(stream, DOCUMENTS_AT_ONCE)):
            readings = self.reader.read([example.text for example in batch])
            for example, reading in zip(batch, readings, strict=True):
                self._remembered[example.id] = _Remembered(
                    example.text.fingerprint,
                    term_counts([_stems_of(example.text)]),
                    reading.vectors[0],
                    self.hierarchy.label_matrix([example.labels]),
                )
                self._neighbours = None

    def _neighbour_evidence(self) -> NeighbourEvidence:
        if self._neighbours is None:
            known = list(self._remembered.values())
            no_embeddings = torch.empty(0, self.reader.encoder.width)
            no_labels = self.hierarchy.label_matrix([])
            self._neighbours = NeighbourEvidence(
                [each.fingerprint for each in known],
                sparse.vstack([term_counts([]), *(each.counts for each in known)], "csr"),
                torch.cat([no_embeddings, *(each.embedding[None] for each in known)]),
                sparse.vstack([no_labels, *(each.labels for each in known)], "csr"),
            )
            self._names.weigh_terms(self._neighbours.rarity)
        return self._neighbours

    def candidates(
        self, texts: Sequence[Text], readings: Sequence[Reading], *, held_out: bool = False
    ) -> Candidates:
        """With `held_out`, no text learns from a review of itself."""
        words = [_stems_of(text) for text in texts]
        counts = term_counts(words)
        whole, title = torch.stack([reading.vectors for reading in readings]).unbind(1)
        leave_out = [text.fingerprint if held_out else None for text in texts]
        similar = self._neighbour_evidence().score(counts, whole, leave_out)
        names, tree = self._names, self.hierarchy
        cosine = whole @ names.own_vectors.T
        # A long text uses many names in passing, so each use counts for less.
        lengths = torch.tensor([[float(len(each))] for each in words])
        dilution = (lengths / ABSTRACT_WORDS).clamp(min=1) ** 0.75
        share, overlap = names.overlap(counts.multiply(1 / dilution.numpy()).tocsr())
        mentions = (names.mentions(words) / dilution).log1p()
        leads = [stems(f"{text.title} {text.body[:600]}")[:LEAD_WORDS] for text in texts]
        by_name = {
            "name": _standardised(cosine),
            "path": _standardised(whole @ names.path_vectors.T),
            "title": _standardised(title @ names.path_vectors.T),
            "share": share,
            "overlap": overlap.log1p(),
            "mentions": mentions,
            "lead": names.mentions(leads).log1p(),
        }
        blend = (by_name["name"] + by_name["path"] + by_name["title"] / 2) / 2.5
        blend = _standardised(blend + share + _of_best(mentions) + _of_best(by_name["overlap"]))
        concepts = tree.most_promising(blend + 25 * similar.ridge[2], CANDIDATES)
        subtree = _standardised(whole @ names.subtree_vectors.T)
        scored = [*by_name.values(), blend, subtree, *similar.ridge, *similar.nearest]
        lifted = [cosine, blend, share, mentions, by_name["lead"]]
        columns = [
            *(column for scores in scored for column in _with_gap(scores, concepts)),
            *(tree.best_below(scores).gather(1, concepts) for scores in lifted),
            cosine.gather(1, concepts),
            *self._structure(concepts, similar),
            lengths.clamp(20, ABSTRACT_WORDS).log(),
        ]
        features = torch.stack(torch.broadcast_tensors(*columns), 2)
        return Candidates(concepts, features, self._parent_slots(concepts), tree.level[concepts])

    def _structure(self, concepts: Tensor, similar: NeighbourScores) -> list[Tensor]:
        tree = self.hierarchy
        examples = similar.examples.gather(1, concepts)
        reviews = similar.reviews[:, None]
        is_root = tree.level[concepts] == 0
        of_parent = similar.examples.gather(1, tree.first_parent[concepts]).where(~is_root, reviews)
        siblings = tree.child_count[tree.first_parent[concepts]]
        # How many tags this library gives: on the concept's level, and under its parent.
        on_level = torch.zeros(len(concepts), MAX_DEPTH).index_add_(1, tree.level, similar.examples)
        below = torch.zeros_like(similar.examples)
        below.index_add_(1, tree.links[0], similar.examples[:, tree.links[1]])
        of_level = on_level.gather(1, tree.level[concepts])
        of_siblings = below.gather(1, tree.first_parent[concepts]).where(~is_root, of_level)
        return [
            ((of_level + 1) / (reviews + 1)).log().clamp(-3, 3),
            ((of_siblings + 1) / (of_parent + 1)).log().clamp(-3, 3),
            is_root.float(),
            tree.level[concepts].clamp(max=4).log1p(),
            (tree.child_count[concepts] == 0).float(),
            tree.child_count[concepts].log1p(),
            siblings.where(~is_root, (tree.level == 0).sum()).log1p(),
            # Capped counts keep a large collection within what the default weights have seen.
            examples.clamp(max=300).log1p(),
            of_parent.clamp(max=300).log1p(),
            examples / (of_parent + 1),
            reviews.clamp(max=3000).log1p(),
        ]

    def _parent_slots(self, concepts: Tensor) -> Tensor:
        documents, slots = concepts.shape
        slot_of = torch.full([documents, self.hierarchy.size], slots)
        slot_of.scatter_(1, concepts, torch.arange(slots).expand(documents, -1))
        parents = slot_of.gather(1, self.hierarchy.first_parent[concepts])
        return parents.masked_fill(self.hierarchy.level[concepts] == 0, slots)


def _stems_of(text: Text) -> list[str]:
    return stems(text.title) * TITLE_REPEATS + stems(text.body)


def _standardised(scores: Tensor) -> Tensor:
    """Scores in units of their spread over concepts, which suits any encoder's range."""
    spread = scores.std(1, correction=0, keepdim=True)
    return (scores - scores.mean(1, keepdim=True)) / (spread + 0.02)


def _of_best(scores: Tensor) -> Tensor:
    return scores / scores.amax(1, keepdim=True).clamp(min=1)


def _with_gap(scores: Tensor, concepts: Tensor) -> tuple[Tensor, Tensor]:
    own = scores.gather(1, concepts)
    return own, own - scores.amax(1, keepdim=True)
