"""Finds the separator in paths such as Science > Physics > Optics."""

from collections import Counter
from typing import Literal

_PLAIN = (">", "::", "»", "\u203a", "→", "->", "=>", ">>", "||")  # hardly ever a part of a name
_DOUBTFUL = ("--", "|", "/", "\\", " - ", " \u2013 ", "—", ":")


def split_path(path: str, separator: str) -> list[str]:
    steps = path.split(separator) if separator else [path]
    return [name for step in steps if (name := step.strip())]


def find_separator(cells: list[str], heading: Literal["path", "label", ""] = "") -> str:
    """Finds the separator between the steps of paths, or "" if the cells are only names.

    The `heading` says what they are likely to be.
    """
    certain = heading == "path"
    stride = len(cells) // 20_000 + 1
    sample = [cell for at, cell in enumerate(cells) if cell and at // 1000 % stride == 0]
    best, found = (0, 0), ""
    for mark in (*_PLAIN, *_DOUBTFUL, *["."] * certain):
        holding = [cell for cell in sample if mark in cell and "://" not in cell]
        if not holding:
            continue
        fitting, listed = _fit(sample, mark)
        # In "Media / TV/Radio", the spaces tell the separator from a part of a name.
        spaced = f" {mark} "
        if 2 * sum(spaced in cell for cell in holding) >= len(holding):
            fit = _fit(sample, spaced)
            if fit[1] >= listed:
                (fitting, listed), mark = fit, spaced
        common = 2 * len(holding) >= len(sample)
        if heading == "label":  # as "Age > 65" and "France--History" are
            convincing = mark.strip() in _PLAIN and common and fitting > 1
        elif mark.strip() in _PLAIN:
            convincing = certain or common or listed > 0
        else:
            convincing = (certain and (common or listed > 0)) or 3 * fitting >= len(sample)
        # Of > and ->, which split the same cells, the longer is meant.
        rank = (1 + fitting + listed, len(mark.strip()) if found.strip() in mark else 0)
        if convincing and rank > best:
            best, found = rank, mark
    return found


def _fit(cells: list[str], separator: str) -> tuple[int, int]:
    """Counts the paths that share their root with another, and those whose parent is listed."""
    paths = {tuple(split_path(cell, separator)) for cell in cells}
    roots = Counter(path[0] for path in paths if path)
    long = [path for path in paths if len(path) > 1]
    return sum(roots[path[0]] > 1 for path in long), sum(path[:-1] in paths for path in long)
