"""Makes, lists and revokes API tokens."""

import streamlit as st

from tagger.services.accounts import accounts
from tagger.ui.frame.rows import row_actions, rows
from tagger.ui.frame.times import local_time
from tagger.ui.frame.visit import Visit, errors_shown, escape_markdown, rerun_with


def make_token(visit: Visit) -> None:
    """Draws the form that makes an API token, and shows a new token once."""
    with (
        st.form("token", clear_on_submit=True, border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        label = st.text_input(
            "Name of a new token",
            max_chars=accounts.MAX_LABEL,
            placeholder="What it is for",
            autocomplete="off",
        )
        wanted = st.form_submit_button("Make token")
    with st.container(), errors_shown():
        if wanted:
            token = accounts.add_api_token(visit.home, visit.user, visit.user.name, label)
            st.success("Copy the token now. It will not be shown again.")
            st.code(token, language=None, wrap_lines=True)


def list_tokens(visit: Visit, owner: str | None) -> None:
    """Lists an owner's API tokens, or everyone's without one, each with a button to revoke it."""
    found = accounts.list_api_tokens(visit.home, visit.user, owner)
    if not found:
        st.caption("You have none." if owner else "There are none. Account pages make them.")
        return
    whose = {} if owner else {"Account": 2.0}
    columns = {"Name": 3, **whose, "Made": 2.6, "Last used": 2.6, "": 1.5}
    for token, (*cells, last) in rows("tokens", columns, found):
        label = token.label or f"Token {token.pk}"
        times = local_time(token.created), local_time(token.last_used)
        texts = [label, *times] if owner else [label, token.owner, *times]
        for cell, text in zip(cells, texts, strict=True):
            cell.text(text)
        if row_actions(last).button("Revoke", key=f"revoke-{token.pk}"):
            _revoke(visit, token.pk, label)


@st.dialog("Revoke this token?")
def _revoke(visit: Visit, pk: int, label: str) -> None:
    st.write(f"Whatever uses **{escape_markdown(label)}** loses its access at once and for good.")
    if st.button("Revoke token", type="primary"):
        with errors_shown():
            accounts.revoke_api_token(visit.home, visit.user, pk)
            rerun_with(f"Revoked {label}.")
