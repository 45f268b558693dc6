"""The Export page."""

import streamlit as st

from tagger.domain.exporting import is_classification, languages
from tagger.services.exports.choices import preferences_of, save_preferences
from tagger.services.exports.exports import FORMATS
from tagger.services.library.status_counts import count_documents
from tagger.services.taxonomy.taxonomies import load_taxonomy
from tagger.ui.frame.components import component, reference
from tagger.ui.frame.visit import Visit, counted, errors_shown
from tagger.ui.pages import label_studio

_FILES = ("export/reports.js", "export/downloads.css", "export/downloads.js")
_FIELDS = {"650": "650, subject headings", "084": "084, class numbers"}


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
            help="They are marked as machine-made, except for DSpace, and never go to Annif.",
        )
        titles = {name: each.title for name, each in FORMATS.items()}
        data = {"taxonomy": reference(visit.entry), "formats": titles, "automatic": automatic}
        component(*_FILES)(key="downloads", data=data)
        with st.expander("Settings for this taxonomy"), errors_shown():
            _preferences(visit)
    with push:
        label_studio.draw(visit)


def _preferences(visit: Visit) -> None:
    entry, fixed = visit.entry, not visit.user.is_admin
    saved, taxonomy = preferences_of(visit.home, entry), load_taxonomy(visit.home, entry)
    usual = "084" if is_classification(taxonomy) else "650"
    fields = {"": f"As the taxonomy suggests ({usual})"} | _FIELDS
    codes = list(dict.fromkeys(["", *languages(taxonomy), saved.label_language]))
    with st.form(f"export-preferences-{entry.pk}", border=False):
        left, right = st.columns(2)
        changes = {
            "marc_field": left.selectbox(
                "MARC field",
                list(fields),
                list(fields).index(saved.marc_field),
                format_func=fields.__getitem__,
                disabled=fixed,
            ),
            "label_language": right.selectbox(
                "Language of labels",
                codes,
                codes.index(saved.label_language),
                format_func=lambda code: code or "As shown here",
                disabled=fixed,
            ),
            "source_code": left.text_input(
                "Source code of the scheme",
                saved.source_code,
                placeholder="Such as stw, bkl or ddc/23",
                disabled=fixed,
            ),
            "organisation": right.text_input(
                "Your MARC organization code",
                saved.organisation,
                placeholder="Such as DE-101",
                disabled=fixed,
            ),
            "dspace_field": st.text_input(
                "DSpace field",
                saved.dspace_field,
                placeholder="The subject column that the items came with",
                disabled=fixed,
            ),
        }
        hint = "Only an admin can change these." if fixed else None
        if st.form_submit_button("Save settings", disabled=fixed, help=hint):
            save_preferences(visit.home, visit.user, entry, changes)
            st.success("Saved.")
