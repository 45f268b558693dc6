"""Checks a GPU's scores against the CPU's, then runs the part hptd on it."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import click

from benchmarks.curves.corpus import Corpus
from benchmarks.speed import hptd
from benchmarks.speed.homes import trained_home
from benchmarks.speed.plan import Plan
from benchmarks.speed.report import Report
from benchmarks.speed.unseen import Unseen, as_catalogue, time_suggest
from tagger.domain.tagging.suggestions import Suggestion
from tagger.domain.training.runs import Method
from tagger.model.runtime.devices import choose_device
from tagger.settings import Settings

CHECKED = 300  # texts
CONFIDENT = 0.1  # a tag counts if either side gives it this much
# The CPU's int8 alone moves a confidence by a few hundredths, and more if a neighbour changes.
MEAN_TOLERANCE, FAR, FAR_TOLERANCE = 0.05, 0.2, 0.02


class Difference(NamedTuple):
    mean: float
    far: float  # the share of tags that differ by more than FAR

    @property
    def tolerable(self) -> bool:
        return self.mean <= MEAN_TOLERANCE and self.far <= FAR_TOLERANCE


def difference(
    first: Sequence[Sequence[Suggestion]], second: Sequence[Sequence[Suggestion]]
) -> Difference:
    """A tag that one side does not list has a confidence of 0 there."""
    gaps = []
    for pair in zip(first, second, strict=True):
        one, other = ({tag.id: tag.confidence for tag in tags} for tags in pair)
        for id_ in one | other:
            both = one.get(id_, 0), other.get(id_, 0)
            if not all(confidence < CONFIDENT for confidence in both):
                gaps.append(abs(both[0] - both[1]))
    if not gaps:
        raise click.ClickException("The model is confident of no tag, so nothing can be compared.")
    return Difference(sum(gaps) / len(gaps), sum(gap > FAR for gap in gaps) / len(gaps))


def run(plan: Plan, report: Report) -> None:
    chosen = choose_device(plan.gpu)
    device = chosen.where.type
    if device == "cpu" and not plan.gpu:
        raise click.ClickException("Torch can use no GPU here. --gpu cpu tries the part out.")
    report.note(f"This part runs Tagger on: {chosen}. The peer runs there in float32.")
    corpora = plan.corpora(plan.abstracts, plan.catalogue)
    found = [_check(plan, report, corpus, device) for corpus in corpora]
    hptd.race(plan, report, device)
    if not all(each.tolerable for each in found):
        raise click.ClickException(f"The scores on {device} are too far from the CPU's.")


def _check(plan: Plan, report: Report, corpus: Corpus, device: str) -> Difference:
    """Both sides use the model that the GPU trained, and encode everything themselves."""
    records = Unseen(corpus, plan.reviews).records(min(CHECKED, plan.suggested))
    path, tagged = as_catalogue(records, plan.new_folder()), []
    for where in ("cpu", device):
        site = trained_home(plan, corpus, plan.reviews, Method.HPTD, device)
        hptd.fine_tuning_of(site)
        shutil.rmtree(Settings(site.folder).cache)
        tagged.append(time_suggest(replace(site, device=where), path, len(records))[1])
    found = difference(*tagged)
    report.row(
        {
            "Confidences, against the CPU's": f"{len(records):,} abstracts of `{corpus.name}`",
            f"Mean difference (at most {MEAN_TOLERANCE})": f"{found.mean:.4f}",
            f"Over {FAR} apart (at most {FAR_TOLERANCE:.0%})": f"{found.far:.1%}",
            "Check": "passed" if found.tolerable else "FAILED",
        }
    )
    return found
