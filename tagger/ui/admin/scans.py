"""The Scans tab: the languages that OCR reads, and the scans that wait."""

import streamlit as st

from tagger.services.intake import ocr
from tagger.ui.frame.activity import rerun_on_change
from tagger.ui.frame.rows import rows
from tagger.ui.frame.visit import Visit, counted, errors_shown, escape_markdown, rerun_with

LISTED_SCANS = 5000
LISTED_LONG_SCANS = 10


def draw(visit: Visit) -> None:
    home = visit.home
    rerun_on_change(
        lambda: (
            ocr.installed_languages(home),
            ocr.held_scans(home, 1),
            ocr.long_scans(home, LISTED_LONG_SCANS),
        )
    )
    choice, more = st.columns(2, gap="medium", border=True)
    with choice, errors_shown():
        _choice(visit)
    with more:
        _more()
    _waiting(visit)


def _choice(visit: Visit) -> None:
    names = {each.code: each.name for each in ocr.installed_languages(visit.home)}
    saved = ocr.chosen_languages(visit.home)
    st.markdown("**Languages of scans**")
    st.text(f"Installed: {', '.join(names.values()) or 'none'}")
    chosen = st.multiselect(
        "Read only in",
        list(names),
        [code for code in saved if code in names],
        lambda code: names[code],
        placeholder="All installed languages",
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Save languages", type="primary"):
            released = ocr.choose_languages(visit.home, visit.user, chosen)
            again = f" {counted(released, 'held scan')} will be read again." * bool(released)
            rerun_with(f"The languages are saved.{again}")
        if set(chosen) != set(saved):
            st.caption("Not saved yet")


def _more() -> None:
    st.markdown("**Add a language**")
    others = {each.name: each.code for each in ocr.other_languages()}
    name = st.selectbox("Language", sorted(others), None, placeholder="Choose one for its command")
    if name:
        st.code(ocr.install_command([others[name]]), language=None, wrap_lines=True)
    st.caption(
        "Run the command on the computer that runs Tagger. No restart is needed, and held scans "
        "are read again by themselves."
    )


def _waiting(visit: Visit) -> None:
    if long := ocr.long_scans(visit.home, LISTED_LONG_SCANS):
        st.markdown("**Long scans being read**")
        for document, (name, state) in rows("long", {"File": 4, "Progress": 8}, long):
            name.text(document.name)
            state.text(document.problem)
    st.markdown("**Held scans**")
    held = ocr.held_scans(visit.home, LISTED_SCANS)
    if not held:
        st.caption("There are none.")
        return
    if len(held) == LISTED_SCANS:
        st.caption(f"These are the newest {LISTED_SCANS:,}.")
    for document, (name, cause) in rows("held", {"File": 4, "Cause": 8}, held):
        name.text(document.name)
        parts = enumerate(document.remark.split("`"))  # the odd ones are commands
        cause.markdown(
            " ".join(f"`{part}`" if at % 2 else escape_markdown(part) for at, part in parts)
        )
