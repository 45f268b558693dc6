"""The Export page's panel for Label Studio."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urljoin

import streamlit as st

from tagger.domain.progress import Progress, throttled
from tagger.services import label_studio
from tagger.services.label_studio import Server
from tagger.services.label_studio.configuring import offered_tree_address, reaches_annotators
from tagger.services.label_studio.trees import count_tree_keys, revoke_tree_keys
from tagger.ui.frame.visit import Visit, errors_shown, escape_markdown, rerun_with

_TOKEN, _PRESSED = "studio-token", "studio-pressed"


def draw(visit: Visit) -> None:
    st.subheader("Label Studio", anchor=False)
    if not visit.user.is_admin:
        st.write("An admin can push documents to a Label Studio server, and pull annotations back.")
        return
    st.caption(
        "Push sends the documents with their suggestions and reviews. "
        "Pull brings annotations back as reviews."
    )
    with errors_shown():
        _form(visit)
    if count_tree_keys(visit.home, visit.user, visit.entry) and st.button(
        "Revoke the tree's key",
        type="tertiary",
        icon=":material/key_off:",
        help="The labelling config holds a key that reads this taxonomy, and nothing else.",
    ):
        revoke_tree_keys(visit.home, visit.user, visit.entry)
        rerun_with("The key is revoked. Label Studio shows no tree until you push again.")


def _form(visit: Visit) -> None:
    server = label_studio.known_server(visit.home, visit.user)
    fixed = bool(visit.home.settings.label_studio_url)
    own = urljoin(st.context.url or "", "/").rstrip("/")
    tree_address = offered_tree_address(visit.home, visit.user, visit.entry, own)
    pushed, pulled = st.session_state.pop(_PRESSED, (False, False))
    if pushed or pulled:
        st.session_state[_TOKEN] = ""
    with st.form("label-studio", border=False, enter_to_submit=False):
        url = st.text_input(
            "Address",
            server.url if server else "",
            key="studio-address",
            placeholder="http://localhost:8080",
            disabled=fixed,
        )
        key = st.text_input(
            "Access token",
            key=_TOKEN,
            type="password",
            autocomplete="off",
            placeholder="Saved" if server else "From Account & Settings in Label Studio",
            disabled=fixed,
        )
        if tree_address is not None:
            tree_address = st.text_input(
                "Where annotators reach Tagger",
                tree_address,
                key=f"studio-tree-{visit.entry.pk}",
                help="Their browsers load this large taxonomy from Tagger, which must be running. "
                "Leave it empty to put the tree in the labelling config, which opens slowly.",
            )
        reviewed_only = st.checkbox("Push only reviewed documents")
        with st.container(horizontal=True):
            pushed |= st.form_submit_button("Push", type="primary")
            pulled |= st.form_submit_button("Pull")
    if not (pushed or pulled):
        return
    server = label_studio.save_server(visit.home, visit.user, url, key)
    if key:  # once saved, it leaves the page, which takes another run
        st.session_state[_PRESSED] = pushed, pulled
        st.rerun()
    if tree_address == own and not reaches_annotators(own, server.url):
        tree_address = None  # it was only a guess
    if pushed:
        _push(visit, server, reviewed_only, tree_address)
    else:
        _pull(visit, server)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    slot = st.empty()

    def show(stage: str, share: float) -> None:
        slot.progress(share, stage)

    try:
        yield throttled(show)
    finally:
        slot.empty()


def _push(visit: Visit, server: Server, reviewed_only: bool, tree_address: str | None) -> None:
    with _progress_bar() as progress:
        report = label_studio.push(
            visit.home,
            visit.user,
            visit.entry,
            server,
            progress,
            reviewed_only=reviewed_only,
            tree_address=tree_address,
        )
    st.success(escape_markdown(report.summary()))
    for warning in report.warnings:
        st.warning(escape_markdown(warning))
    st.link_button("Open the project", report.project_url)


def _pull(visit: Visit, server: Server) -> None:
    with _progress_bar() as progress:
        report = label_studio.pull(visit.home, visit.user, visit.entry, server, progress)
    st.success(escape_markdown(report.summary()))
    if report.invalid:
        st.warning("These were not stored. Correct them in Label Studio, and pull again.")
        st.code("\n".join(map(str, report.invalid)), None, wrap_lines=True, height=120)
    st.link_button("Open the project", report.project_url)
