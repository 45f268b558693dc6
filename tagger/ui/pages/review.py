"""The review desk's two pages: the queue, and a single document."""

import streamlit as st

from tagger.ui.frame.components import TREE, component, reference
from tagger.ui.frame.links import PageId, go_to
from tagger.ui.frame.visit import Visit

_SCRIPTS = "draft viewer sentences details tags dialogs notices moves keys sheet queue desk"
_FILES = (*TREE, "desk/desk.css", *(f"desk/{name}.js" for name in _SCRIPTS.split()))


def draw_queue(visit: Visit) -> None:
    _desk(visit, None)


def draw_document(visit: Visit) -> None:
    """Draws the desk for one document that was opened from the Library."""
    if "id" not in st.query_params:
        go_to(PageId.LIBRARY)
    _desk(visit, st.query_params["id"])


def _desk(visit: Visit, id_: str | None) -> None:
    data = {"taxonomy": reference(visit.entry), "id": id_, "user": visit.user.name}
    component(*_FILES)(key="desk", data=data)
