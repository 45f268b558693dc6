"""The Library page."""

import math

import streamlit as st

from tagger.domain.documents import ReadState
from tagger.services.library import Listed, Shelf, list_documents
from tagger.ui.links import go_to
from tagger.ui.visit import Visit, counted

ROWS = 50


def draw(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # These outlast a visit to a document, so that the list comes back as it was.
        search = st.text_input(
            "Search titles and file names", max_chars=200, key="search", persist_state="session"
        )
        picked = st.segmented_control(
            "Show", list(Shelf), default=Shelf.ALL, key="shelf", persist_state="session"
        )
    shelf = picked or Shelf.ALL
    page_key = f"page-{visit.taxonomy_name}-{shelf}-{search}"
    first = (st.session_state.get(page_key, 1) - 1) * ROWS
    rows, total = list_documents(visit.home, visit.entry, shelf, search, range(first, first + ROWS))
    if not total:
        st.info("No document matches." if search or shelf is not Shelf.ALL else "No documents yet.")
        return
    st.caption(f"{counted(total, 'document')}, newest first. Click one to open it.")
    # The click refers to the rows that were on screen, which may have moved since.
    shown: list[str] = st.session_state.get("library_ids", [])
    st.session_state["library_ids"] = [row.document.id for row in rows]
    clicked = st.dataframe(
        [
            {
                "Title": row.document.title or row.document.name,
                "Status": _status(row),
                "Tags": row.document.problem if _status(row) == "Failed" else "; ".join(row.tags),
                "File or id": row.document.name,
            }
            for row in rows
        ],
        height=min(14, len(rows) + 1) * 35 + 3,
        row_height=35,
        key="library",
        on_select="rerun",
        selection_mode="single-cell",
        column_config={"Title": {"width": 400}, "Tags": {"width": 400}},
    )
    if cells := clicked["selection"]["cells"]:
        go_to("Document", id=shown[cells[0][0]])
    if total > ROWS or first:
        pages = max(math.ceil(total / ROWS), first // ROWS + 1)
        st.number_input(
            f"Page, of {pages:,}", 1, pages, key=page_key, width=160, persist_state="session"
        )


def _status(row: Listed) -> str:
    if row.reviewed:
        return "Reviewed"
    names = {ReadState.WAITING: "Reading", ReadState.READ: "To review", ReadState.FAILED: "Failed"}
    return names[row.document.state]
