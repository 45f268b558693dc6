"""Times work, and prints each row of a Markdown table as soon as it is known."""

import statistics
import time
from collections.abc import Callable, Iterator, Mapping

import click

REPEATS = 5

Timings = Iterator[tuple[str, float]]  # the work, and its seconds


def timed[T](action: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = action()
    return time.perf_counter() - started, result


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The median."""
    return statistics.median(timed(action)[0] for _ in range(repeats))


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def times(ratio: float) -> str:
    return f"{figure(ratio)}\N{MULTIPLICATION SIGN}"


class Report:
    def __init__(self) -> None:
        self._columns: list[str] = []
        self._goals: list[Mapping[str, str]] = []

    def heading(self, title: str) -> None:
        self.note(f"## {title}")

    def note(self, text: str) -> None:
        click.echo(f"\n{text}")
        self._columns = []

    def row(self, cells: Mapping[str, str]) -> None:
        """Other columns than the last row's start a new table."""
        if list(cells) != self._columns:
            self._columns = list(cells)
            click.echo(f"\n| {' | '.join(cells)} |\n{'|---' * len(cells)}|")
        click.echo(f"| {' | '.join(cells.values())} |")

    def goal(self, work: str, own: str, peer: str = "", theirs: str = "", ratio: str = "") -> None:
        """A row that the table at the end of the run repeats."""
        cells = {"Work": work, "Tagger": own, "Peer": peer, "The peer's": theirs, "Ratio": ratio}
        self._goals.append(cells)
        self.row(cells)

    def race(self, work: str, own: float, peer: str, theirs: float) -> None:
        self.goal(work, f"{figure(own)} s", peer, f"{figure(theirs)} s", times(theirs / own))

    def repeat_goals(self) -> None:
        self.heading("All ratios")
        for cells in self._goals:
            self.row(cells)
