"""Draws each variant's F1 on each level of the taxonomy."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

from tagger.domain.training.reports import VariantResult
from tagger.formats.reports.comparison_report import by_variant

COLOURS = [*map(colormaps["tab10"], range(10))]
MARKERS = "os^Dv"


@rc_context({"text.parse_math": False})  # a file's name stays text
def level_plot(results: Sequence[VariantResult]) -> bytes:
    """Draws the results on one test set as a PNG. Error bars are standard deviations over seeds."""
    variants, levels = by_variant(results)[1], results[0].levels
    figure = Figure((11, max(4.2, 0.25 * len(variants))), dpi=110, layout="constrained")
    examples = np.array([[level.mean_examples for level in each.levels] for each in results])
    ticks = [
        f"{level}\n({' to '.join(dict.fromkeys(f'{n:,.1f}' for n in ends))})"
        for level, ends in enumerate(zip(examples.min(0), examples.max(0), strict=True), 1)
    ]
    measures = {"micro_f1": "Micro-F1", "macro_f1": "Macro-F1"}
    for axes, (measure, name) in zip(
        figure.subplots(1, 2, sharey=True), measures.items(), strict=True
    ):
        for number, (settings, own) in enumerate(variants):
            scores = np.array([[getattr(e.measures, measure) for e in each.levels] for each in own])
            # A small shift keeps error bars apart.
            shift = 0.2 * ((number + 0.5) / len(variants) - 0.5)
            axes.errorbar(
                np.arange(len(levels)) + shift,
                scores.mean(0),
                scores.std(0, ddof=1) if len(own) > 1 else None,
                color=COLOURS[number % len(COLOURS)],
                marker=MARKERS[number // len(COLOURS) % len(MARKERS)],
                label=", ".join(
                    f"no {v}" if k == "Without" else v for k, v in settings.items() if v
                ),
            )
        axes.set_xticks(range(len(levels)), ticks)
        axes.set(title=name, xlabel="Level (mean training examples a concept)")
        axes.grid(axis="y", alpha=0.3)
    figure.suptitle(results[0].test)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    content = io.BytesIO()
    figure.savefig(content, format="png")
    return content.getvalue()
