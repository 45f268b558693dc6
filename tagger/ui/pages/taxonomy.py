"""The Taxonomy page."""

import streamlit as st

from tagger.services.intake import demo
from tagger.services.library.status_counts import count_documents
from tagger.services.taxonomy import taxonomies
from tagger.services.taxonomy.concepts import LISTED_AT_ONCE
from tagger.services.taxonomy.removal import delete_taxonomy
from tagger.ui.frame.components import TREE, component, reference
from tagger.ui.frame.visit import Visit, counted, errors_shown, escape_markdown, rerun_with
from tagger.ui.pages.taxonomy_import import import_dialog

_SCRIPTS = ("trees", "wording", "structure", "details", "lists", "requests", "download", "editor")
_FILES = (*TREE, "editor/editor.css", *(f"editor/{name}.js" for name in _SCRIPTS))


def draw(visit: Visit) -> None:
    entry = visit.entry
    data = {
        "taxonomy": reference(entry),
        "isAdmin": visit.user.is_admin,
        "isDemo": entry.name == demo.NAME,
        "listedAtOnce": LISTED_AT_ONCE,
    }
    asked = component(*_FILES)(key="editor", data=data, on_dialog_change=lambda: None).dialog
    dialogs = {"import": import_dialog, "manage": _manage, "demo": _remove_demo}
    if asked in dialogs:
        dialogs[asked](visit)


@st.dialog("Rename or delete this taxonomy")
def _manage(visit: Visit) -> None:
    entry = visit.entry
    with st.form("rename", border=False):
        name = st.text_input("Name", entry.name).strip()
        st.caption("Scripts that name this taxonomy, and open tabs, will need the new name.")
        if st.form_submit_button("Rename"):
            with errors_shown():
                taxonomies.rename_taxonomy(visit.home, visit.user, entry, name)
                st.session_state["taxonomy"] = name
                rerun_with(f"{entry.name} is now named {name}.")
    with st.expander("Delete it"), st.form("delete", border=False):
        reviewed = counted(count_documents(visit.home, entry).reviewed, "document")
        st.write(
            f"This deletes its concepts, its models and the reviews of **{reviewed}** for good. "
            "The documents stay, with their reviews in other taxonomies."
        )
        typed = st.text_input(f"Type **{escape_markdown(entry.name)}** to confirm")
        if st.form_submit_button("Delete the taxonomy and its reviews"):
            with errors_shown(), st.spinner("Deleting"):
                delete_taxonomy(visit.home, visit.user, entry, typed.strip())
                rerun_with(f"{entry.name} was deleted.")


@st.dialog("Remove the demo")
def _remove_demo(visit: Visit) -> None:
    st.write(
        "This deletes the demo tree, every review made with it, and the twelve samples. "
        "Your own documents stay."
    )
    if st.button("Delete the demo and its reviews"):
        with errors_shown():
            demo.remove_demo(visit.home, visit.user)
            rerun_with("The demo was removed.")
