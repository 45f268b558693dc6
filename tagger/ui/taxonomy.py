"""The Taxonomy page."""

import streamlit as st

from tagger.services import demo
from tagger.services.taxonomies import import_taxonomy, load_taxonomy
from tagger.ui.components import TREE, component, reference
from tagger.ui.visit import Visit, counted, errors_shown, plain, rerun_with


def draw(visit: Visit) -> None:
    entry = visit.entry
    counts = load_taxonomy(visit.home, entry).counts()
    tree, side = st.columns([3, 2], gap="large")
    with tree:
        st.markdown(
            f"**{plain(entry.name)}**: {counted(counts['concepts'], 'concept')}, "
            f"{counted(counts['roots'], 'root')}, {counted(counts['max_depth'], 'level')}"
        )
        component(*TREE, "browse.js")(key="tree", data=reference(entry))
    if not visit.user.is_admin:
        return
    with side:
        st.markdown("**Import a taxonomy, or a new release of one**")
        import_form(visit)
        if entry.name == demo.NAME:
            st.divider()
            with st.popover("Remove the demo"):
                st.write(
                    "This deletes the demo tree, every review made with it, and the twelve "
                    "samples. Your own documents stay."
                )
                if st.button("Delete the demo and its reviews"):
                    demo.remove_demo(visit.home, visit.user)
                    rerun_with("The demo was removed.")


def import_form(visit: Visit, then: str | None = None) -> None:
    """`then` names the page to go on to."""
    # A name confirms a sweeping change, so each import starts with an empty form.
    turn = st.session_state.get("imports", 0)
    with st.form(f"import-{turn}", border=False):
        file = st.file_uploader(
            "SKOS (Turtle, RDF/XML), or TSV or CSV with the columns id, parent and label"
        )
        name = st.text_input("Name", placeholder="The file's name")
        submitted = st.form_submit_button("Import", type="primary")
    if submitted and file is None:
        st.error("Choose a file first.")
    elif submitted and file:
        with errors_shown(), st.spinner("Importing"):
            report = import_taxonomy(
                visit.home, visit.user, file.name, file.getvalue(), name.strip()
            )
            st.session_state.update(taxonomy=report.name, imports=turn + 1)
            rerun_with(f"Imported {report.name}: {report.summary}.", *report.warnings, page=then)
