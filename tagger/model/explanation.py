"""Finds what a reviewer can check a suggestion against."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from tagger.domain.documents import WORD, Text
from tagger.domain.suggestions import Evidence, NameMatch, SimilarDocument
from tagger.model.neighbours import Neighbourhood
from tagger.model.prose import Passage, prose
from tagger.model.quick import QuickStage
from tagger.model.words import stem, stems, term_counts

SHOWN = 3  # names, and similar documents
RELATIVES = 0.5  # what a name below the concept counts for, beside its own
EARLINESS = 0.05


def explain(
    quick: QuickStage, text: Text, around: Neighbourhood, concepts: list[int]
) -> list[Evidence]:
    passages = prose(text)
    # A file's body starts with its title, and a record's does not.
    if text.title.strip() and not (passages and text.body.startswith(text.title)):
        passages = [Passage(text.title[:320], None, []), *passages]
    passages = passages or [Passage("", None, [])]
    spelled = [list(WORD.finditer(passage.text)) for passage in passages]
    words = [[stem(word[0]) for word in passage] for passage in spelled]
    matches: dict[int, Counter[str]] = defaultdict(Counter)
    for passage, found, stemmed in zip(passages, spelled, words, strict=True):
        for start, end, owners in quick.names.found_in(stemmed):
            spelling = " ".join(passage.text[found[start].start() : found[end - 1].end()].split())
            for owner, _ in owners:
                matches[owner][spelling] += 1
    has = torch.from_numpy(quick.reviewed.labels[around.rows.numpy()][:, concepts].toarray()).T
    best = _support(quick, passages, words, around, has, concepts).argmax(1).tolist()
    return [
        Evidence(
            passages[chosen].text,
            passages[chosen].page,
            _commonest(matches[concept]),
            _similar(quick, around, examples.nonzero()[:SHOWN, 0].tolist()),
        )
        for concept, chosen, examples in zip(concepts, best, has, strict=True)
    ]


def _support(
    quick: QuickStage,
    passages: Sequence[Passage],
    words: Sequence[list[str]],
    around: Neighbourhood,
    has: Tensor,
    concepts: list[int],
) -> Tensor:
    """For each concept and passage: its names, the words of its examples, and a rough meaning."""
    tree, space, counts = quick.hierarchy, quick.reviewed.words, term_counts(words)
    mentions = quick.names.mentions(words)
    named = mentions[:, concepts] + RELATIVES * (mentions @ tree.subtrees[concepts].T).sign()
    shared = torch.from_numpy(
        (space.weighted(counts) @ space.rows[around.rows.numpy()].T).toarray()
    )
    of_examples = has @ shared.T
    labels = [tree.concepts[concept].label for concept in concepts]
    vectors = quick.reader.encoder.glance([*labels, *(passage.text for passage in passages)])
    return (
        2 * torch.from_numpy(np.log1p(named.toarray())).T
        + of_examples / of_examples.amax(1, keepdim=True).clamp(min=1e-6)
        + 2 * vectors[: len(labels)] @ vectors[len(labels) :].T
        - EARLINESS * torch.arange(len(passages)).log1p()
    )


def _commonest(spellings: Counter[str]) -> list[NameMatch]:
    """Spellings that differ only in case or ending count as one."""
    forms: dict[tuple[str, ...], list[tuple[str, int]]] = defaultdict(list)
    for spelling, count in spellings.most_common():
        forms[tuple(stems(spelling))].append((spelling, count))
    merged = [NameMatch(each[0][0], sum(count for _, count in each)) for each in forms.values()]
    return sorted(merged, key=lambda match: -match.count)[:SHOWN]


def _similar(quick: QuickStage, around: Neighbourhood, places: list[int]) -> list[SimilarDocument]:
    reviews = [quick.reviewed.reviews[around.rows[place]] for place in places]
    return [
        SimilarDocument(review.document, review.title, round(float(around.closeness[place]), 2))
        for place, review in zip(places, reviews, strict=True)
    ]
