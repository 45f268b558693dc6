"""Lets pages lead to each other without importing each other."""

from collections.abc import Mapping
from typing import Any

import streamlit as st


def register(pages: Mapping[str, Any]) -> None:
    st.session_state["pages"] = pages


def go_to(page: str, **query: str) -> None:
    st.switch_page(st.session_state["pages"][page], query_params=query)


def link_to(page: str, label: str, icon: str | None = None) -> None:
    st.page_link(st.session_state["pages"][page], label=label, icon=icon)


def page_paths() -> list[str]:
    return ["/", *(f"/{page.url_path}" for page in st.session_state["pages"].values())]
