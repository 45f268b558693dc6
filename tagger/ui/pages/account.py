"""The Account page: one's own password, appearance and API tokens."""

from functools import cache

import streamlit as st

from tagger.errors import InputError
from tagger.services.accounts.sign_in import Passwords
from tagger.ui.frame.api_tokens import list_tokens, make_token
from tagger.ui.frame.components import component
from tagger.ui.frame.links import page_paths
from tagger.ui.frame.password_field import new_password_field
from tagger.ui.frame.visit import Visit, errors_shown, escape_markdown, own_token

# One for all pages, as it counts the wrong passwords.
_passwords = cache(Passwords)


def draw(visit: Visit) -> None:
    user = visit.user
    st.write(f"You are signed in as **{escape_markdown(user.name)}**, with the role {user.role}.")
    left, right = st.columns([2, 3], gap="medium")
    with left.container(border=True):
        _password(visit)
    with left.container(border=True):
        component("appearance.css", "appearance.js")(key="appearance", data=page_paths())
    with right.container(border=True):
        st.markdown("**API tokens**")
        st.caption(
            "A program that sends `Authorization: Bearer TOKEN` acts as you. Tokens do not "
            "expire, and outlast a change of password."
        )
        make_token(visit)
        list_tokens(visit, user.name)


def _password(visit: Visit) -> None:
    st.markdown("**Password**")
    with st.form("password", clear_on_submit=True, border=False):
        old = st.text_input("Current password", type="password", autocomplete="current-password")
        new, again = new_password_field("New password"), new_password_field("New password again")
        if not st.form_submit_button("Change password", type="primary"):
            return
    with errors_shown():
        if new != again:
            raise InputError("The two new passwords differ.")
        _passwords(visit.home).change(visit.user, old, new, own_token(visit.home))
        st.success("Your password is changed. Your other browsers are signed out.")
