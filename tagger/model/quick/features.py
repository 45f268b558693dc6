"""Describes each document's candidate concepts by all the evidence.

Stored combiners read features by position, so a new feature goes last.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import torch
from scipy import sparse
from torch import Tensor

from tagger.model.quick.names import NameEvidence
from tagger.model.quick.neighbours import NeighbourScores
from tagger.model.quick.profiles import Profiles
from tagger.model.quick.reviewed import RememberedReviews
from tagger.model.runtime.hierarchy import Hierarchy
from tagger.settings import MAX_DEPTH

CANDIDATES = 80
ABSTRACT_WORDS = 250


@dataclass(frozen=True)
class Candidates:
    """Documents' candidate concepts and their features.

    It has one row a document and one slot a candidate. A candidate's ancestors are candidates too.
    """

    concepts: Tensor
    features: Tensor
    parent_slots: Tensor  # one past the last slot for a root
    levels: Tensor
    novelty: Tensor  # the share of the reviews that are older than the concept
    copied: Tensor  # 1 or -1 where the review of a near copy has or rejects the concept, else 0

    def __getitem__(self, rows: Tensor) -> Candidates:
        return Candidates(*(getattr(self, field.name)[rows] for field in fields(self)))

    @staticmethod
    def join(parts: Sequence[Candidates]) -> Candidates:
        names = [field.name for field in fields(Candidates)]
        return Candidates(*(torch.cat([getattr(part, name) for part in parts]) for name in names))


def describe(
    names: NameEvidence, reviewed: RememberedReviews, profiles: Profiles, similar: NeighbourScores
) -> Candidates:
    """Chooses each document's candidate concepts, and computes their features."""
    tree, lengths = reviewed.hierarchy, profiles.lengths[:, None]
    whole, title = profiles.vectors.unbind(1)
    cosine = whole @ names.own_vectors.T
    # A long text uses many names in passing, so each use counts for less.
    dilution = (lengths / ABSTRACT_WORDS).clamp(min=1) ** 0.75
    share, overlap = names.overlap(profiles.words.multiply(1 / dilution.numpy()).tocsr())
    mentions = (_dense(profiles.mentions) / dilution).log1p()
    lead = _dense(profiles.lead_mentions).log1p()
    by_name = {
        "name": _standardised(cosine),
        "path": _standardised(whole @ names.path_vectors.T),
        "title": _standardised(title @ names.path_vectors.T),
        "share": share,
        "overlap": overlap.log1p(),
        "mentions": mentions,
        "lead": lead,
    }
    blend = (by_name["name"] + by_name["path"] + by_name["title"] / 2) / 2.5
    blend = _standardised(blend + share + _of_best(mentions) + _of_best(by_name["overlap"]))
    copied = _copied(reviewed, similar)
    promise = blend + 25 * similar.ridge[-1] + 100 * copied.clamp(min=0)
    concepts = tree.most_promising(promise, CANDIDATES)

    def with_gaps(*scores: Tensor) -> list[Tensor]:
        own = [each.gather(1, concepts) for each in scores]
        gaps = [one - each.amax(1, keepdim=True) for one, each in zip(own, scores, strict=True)]
        return [column for pair in zip(own, gaps, strict=True) for column in pair]

    subtree = _standardised(whole @ names.subtree_vectors.T)
    lifted = [cosine, blend, share, mentions, lead]
    everywhere = reviewed.examples(similar.barred)
    have, examples = everywhere.gather(1, concepts), everywhere.clamp(min=1)
    chances, *by_mention = reviewed.tallies(similar.barred, concepts)
    novelty = 1 - (chances + 1) / (similar.reviews[:, None] + 1)
    title_share, title_overlap = names.overlap(profiles.title_words)
    columns = [
        *with_gaps(*by_name.values(), blend, subtree, *similar.ridge[:3], *similar.nearest),
        *(tree.best_below(scores).gather(1, concepts) for scores in lifted),
        cosine.gather(1, concepts),
        *_structure(tree, concepts, everywhere, similar.reviews[:, None]),
        lengths.clamp(20, ABSTRACT_WORDS).log(),
        *with_gaps(*similar.ridge[3:], *similar.summed / examples, *similar.summed / examples**0.5),
        *with_gaps(_dense(reviewed.mentions.weighted(profiles.mentions)), title_overlap.log1p()),
        title_share.gather(1, concepts),
        *_reliability(mentions.gather(1, concepts) > 0, have, *by_mention[:2]),
        *_reliability(lead.gather(1, concepts) > 0, have, *by_mention[2:]),
        novelty,
    ]
    return Candidates(
        concepts,
        torch.stack(torch.broadcast_tensors(*columns), 2),
        _parent_slots(tree, concepts),
        tree.level[concepts],
        novelty,
        copied.gather(1, concepts),
    )


def _copied(reviewed: RememberedReviews, similar: NeighbourScores) -> Tensor:
    tree = reviewed.hierarchy
    verdicts = torch.zeros(len(similar.neighbourhoods), tree.size)
    for verdict, around in zip(verdicts, similar.neighbourhoods, strict=True):
        if around.copy is not None:
            review = reviewed.reviews[around.copy]
            if review.whole:
                verdict[tree.since <= review.revision] = -1
            verdict[review.concepts] = 1
    return verdicts


def _reliability(is_named: Tensor, have: Tensor, named: Tensor, both: Tensor) -> list[Tensor]:
    """Measures how well naming a concept has gone together with having it, in the reviews."""
    return [
        is_named * ((both + 0.3) / (named + 1.5)).log(),
        is_named * named.clamp(max=300).log1p(),
        (both + 0.5) / (have + 1),
    ]


def _structure(tree: Hierarchy, concepts: Tensor, have: Tensor, reviews: Tensor) -> list[Tensor]:
    examples = have.gather(1, concepts)
    is_root = tree.level[concepts] == 0
    of_parent = have.gather(1, tree.first_parent[concepts]).where(~is_root, reviews)
    siblings = tree.child_count[tree.first_parent[concepts]]
    # How many tags this library gives: on the concept's level, and under its parent.
    on_level = torch.zeros(len(concepts), MAX_DEPTH).index_add_(1, tree.level, have)
    below = torch.zeros_like(have)
    below.index_add_(1, tree.links[0], have[:, tree.links[1]])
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


def _parent_slots(tree: Hierarchy, concepts: Tensor) -> Tensor:
    documents, slots = concepts.shape
    slot_of = torch.full([documents, tree.size], slots)
    slot_of.scatter_(1, concepts, torch.arange(slots).expand(documents, -1))
    parents = slot_of.gather(1, tree.first_parent[concepts])
    return parents.masked_fill(tree.level[concepts] == 0, slots)


def _dense(rows: sparse.csr_array) -> Tensor:
    return torch.from_numpy(rows.toarray())


def _standardised(scores: Tensor) -> Tensor:
    """Puts scores in units of their spread over concepts, which suits any encoder's range."""
    spread = scores.std(1, correction=0, keepdim=True)
    return (scores - scores.mean(1, keepdim=True)) / (spread + 0.02)


def _of_best(scores: Tensor) -> Tensor:
    return scores / scores.amax(1, keepdim=True).clamp(min=1)
