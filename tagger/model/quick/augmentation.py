"""Alters reviews into what a library will get but has not reviewed, for the combiner to learn."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from tagger.domain.documents import Text
from tagger.domain.progress import Progress, silent
from tagger.domain.reviews import Example
from tagger.model.quick.features import Candidates
from tagger.model.quick.profiles import Profiles, count
from tagger.model.quick.stage import QuickStage
from tagger.model.runtime.forks import map_in_forks
from tagger.model.runtime.threads import in_batches
from tagger.model.text.tokens import Wording

MOST_ALTERED = 1200  # of the newest reviews
FOREIGN_ONE_IN, OUTSIDE_ONE_IN = 3, 7
MISTRANSLATED = 0.35
OUTSIDE_COSINE = (0.4, 0.8)  # of an outsider's embedding with the one that it was made from


def augment(
    quick: QuickStage, reviews: Sequence[Example], progress: Progress = silent
) -> tuple[list[Example], list[Candidates]]:
    """Makes altered copies of the newest reviews, and finds their candidates.

    Some are as if in another language, and some as if outside the taxonomy, without any tag.
    """
    if not quick.translator.has_words:
        return [], []
    newest = reviews[-MOST_ALTERED:]
    foreign = list(newest[::FOREIGN_ONE_IN])
    outside = [replace(each, labels=()) for each in newest[1::OUTSIDE_ONE_IN]]
    stage = "Rehearsing other languages and subjects"
    work = (
        (alter, batch)
        for examples, alter in [(foreign, _foreign), (outside, _outside)]
        for batch in in_batches([each.text for each in examples], progress, stage)
    )
    parts = map_in_forks(
        lambda job: quick.find_from_profiles(job[0](quick, job[1]), held_out=True).candidates, work
    )
    return foreign + outside, list(parts)


def _foreign(quick: QuickStage, texts: Sequence[Text]) -> Profiles:
    own = list(map(Wording.of, texts))
    garbled = [quick.translator.garble(wording, MISTRANSLATED) for wording in own]
    return quick.profiles(count(texts, quick.names, own, garbled), quick.cached.encode(texts))


def _outside(quick: QuickStage, texts: Sequence[Text]) -> Profiles:
    salad = [quick.translator.garble(Wording.of(text), 1) for text in texts]
    profiles = quick.profiles(count(texts, quick.names, salad, salad), quick.cached.encode(texts))
    moved = [_moved(text, own) for text, own in zip(texts, profiles.vectors, strict=True)]
    return replace(profiles, vectors=torch.stack(moved))


def _moved(text: Text, vectors: Tensor) -> Tensor:
    """Turns a text's vectors aside at random.

    It is seeded by the text, so that the order of the threads changes nothing.
    """
    generator = torch.Generator().manual_seed(int(text.fingerprint[:8], 16))
    cosine = torch.empty(()).uniform_(*OUTSIDE_COSINE, generator=generator)
    aside = normalize(torch.randn(vectors.shape, generator=generator))
    return cosine * vectors + (1 - cosine**2).sqrt() * aside
