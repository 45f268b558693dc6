"""Writes Markdown tables, which also read well in a terminal. Users' text in them stays text."""

import re
from collections.abc import Iterable

from tabulate import tabulate

_MARKUP = re.compile(r"[\\|<>\[\]`*]")
Row = dict[str, object]


def escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def table(rows: Iterable[Row]) -> str:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.1f}"
        return f"{value:,}" if isinstance(value, int) else escaped(str(value))

    cells = [{name: cell(value) for name, value in row.items()} for row in rows]
    return str(tabulate(cells, "keys", "github", disable_numparse=True))
