"""The first page: it leads on, or in an empty app offers an import and the demo."""

import streamlit as st

from tagger.services.intake import demo
from tagger.services.library.status_counts import count_documents
from tagger.ui.frame.links import PageId, go_to
from tagger.ui.frame.visit import Visit
from tagger.ui.pages.taxonomy_import import import_form


def lead_on(visit: Visit) -> None:
    """Goes to the review queue if documents wait there, and else to the Upload page."""
    counts = count_documents(visit.home, visit.entry)
    go_to(PageId.REVIEW if counts.to_review else PageId.UPLOAD)


def draw(visit: Visit) -> None:
    if not visit.user.is_admin:
        st.info("There is no taxonomy yet. Ask an admin to import one.")
        return
    st.write("Tagger proposes subjects from your own taxonomy, and learns from each correction.")
    own, sample = st.columns(2, gap="medium", border=True)
    with own:
        st.subheader("Import your taxonomy", anchor=False)
        import_form(visit, then=PageId.UPLOAD)
    with sample:
        st.subheader("Try a demo", anchor=False)
        st.write(
            "A starter tree of about 300 subjects and twelve sample documents, all model-written. "
            "You can remove them later on the Taxonomy page."
        )
        if st.button("Try the demo", type="primary"):
            demo.load_demo(visit.home, visit.user)
            go_to(PageId.REVIEW)
