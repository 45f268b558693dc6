"""Who is looking at which taxonomy, and the helpers that every page uses."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st

from tagger.domain.accounts import User
from tagger.errors import NotFoundError, TaggerError
from tagger.services.accounts import accounts
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, find_taxonomy
from tagger.ui.frame.links import PageId, go_to


@dataclass(frozen=True)
class Visit:
    """The home, the user and the taxonomy that a page is drawn for.

    It looks the user and the taxonomy up afresh, as fragments outlive the run that drew them.
    """

    home: Home
    taxonomy_name: str | None

    @property
    def user(self) -> User:
        return signed_in_user(self.home)

    @property
    def entry(self) -> TaxonomyEntry:
        signed_in_user(self.home)
        try:
            return find_taxonomy(self.home, self.taxonomy_name)
        except NotFoundError:
            if self.taxonomy_name:  # removed in another tab; a full run chooses again
                st.rerun()
            raise


def own_token(home: Home) -> str:
    """Returns the sign-in token in this browser's cookie."""
    return st.context.cookies.get(accounts.cookie_name(home), "")


def signed_in_user(home: Home) -> User:
    """Returns who is signed in, or stops the page if nobody is."""
    # The cookie is as it was when the page connected, and may have been revoked since.
    user = accounts.user_of(home, own_token(home))
    if user is None:
        st.warning("You are signed out. Reload the page to sign in.")
        st.stop()
    return user


def escape_markdown(text: str) -> str:
    """Escapes users' text for the elements that read Markdown."""
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))


def counted(number: int, noun: str) -> str:
    """Writes a number with its noun, such as "1 file" or "2 files"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def errors_shown() -> Iterator[None]:
    """Shows an expected failure in place, and lets the rest of the page be drawn."""
    try:
        yield
    except TaggerError as error:
        st.error(escape_markdown(str(error)))


def rerun_with(message: str, *warnings: str, page: PageId | None = None) -> None:
    """Draws this page again, or another, with the outcome of what was just done at its top."""
    st.session_state["outcome"] = message, warnings
    if page:
        go_to(page)
    st.rerun()


def show_outcome() -> None:
    """Shows the message and warnings that `rerun_with` left, once."""
    message, warnings = st.session_state.pop("outcome", ("", ()))
    if message:
        st.success(escape_markdown(message))
    for warning in filter(None, warnings):
        st.warning(escape_markdown(warning))
