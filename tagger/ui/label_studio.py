"""The Export page's panel for Label Studio."""

import streamlit as st

from tagger.domain.progress import throttled
from tagger.services import label_studio
from tagger.ui.visit import Visit, errors_shown, plain


def draw(visit: Visit) -> None:
    st.subheader("Push to Label Studio", anchor=False)
    if not visit.user.is_admin:
        st.write("An admin can push the reviewed labels to a Label Studio server.")
        return
    with errors_shown():
        _push_form(visit)


def _push_form(visit: Visit) -> None:
    server = label_studio.known_server(visit.home, visit.user)
    fixed = bool(visit.home.settings.label_studio_url)
    with st.form("push", border=False):
        url = st.text_input(
            "Address",
            server.url if server else "",
            placeholder="http://localhost:8080",
            disabled=fixed,
        )
        key = st.text_input(
            "Access token",
            type="password",
            autocomplete="off",
            placeholder="Saved" if server else "From Account & Settings in Label Studio",
            disabled=fixed,
        )
        if not st.form_submit_button("Push", type="primary"):
            return
    if server is None or key or url.strip().rstrip("/") != server.url:
        server = label_studio.save_server(visit.home, visit.user, url, key)
    slot = st.empty()

    def show(stage: str, share: float) -> None:
        slot.progress(share, stage)

    try:
        report = label_studio.push(visit.home, visit.user, visit.entry, server, throttled(show))
    finally:
        slot.empty()
    st.success(plain(report.summary()))
    st.link_button("Open the project", report.project_url)
