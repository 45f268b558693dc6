"""Compares each order with the random one, on the same pools."""

import math
from collections.abc import Mapping, Sequence
from statistics import mean, stdev

import numpy as np

from benchmarks.orders.simulation import MEASURED, Point
from tagger.domain.queue import QueueOrder
from tagger.formats.reports import markdown

Runs = Sequence[Sequence[Point]]  # by seed


def reviews_needed(curve: Sequence[float], f1: float) -> float | None:
    """Interpolated on the logarithm of the reviews. None if the first point is already past it."""
    best = np.maximum.accumulate(curve)
    return None if f1 < best[0] else math.exp(np.interp(f1, best, np.log(MEASURED)))


def saving(curve: Sequence[float], baseline: Sequence[float]) -> str:
    """For the best micro-F1 that both reach."""
    target = min(max(curve), max(baseline))
    needed = (reviews_needed(each, target) for each in (curve, baseline))
    own, other = (f"{each:.0f}" if each else f"under {MEASURED[0]}" for each in needed)
    return f"{own} against {other}, for {target:.1f}"


def _curve(runs: Runs, measure: str) -> list[float]:
    return [mean(getattr(point, measure) for point in points) for points in zip(*runs, strict=True)]


def _gain(runs: Runs, baseline: Runs) -> str:
    """In micro-F1 over the whole curve, with its standard error over the seeds."""
    gains = [
        mean(a.micro_f1 - b.micro_f1 for a, b in zip(own, other, strict=True))
        for own, other in zip(runs, baseline, strict=True)
    ]
    error = f" ± {stdev(gains) / math.sqrt(len(gains)):.1f}" if len(gains) > 1 else ""
    return f"{mean(gains):+.1f}{error}"


def table(results: Mapping[tuple[str, QueueOrder], Runs]) -> str:
    rows = []
    for (corpus, order), runs in results.items():
        baseline, micro = results[corpus, QueueOrder.OLDEST], _curve(runs, "micro_f1")
        cells = [f"{a:.1f} / {b:.1f}" for a, b in zip(micro, _curve(runs, "macro_f1"), strict=True)]
        compared = [_gain(runs, baseline), saving(micro, _curve(baseline, "micro_f1"))]
        name, compared = ("random", ["", ""]) if order is QueueOrder.OLDEST else (order, compared)
        rows.append([corpus, name, *cells, *compared, f"{_curve(runs, 'held_out_f1')[-1]:.1f}"])
    headers = ["Corpus", "Order", *map(str, MEASURED), "Gain", "Reviews needed", "Held out"]
    return markdown.table(dict(zip(headers, row, strict=True)) for row in rows)
