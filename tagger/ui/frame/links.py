"""Lets pages lead to each other without importing each other."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

import streamlit as st


class PageId(StrEnum):
    """A page, by its address."""

    UPLOAD = "upload"
    REVIEW = "review"
    DOCUMENT = "document"
    LIBRARY = "library"
    TAXONOMY = "taxonomy"
    EXPORT = "export"
    ADMIN = "admin"
    ACCOUNT = "account"


def register(pages: Mapping[PageId, Any]) -> None:
    """Keeps the pages in the session, where `go_to` and `link_to` find them."""
    st.session_state["pages"] = pages


def go_to(page: PageId, **query: str) -> None:
    st.switch_page(st.session_state["pages"][page], query_params=query)


def link_to(page: PageId, label: str, icon: str | None = None) -> None:
    st.page_link(st.session_state["pages"][page], label=label, icon=icon)


def page_paths() -> list[str]:
    return ["/", *(f"/{page.url_path}" for page in st.session_state["pages"].values())]
