"""The Export page."""

import streamlit as st

from tagger.services.exports import FORMATS
from tagger.services.library import count_documents
from tagger.ui import label_studio
from tagger.ui.visit import Visit, counted


def draw(visit: Visit) -> None:
    counts = count_documents(visit.home, visit.entry)
    st.write(
        f"{counted(counts.reviewed, 'reviewed document')}. To export only some documents, "
        "select them in the Library."
    )
    download, push = st.columns(2, gap="medium", border=True)
    with download:
        st.subheader("Download", anchor=False)
        automatic = counts.automatic > 0 and st.checkbox(
            f"Add the {counted(counts.automatic, 'document')} with automatic tags",
            help="They are marked as machine-made, and are never imported as reviews.",
        )
        for name, chosen in FORMATS.items():
            address = visit.api_address(f"export/{name}") + "&automatic=true" * automatic
            st.link_button(chosen.title, address, icon=":material/download:", width=240)
        st.caption(
            "For Label Studio, create a project, paste the labelling config into its Labeling "
            "Setup as a custom template, then import the tasks."
        )
    with push:
        label_studio.draw(visit)
