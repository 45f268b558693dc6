"""Makes a model by any method: trains it, then fits its calibration and thresholds."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from tagger.domain.reviews import MOST_HELD_OUT, Example
from tagger.domain.training.runs import Selection, ThresholdMode
from tagger.model.artefacts import Model
from tagger.model.context import ModelContext
from tagger.model.decision.calibration import NARROW_PRIOR, WIDE_PRIOR, Calibration, Logits
from tagger.model.decision.thresholds import Thresholds, published_thresholds, tune_thresholds
from tagger.model.method import Run
from tagger.model.methods.shortlist.training import train_shortlisting
from tagger.model.runtime.forks import map_in_forks
from tagger.model.suggester import Suggester, scorer_class


def train(context: ModelContext, run: Run) -> Model:
    """Trains a model by the method of the run. It is not yet calibrated."""
    with context.device.out_of_memory_named():
        if run.request.method.uses_quick_stage:
            return train_shortlisting(context, run)
        from tagger.model.methods.published.training import train_published  # slow to import

        return train_published(context, run)


def calibrate(
    context: ModelContext,
    model: Model,
    tune: Sequence[Example],
    modes: Sequence[ThresholdMode],
    selection: Selection,
) -> list[Suggester]:
    """Fits a model's calibration and thresholds, and gives a suggester for each mode.

    They share a scorer.
    """
    hierarchy, scorer = context.hierarchy, scorer_class(model.method).open(context, model)
    tune = tune if model.published else tune[-MOST_HELD_OUT:]
    tuned = [Thresholds.untuned(mode) for mode in modes]
    if tune:
        with context.device.out_of_memory_named():
            batches = (
                [each.text for each in some] for some in context.batches("Calibrating", tune)
            )
            parts = list(
                map_in_forks(lambda t: scorer.score(t, stored=True, held_out=True).logits, batches)
            )
        logits = Logits.join(parts)
        gold, known = hierarchy.gold_and_known(tune, logits.concepts)
        if not model.published:
            prior = NARROW_PRIOR if model.method.uses_quick_stage else WIDE_PRIOR
            model = replace(model, calibration=Calibration.fit(logits, gold, known, prior))
        confidences = torch.cat([model.calibration.confidences(part, hierarchy) for part in parts])
        tuned = [
            published_thresholds(mode, hierarchy, logits.concepts, confidences, tune)
            if model.published
            else tune_thresholds(mode, hierarchy, logits.concepts, confidences, gold, known)
            for mode in modes
        ]
    tuned = [
        t.with_review_counts(hierarchy, context.neighbours) if t.mode is ThresholdMode.RARITY else t
        for t in tuned
    ]
    return [
        Suggester(replace(model, thresholds=replace(each, selection=selection)), scorer, hierarchy)
        for each in tuned
    ]
