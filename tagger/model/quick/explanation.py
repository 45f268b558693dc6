"""Finds what a reviewer can check a suggestion against."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from tagger.domain.documents import WORD, Text
from tagger.domain.tagging.suggestions import Evidence, NameMatch, SimilarDocument
from tagger.model.quick.names import Mention
from tagger.model.quick.neighbours import Neighbourhood
from tagger.model.quick.stage import QuickStage
from tagger.model.text.boilerplate import Passage, prose
from tagger.model.text.stems import stem, stems, term_counts

SHOWN = 3  # names, and similar documents
RELATIVES = 0.5  # what a name below the concept counts for, beside its own
EARLINESS = 0.05


def explain(
    quick: QuickStage, text: Text, around: Neighbourhood, concepts: list[int]
) -> list[Evidence]:
    """Finds each concept's evidence: its best passage, its names in the text, similar documents."""
    passages = prose(text)
    # A file's body starts with its title, and a record's does not.
    if text.title.strip() and not (passages and text.body.startswith(text.title)):
        passages = [Passage(text.title[:320], None, WORD.findall(text.title[:320])), *passages]
    passages = passages or [Passage("", None, [])]
    words = [list(map(stem, passage.words)) for passage in passages]
    found = [list(quick.names.found_in(each)) for each in words]
    matches = _spellings(passages, found, concepts)
    has = torch.from_numpy(quick.reviewed.labels[around.rows.numpy()][:, concepts].toarray()).T
    best = _support(quick, passages, words, found, around, has, concepts).argmax(1).tolist()
    return [
        Evidence(
            passages[chosen].text,
            passages[chosen].page,
            _commonest(matches[concept]),
            _similar(quick, around, examples.nonzero()[0][:SHOWN].tolist()),
        )
        for concept, chosen, examples in zip(concepts, best, has.numpy(), strict=True)
    ]


def _spellings(
    passages: Sequence[Passage], found: Sequence[list[Mention]], concepts: list[int]
) -> dict[int, Counter[str]]:
    matches: dict[int, Counter[str]] = {concept: Counter() for concept in concepts}
    for passage, mentions in zip(passages, found, strict=True):
        wanted = [
            (a, b, owner) for a, b, owners in mentions for owner, _ in owners if owner in matches
        ]
        spelled = list(WORD.finditer(passage.text)) if wanted else []
        for start, end, owner in wanted:
            spelling = passage.text[spelled[start].start() : spelled[end - 1].end()]
            matches[owner][" ".join(spelling.split())] += 1
    return matches


def _support(
    quick: QuickStage,
    passages: Sequence[Passage],
    words: Sequence[list[str]],
    found: Sequence[list[Mention]],
    around: Neighbourhood,
    has: Tensor,
    concepts: list[int],
) -> Tensor:
    """Scores each passage for each concept, by names, its examples' words and a rough meaning."""
    tree, mentions = quick.hierarchy, quick.names.counted(found)
    named = mentions[:, concepts] + RELATIVES * (mentions @ tree.subtrees[concepts].T).sign()
    shared = quick.reviewed.words.similarities(term_counts(words), around.rows.numpy())
    of_examples = has @ shared.T
    labels = [tree.concepts[concept].label for concept in concepts]
    vectors = quick.cached.encoder.mean_token_embeddings(
        [*labels, *(passage.text for passage in passages)]
    )
    return (
        2 * torch.from_numpy(np.log1p(named.toarray())).T
        + of_examples / of_examples.amax(1, keepdim=True).clamp(min=1e-6)
        + 2 * vectors[: len(labels)] @ vectors[len(labels) :].T
        - EARLINESS * torch.arange(len(passages)).log1p()
    )


def _commonest(spellings: Counter[str]) -> list[NameMatch]:
    """Lists the most frequent spellings.

    Spellings that differ only in case or ending count as one.
    """
    forms: dict[tuple[str, ...], list[tuple[str, int]]] = defaultdict(list)
    for spelling, count in spellings.most_common():
        forms[tuple(stems(spelling))].append((spelling, count))
    merged = [NameMatch(each[0][0], sum(count for _, count in each)) for each in forms.values()]
    return sorted(merged, key=lambda match: -match.count)[:SHOWN]


def _similar(quick: QuickStage, around: Neighbourhood, places: list[int]) -> list[SimilarDocument]:
    rows, closeness = around.rows.numpy(), around.closeness.numpy()
    reviews = [quick.reviewed.reviews[rows[place]] for place in places]
    return [
        SimilarDocument(review.document, review.title, round(float(closeness[place]), 2))
        for place, review in zip(places, reviews, strict=True)
    ]
