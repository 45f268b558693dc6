"""Alters reviews into what a library will get but has not reviewed, for the combiner to learn."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import torch
from torch.nn.functional import normalize

from tagger.domain.documents import Text
from tagger.domain.progress import Progress, silent
from tagger.domain.reviews import Example
from tagger.model.features import Candidates
from tagger.model.profiles import Profiles, Wording
from tagger.model.quick import DOCUMENTS_AT_ONCE, QuickStage

MOST_ALTERED = 1200  # of the newest reviews
FOREIGN_ONE_IN, OUTSIDE_ONE_IN = 3, 7
MISTRANSLATED = 0.35
OUTSIDE_COSINE = (0.4, 0.8)  # of an outsider's embedding with the one that it was made from


def rehearse(
    quick: QuickStage, reviews: Sequence[Example], progress: Progress = silent
) -> tuple[list[Example], list[Candidates]]:
    """Some as if in another language, and some as if outside the taxonomy, without any tag."""
    if not quick.translator.has_words:
        return [], []
    newest, generator = reviews[-MOST_ALTERED:], torch.Generator().manual_seed(0)
    foreign = list(newest[::FOREIGN_ONE_IN])
    outside = [replace(each, labels=()) for each in newest[1::OUTSIDE_ONE_IN]]
    parts = []
    for examples, alter in (foreign, _foreign), (outside, partial(_outside, generator=generator)):
        for start in range(0, len(examples), DOCUMENTS_AT_ONCE):
            progress("Rehearsing other languages and subjects", start, len(examples))
            texts = [each.text for each in examples[start : start + DOCUMENTS_AT_ONCE]]
            parts.append(quick.weigh(alter(quick, texts), held_out=True).candidates)
    return foreign + outside, parts


def _foreign(quick: QuickStage, texts: list[Text]) -> Profiles:
    own = list(map(Wording.of, texts))
    garbled = [quick.translator.garble(wording, MISTRANSLATED) for wording in own]
    return Profiles.of(texts, quick.reader.read(texts), quick.names, own, garbled)


def _outside(quick: QuickStage, texts: list[Text], generator: torch.Generator) -> Profiles:
    salad = [quick.translator.garble(Wording.of(text), 1) for text in texts]
    profiles = Profiles.of(texts, quick.reader.read(texts), quick.names, salad, salad)
    cosine = torch.empty(len(texts), 1, 1).uniform_(*OUTSIDE_COSINE, generator=generator)
    aside = normalize(torch.randn(profiles.vectors.shape, generator=generator), dim=2)
    return replace(profiles, vectors=cosine * profiles.vectors + (1 - cosine**2).sqrt() * aside)
