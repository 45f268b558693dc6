"""Evidence from similar reviewed documents: kernel ridge regression, solved for each document."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from scipy.linalg.lapack import sposv
from torch import Tensor

from tagger.model.quick.copies import shares_subject
from tagger.model.quick.profiles import Profiles
from tagger.model.quick.reviewed import RememberedReviews

NEIGHBOURS, FAST_NEIGHBOURS = 128, 32
# Each regression's weights for the kinds of similarity, and then its penalty.
_REGRESSIONS = np.array(
    [
        # words, title words, letters, names, meaning, title's meaning
        [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5],
        [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.5],
        [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0],
        [0.0, 1.0, 0.0, 0.0, 0.0, 0.5, 1.0],
        [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0],
        [0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0],
        [0.5, 0.3, 0.5, 0.4, 1.0, 0.3, 1.0],
    ],
    np.float32,
)
WORDS, MEANING = 0, 4
CLOSENESS = torch.tensor([1.0, 0.3, 1.0, 0.4, 1.0, 0.2]) / 3.9


@dataclass(frozen=True)
class Neighbourhood:
    """A document's nearest reviewed documents, as rows, the closest first."""

    rows: Tensor
    closeness: Tensor  # from 0 to 1
    copy: int | None  # the row of a near copy


@dataclass(frozen=True)
class NeighbourScores:
    """What the reviewed documents say of each concept, for a batch of documents."""

    ridge: Tensor  # regression, document, concept
    nearest: Tensor  # words or meaning, document, concept: the best example's similarity
    summed: Tensor  # words or meaning, document, concept: the sum of its examples' similarities
    barred: sparse.csr_array  # document, reviewed document: those that it may not use
    reviews: Tensor  # document: how many reviewed documents it may use
    neighbourhoods: list[Neighbourhood]


def score(
    reviewed: RememberedReviews, profiles: Profiles, most: int, *, held_out: bool
) -> NeighbourScores:
    """Scores every concept for each document, by its `most` nearest reviewed documents.

    A `held_out` document uses no review of itself or of a near copy.
    """
    similarity = _similarities(reviewed, profiles)
    (_, documents, reviews), concepts = similarity.shape, reviewed.hierarchy.size
    ridge = torch.zeros(len(_REGRESSIONS), documents, concepts)
    nearest, usable = torch.zeros(2, documents, concepts), torch.ones(documents, reviews)
    neighbourhoods = []
    for number, closeness in enumerate(torch.einsum("k,kdr->dr", CLOSENESS, similarity)):
        own, sketch = similarity[:, number], profiles.sketches[number]
        copies = reviewed.copies_of(sketch)
        if barred := copies if held_out else []:
            closeness[barred], usable[number, barred] = -1, 0
        closest, rows = closeness.topk(min(most, reviews - len(barred)))
        if len(rows):
            _solve(reviewed, rows.numpy(), own[:, rows], ridge[:, number], nearest[:, number])
        trusted = (row for row in copies if shares_subject(sketch, reviewed.sketches[row]))
        copy = None if held_out else next(trusted, None)
        neighbourhoods.append(Neighbourhood(rows, closest.clamp(0, 1), copy))
    both = similarity[[WORDS, MEANING]] * usable
    # Measured from the mean, so that a common concept gains nothing from being common.
    both = (both - both.sum(2, keepdim=True) / usable.sum(1, keepdim=True).clamp(min=1)) * usable
    summed = torch.from_numpy(both.flatten(0, 1).numpy() @ reviewed.labels).contiguous()
    unusable = sparse.csr_array(usable.numpy() == 0, dtype=np.float32)
    return NeighbourScores(
        ridge, nearest, summed.view(2, documents, -1), unusable, usable.sum(1), neighbourhoods
    )


def _similarities(reviewed: RememberedReviews, profiles: Profiles) -> Tensor:
    """Computes the similarities, by kind, document and reviewed document."""
    by_terms = [
        reviewed.words.similarities(profiles.words),
        reviewed.title_words.similarities(profiles.title_words),
        reviewed.letters.similarities(profiles.letters),
        reviewed.mentions.similarities(profiles.mentions),
    ]
    cosines = profiles.vectors.transpose(0, 1) @ reviewed.vectors.permute(1, 2, 0)
    return torch.stack([*by_terms, *_by_meaning(cosines)])


def _by_meaning(cosines: Tensor) -> Tensor:
    return cosines.sub_(1).mul_(2).exp_()


def _solve(
    reviewed: RememberedReviews,
    rows: np.ndarray,
    similarity: Tensor,
    ridge: Tensor,
    nearest: Tensor,
) -> None:
    """Solves one document's regressions on its neighbours, and fills in `ridge` and `nearest`."""
    spaces = reviewed.words, reviewed.title_words, reviewed.letters, reviewed.mentions
    # At this size, NumPy's and SciPy's routines take a third to a half of the time of torch's.
    vectors = reviewed.vectors.numpy()[rows].swapaxes(0, 1)
    meanings = _by_meaning(torch.from_numpy(vectors @ vectors.swapaxes(1, 2)))
    kinds = np.stack([*(each.kernel(rows) for each in spaces), *meanings, torch.eye(len(rows))])
    kernels = np.tensordot(_REGRESSIONS, kinds, 1)
    targets = _REGRESSIONS[:, :-1] @ similarity.numpy()
    solved = [sposv(k.T, t, True, True)[1] for k, t in zip(kernels, targets, strict=True)]
    labels = reviewed.labels[rows]
    concept = torch.from_numpy(labels.indices).long()
    neighbour = np.arange(len(rows)).repeat(np.diff(labels.indptr))
    ridge.index_add_(1, concept, torch.from_numpy(np.stack(solved)[:, neighbour]))
    best = torch.from_numpy(similarity.numpy()[[WORDS, MEANING]][:, neighbour])
    nearest.scatter_reduce_(1, concept.expand(2, -1), best, "amax")
