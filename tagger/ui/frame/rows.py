"""Paged lists whose rows can hold buttons. Unlike a data frame, a screen reader can read them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

ROWS_A_PAGE = 10
type Rows[Item] = Iterator[tuple[Item, Sequence[DeltaGenerator]]]


def rows[Item](key: str, widths: Mapping[str, float], items: Sequence[Item]) -> Rows[Item]:
    """Yields each item of the chosen page with its cells. `widths` is by heading."""
    return fetched_rows(key, widths, len(items), lambda page: items[page.start : page.stop])


def fetched_rows[Item](
    key: str, widths: Mapping[str, float], total: int, fetch: Callable[[range], Sequence[Item]]
) -> Rows[Item]:
    """Yields the items of the chosen page with their cells, and fetches only that page's."""
    listing, pages = st.container(key=f"rows-{key}", gap=None), math.ceil(total / ROWS_A_PAGE)
    page = st.pagination(pages, key=f"page-{key}") if pages > 1 else 1

    def cells() -> Sequence[DeltaGenerator]:
        return listing.columns(list(widths.values()), vertical_alignment="center")

    for cell, heading in zip(cells(), widths, strict=True):
        cell.text(heading)
    for item in fetch(range((page - 1) * ROWS_A_PAGE, page * ROWS_A_PAGE)):
        yield item, cells()


def row_actions(cell: DeltaGenerator) -> DeltaGenerator:
    """Makes the container for a row's buttons, at the right of a cell."""
    return cell.container(horizontal=True, horizontal_alignment="right")
