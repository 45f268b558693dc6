"""The results as Markdown."""

from collections.abc import Callable, Sequence

from benchmarks.curves.results import Result, curves_in


def tables(results: Sequence[Result]) -> str:
    return (
        f"## Micro-F1 / macro-F1, in percent\n\n{_table(results, _f1)}\n\n"
        f"## Expected calibration error\n\n{_table(results, _calibration_error)}\n"
    )


def _f1(result: Result) -> str:
    return f"{result.micro_f1:.1f} / {result.macro_f1:.1f}"


def _calibration_error(result: Result) -> str:
    return "" if result.ece is None else f"{result.ece:.3f}"


def _table(results: Sequence[Result], cell: Callable[[Result], str]) -> str:
    curves = curves_in(results)
    cells = {(result.test_title, result.reviews, result.curve): cell(result) for result in results}
    rows = [["Corpus", "Reviews", *(curve.title for curve in curves)], ["---"] * (2 + len(curves))]
    rows += [
        [test, f"{reviews:,}", *(cells.get((test, reviews, curve), "") for curve in curves)]
        for test, reviews in dict.fromkeys((r.test_title, r.reviews) for r in results)
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
