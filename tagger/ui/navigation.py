"""The frame around every page."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from tagger.domain.accounts import User
from tagger.errors import TaggerError, explained
from tagger.resources import ASSETS, asset_text
from tagger.services.accounts.accounts import user_of
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import list_taxonomies
from tagger.ui.admin import page
from tagger.ui.frame import links
from tagger.ui.frame.links import PageId
from tagger.ui.frame.visit import (
    Visit,
    errors_shown,
    escape_markdown,
    own_token,
    show_outcome,
    signed_in_user,
)
from tagger.ui.pages import account, export, library, review, start, taxonomy, upload

Draw = Callable[[Visit], None]
PAGES: dict[PageId, tuple[str, Draw, str]] = {
    PageId.UPLOAD: ("Upload", upload.draw, "upload_file"),
    PageId.REVIEW: ("Review", review.draw_queue, "fact_check"),
    PageId.DOCUMENT: ("Document", review.draw_document, "description"),
    PageId.LIBRARY: ("Library", library.draw, "menu_book"),
    PageId.TAXONOMY: ("Taxonomy", taxonomy.draw, "account_tree"),
    PageId.EXPORT: ("Export", export.draw, "ios_share"),
    PageId.ADMIN: ("Admin", page.draw, "tune"),
    PageId.ACCOUNT: ("Account", account.draw, "account_circle"),
}
UNLISTED = (PageId.DOCUMENT, PageId.ACCOUNT)
WITHOUT_TAXONOMY = (upload.draw, page.draw, account.draw)
SIGN_IN_CHECK_SECONDS = 5
SIGN_OUT = '<form class="sign-out" method="post" action="/logout"><button>Sign out</button></form>'


def draw_app(home: Home) -> None:
    icon = str(ASSETS / "icon.svg")
    st.set_page_config(page_title="Tagger", page_icon=icon, layout="wide")
    st.html(f"<style>{asset_text('page.css')}</style>")
    st.logo(icon)
    user = signed_in_user(home)
    pages = {
        id_: st.Page(
            partial(_frame, home, title, draw),
            title=title,
            icon=f":material/{symbol}:",
            url_path=id_.value,
            visibility="hidden" if id_ in UNLISTED else "visible",
        )
        for id_, (title, draw, symbol) in PAGES.items()
        if user.is_admin or draw is not page.draw
    }
    links.register(pages)
    first = partial(_frame, home, "Tagger", start.lead_on)
    entrance = st.Page(first, title="Tagger", default=True, visibility="hidden")
    st.navigation([entrance, *pages.values()], position="top").run()


def _frame(home: Home, title: str, draw: Draw) -> None:
    names = [entry.name for entry in list_taxonomies(home)]
    if not names and draw not in WITHOUT_TAXONOMY:
        title, draw = "Welcome to Tagger", start.draw
    is_entrance = draw in (start.draw, start.lead_on)
    st.set_page_config(page_title=title if is_entrance else f"{title} · Tagger")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False, width="content")
        st.space("stretch")
        if len(names) > 1:
            st.session_state["menu"] = _chosen(names)
            st.selectbox(
                "Taxonomy",
                names,
                key="menu",
                on_change=lambda: st.session_state.update(taxonomy=st.session_state["menu"]),
                label_visibility="collapsed",
                width=240,
            )
        with st.container(key="account", width="content"):
            _account(home, signed_in_user(home))
    # One slot, so that the elements below keep their places when a message goes.
    with st.container():
        show_outcome()
    with errors_shown():
        draw(Visit(home, _chosen(names)))


@st.fragment(run_every=SIGN_IN_CHECK_SECONDS)
def _account(home: Home, user: User) -> None:
    """Draws the link to the user's account, and the button that signs out.

    It also clears a page that was left open, once its sign-in has ended or its role changed.
    """
    if user_of(home, own_token(home)) != user:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        links.link_to(PageId.ACCOUNT, escape_markdown(user.name), ":material/account_circle:")
        st.html(SIGN_OUT, width="content")


def _chosen(names: list[str]) -> str | None:
    """Returns the taxonomy picked in this tab, or else the newest.

    The address keeps the choice over a reload.
    """
    wanted = st.session_state.get("taxonomy") or st.query_params.get("taxonomy")
    chosen = wanted if wanted in names else next(reversed(names), None)
    st.session_state["taxonomy"] = chosen
    if len(names) > 1 and chosen and st.query_params.get("taxonomy") != chosen:
        st.query_params["taxonomy"] = chosen
    return chosen


def show_failure(error: Exception) -> bool:
    """Shows an error that no page caught, as the pages' error boundary.

    Streamlit has already logged the traceback.
    """
    if isinstance(error, TaggerError | OSError):
        st.error(escape_markdown(explained(error)))
    else:
        st.error("Something went wrong on this page. The details are in Tagger's terminal.")
    return True
