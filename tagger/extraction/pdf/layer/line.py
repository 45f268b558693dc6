"""Lines of text with their places on the page."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

Direction = tuple[int, int]  # in which the lines run on the page
WIDE_GAP = "\t"  # within a line's text: between the cells of a table, or before a page number


@dataclass(slots=True, eq=False)
class Line:
    """A line or a part of one, on a page that is turned so that the line runs along x."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    drawn: int  # its place in the order in which the PDF draws

    @property
    def top(self) -> float:
        return self.baseline - 0.7 * self.size

    @property
    def width(self) -> float:
        return self.right - self.left

    def beside(self, other: Line) -> bool:
        return abs(self.baseline - other.baseline) < 0.5 * max(self.size, other.size)

    def overlap(self, other: Line) -> float:
        """Measures how far two lines overlap along x. A gap is negative."""
        return min(self.right, other.right) - max(self.left, other.left)

    def same_size(self, other: Line) -> bool:
        return abs(self.size - other.size) <= 0.08 * self.size


@dataclass(slots=True)
class PageLines:
    """A page's lines, in reading order."""

    lines: list[Line]
    turned: list[Line]  # those that run another way than most: stamps, watermarks, axis labels
    top: float
    bottom: float
    right_to_left: bool = False
    direction: Direction = (1, 0)

    def in_margin(self, line: Line, share: float) -> bool:
        margin = share * (self.bottom - self.top)
        return not self.top + margin < line.baseline < self.bottom - margin


def usual_size(lines: Iterable[Line]) -> float:
    """Finds the size of type that most characters have."""
    characters: Counter[float] = Counter()
    for line in lines:
        characters[round(line.size, 1)] += len(line.text)
    return max(characters, key=characters.__getitem__, default=0) or 1


def beside_the_text(lines: list[Line]) -> list[Line]:
    """Lists the lines in the left or right margin of a page of prose."""
    long = [line for line in lines if line.width > 15 * line.size]
    if len(long) < 5:
        return []
    # A head or a rule may reach into the margin.
    spared = len(long) // 8
    left = sorted(line.left for line in long)[spared]
    right = sorted(line.right for line in long)[-1 - spared]
    return [
        line
        for line in lines
        if (line.right < left or line.left > right) and line.width < 15 * line.size
    ]


def rows(lines: Iterable[Line]) -> list[list[Line]]:
    """Groups the lines that stand side by side, from the top down and each from left to right."""
    found: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if found and line.beside(found[-1][0]):
            found[-1].append(line)
        else:
            found.append([line])
    return [sorted(row, key=lambda line: line.left) for row in found]
