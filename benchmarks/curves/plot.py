"""The results as one picture: a row for each test set, with micro- and macro-F1 side by side."""

from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.curves.results import Result, curves_in

MEASURES = {"micro_f1": "micro-F1", "macro_f1": "macro-F1"}
# Okabe and Ito's colours, which colour-blind readers can tell apart.
STYLES = {
    "tagger": ("#0072b2", "o"),
    "tagger-quick": ("#56b4e9", "v"),
    "svm": ("#009e73", "s"),
    "bonsai": ("#e69f00", "^"),
    "ensemble": ("#cc79a7", "D"),
}
WIDTH_INCHES = 8.5  # a README shows it at about 100 pixels an inch
ROW_INCHES = 1.9


def draw(results: Sequence[Result], path: Path) -> None:
    tests = list(dict.fromkeys(result.test_title for result in results))
    figure = Figure(figsize=(WIDTH_INCHES, ROW_INCHES * len(tests) + 0.8), layout="constrained")
    rows = figure.subplots(len(tests), len(MEASURES), squeeze=False)
    for test, row in zip(tests, rows, strict=True):
        for (measure, title), axes in zip(MEASURES.items(), row, strict=True):
            _panel(axes, [result for result in results if result.test_title == test], measure)
            axes.set_title(f"{test}: {title}, %", loc="left", fontsize="medium")
    for axes in rows[-1]:
        axes.set_xlabel("Reviews")
    lines = {line.get_label(): line for axes in figure.axes for line in axes.lines}
    titles = [curve.title for curve in curves_in(results)]
    handles = [lines[title] for title in titles]
    figure.legend(handles, titles, loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(path, dpi=150)


def _panel(axes: Axes, results: Sequence[Result], measure: str) -> None:
    for curve in curves_in(results):
        points = [result for result in results if result.curve == curve]
        colour, marker = STYLES[curve.system]
        axes.plot(
            [point.reviews for point in points],
            list(map(attrgetter(measure), points)),
            label=curve.title,
            color=colour,
            marker=marker,
            markersize=4,
            markerfacecolor="white" if curve.own_ticks else colour,
            linestyle="--" if curve.own_ticks else "-",
        )
    # Logarithmic, but with a place for no reviews.
    axes.set_xscale("symlog", linthresh=10, linscale=0.5)
    most = max(10, *(result.reviews for result in results))
    ticks = [0, *(10**power for power in range(1, len(str(most))))]
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.set_xlim(-1.5, 1.3 * most)
    axes.set_ylim(0, 1 + 1.08 * max(map(attrgetter(measure), results)))
    axes.grid(alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
