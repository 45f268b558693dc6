"""The field in which a new password is typed."""

import streamlit as st

from tagger.services.accounts.credentials import MIN_PASSWORD


def new_password_field(label: str) -> str:
    return st.text_input(
        label,
        type="password",
        autocomplete="new-password",
        placeholder=f"At least {MIN_PASSWORD} characters",
    )
