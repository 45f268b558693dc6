"""Evidence from similar reviewed documents: kernel ridge regression, solved for each document."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from tagger.domain.copies import NEAR_COPY, resemblance
from tagger.model.profiles import Profiles
from tagger.model.reviewed import Reviewed

NEIGHBOURS = 128
# Each regression's weights for the kinds of similarity, and then its penalty.
_REGRESSIONS = torch.tensor(
    [
        # words, title words, letters, names, meaning, title's meaning
        [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5],
        [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.5],
        [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0],
        [0.0, 1.0, 0.0, 0.0, 0.0, 0.5, 1.0],
        [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0],
        [0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0],
        [0.5, 0.3, 0.5, 0.4, 1.0, 0.3, 1.0],
    ]
)
WORDS, MEANING = 0, 4
CLOSENESS = torch.tensor([1.0, 0.3, 1.0, 0.4, 1.0, 0.2]) / 3.9
SHORT_TEXT = 30  # pairs of words
POSSIBLE_COPY = 0.9  # similarity by words plus by meaning, from which sketches are compared


@dataclass(frozen=True)
class Neighbourhood:
    """A document's nearest reviewed documents, as rows, the closest first."""

    rows: Tensor
    closeness: Tensor  # from 0 to 1
    copy: int | None  # the row of a near copy


@dataclass(frozen=True)
class NeighbourScores:
    ridge: Tensor  # regression, document, concept
    nearest: Tensor  # words or meaning, document, concept: the best example's similarity
    summed: Tensor  # words or meaning, document, concept: the sum of its examples' similarities
    tallies: Tensor  # one of Reviewed.tallies, document, concept
    reviews: Tensor  # document: how many reviewed documents it may use
    neighbourhoods: list[Neighbourhood]


def score(reviewed: Reviewed, profiles: Profiles, *, held_out: bool) -> NeighbourScores:
    """A `held_out` document uses no review of itself or of a near copy."""
    similarity = _similarities(reviewed, profiles)
    (_, documents, reviews), concepts = similarity.shape, reviewed.hierarchy.size
    ridge = torch.zeros(len(_REGRESSIONS), documents, concepts)
    nearest, usable = torch.zeros(2, documents, concepts), torch.ones(documents, reviews)
    tallies, neighbourhoods = [], []
    for number, closeness in enumerate(torch.einsum("k,kdr->dr", CLOSENESS, similarity)):
        own, sketch = similarity[:, number], profiles.sketches[number]
        copies = _copies(reviewed, sketch, own[WORDS] + own[MEANING])
        barred = copies if held_out else []
        closeness[barred], usable[number, barred] = -1, 0
        closest, rows = closeness.topk(min(NEIGHBOURS, reviews - len(barred)))
        if len(rows):
            _solve(reviewed, rows, own[:, rows], ridge[:, number], nearest[:, number])
        tallies.append(reviewed.tallies(without=barred))
        trusted = (row for row in copies if _shares_subject(sketch, reviewed.sketches[row]))
        copy = None if held_out else next(trusted, None)
        neighbourhoods.append(Neighbourhood(rows, closest.clamp(0, 1), copy))
    both = similarity[[WORDS, MEANING]] * usable
    # Measured from the mean, so that a common concept gains nothing from being common.
    both = (both - both.sum(2, keepdim=True) / usable.sum(1, keepdim=True).clamp(min=1)) * usable
    summed = torch.from_numpy(both.flatten(0, 1).numpy() @ reviewed.labels).view(2, documents, -1)
    return NeighbourScores(
        ridge, nearest, summed, torch.stack(tallies, 1), usable.sum(1), neighbourhoods
    )


def _similarities(reviewed: Reviewed, profiles: Profiles) -> Tensor:
    """Kind, document, reviewed document."""
    by_terms = [
        reviewed.words.similarities(profiles.words),
        reviewed.title_words.similarities(profiles.title_words),
        reviewed.letters.similarities(profiles.letters),
        reviewed.mentions.similarities(profiles.mentions),
    ]
    return torch.cat([torch.stack(by_terms), _by_meaning(profiles.vectors, reviewed.vectors)])


def _by_meaning(some: Tensor, others: Tensor) -> Tensor:
    return torch.exp(2 * (some.transpose(0, 1) @ others.permute(1, 2, 0) - 1))


def _copies(reviewed: Reviewed, sketch: np.ndarray, similarity: Tensor) -> list[int]:
    """The same text first, then the latest review: a correction overrules an earlier copy's."""
    same, own = reviewed.rows_by_sketch.get(sketch.tobytes(), []), sketch.tolist()
    near = [
        row
        for row in (similarity > POSSIBLE_COPY).nonzero()[:, 0].tolist()
        if resemblance(own, reviewed.sketches[row].tolist()) >= NEAR_COPY
    ]
    return [
        row
        for rows in (same, set(near).difference(same))
        for row in sorted(rows, key=lambda row: -reviewed.reviews[row].order)
    ]


def _shares_subject(one: np.ndarray, other: np.ndarray) -> bool:
    """Titles in a series differ by one word, which is their subject."""
    shorter, longer = sorted((one, other), key=len)
    return len(shorter) >= SHORT_TEXT or bool(len(shorter) and np.isin(shorter, longer).all())


def _solve(
    reviewed: Reviewed, rows: Tensor, similarity: Tensor, ridge: Tensor, nearest: Tensor
) -> None:
    spaces = reviewed.words, reviewed.title_words, reviewed.letters, reviewed.mentions
    vectors = reviewed.vectors[rows]
    kinds = [*(space.kernel(rows.numpy()) for space in spaces), *_by_meaning(vectors, vectors)]
    kernels = torch.tensordot(_REGRESSIONS, torch.stack([*kinds, torch.eye(len(rows))]), 1)
    targets = _REGRESSIONS[:, :-1] @ similarity
    weights = torch.cholesky_solve(targets[..., None], torch.linalg.cholesky(kernels))[..., 0]
    neighbour, concept = (
        torch.from_numpy(each).long() for each in reviewed.labels[rows.numpy()].nonzero()
    )
    ridge.index_add_(1, concept, weights[:, neighbour])
    best = similarity[[WORDS, MEANING]][:, neighbour]
    nearest.scatter_reduce_(1, concept.expand(2, -1), best, "amax")
