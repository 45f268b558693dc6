"""The Thresholds tab: the slider between precision and recall."""

import altair as alt
import streamlit as st

from tagger.domain.tagging.ticking import LEANS, MOST_LEAN, lean_in_words
from tagger.domain.training.runs import Selection
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.services.training import thresholds
from tagger.ui.admin import charts
from tagger.ui.admin.figures import show_basis, show_unmeasured
from tagger.ui.admin.quality import measures_of, show_performance
from tagger.ui.frame.visit import Visit, errors_shown, rerun_with

ENDS = {-MOST_LEAN: "Most recall", 0: "As tuned", MOST_LEAN: "Most precision"}


def draw(visit: Visit) -> None:
    entry = visit.entry
    preview = thresholds.preview_leans(visit.home, visit.user, entry)
    if preview is None:
        show_unmeasured(visit)
        return
    show_basis(visit, preview.basis)
    if preview.basis.ratings.rule.selection is Selection.BEST:
        st.info("This model proposes its single best concept, so thresholds have no effect.")
    elif preview.basis.model.manifest:
        _slider(visit, entry, preview)


@st.fragment
def _slider(visit: Visit, entry: TaxonomyEntry, preview: thresholds.LeanPreview) -> None:
    live = preview.basis.model.lean
    with st.container(border=True):
        lean = st.select_slider(
            "Towards recall, reviewers add fewer tags. Towards precision, they remove fewer.",
            LEANS,
            live,
            format_func=lambda lean: ENDS.get(lean) or lean_in_words(lean),
            key=f"lean {entry.pk} {entry.live_version}",
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            apply = st.button("Apply", type="primary", disabled=lean == live)
            back = st.button("Back to the tuned thresholds", disabled=not live)
            previewed = " Below is a preview, with the change from those." * (lean != live)
            st.caption(f"Live thresholds: {lean_in_words(live)}.{previewed}")
        if apply or back:
            with errors_shown():
                made = thresholds.apply_lean(visit.home, visit.user, entry, lean if apply else 0)
                rerun_with(
                    f"Version {made.version} is live, with thresholds {lean_in_words(made.lean)}. "
                    "Waiting documents are being tagged again."
                )
    show_performance(preview.by_lean[lean], preview.by_lean[live])
    rows = [
        charts.point(name, share, Steps=steps)
        for steps, found in preview.by_lean.items()
        for name, share in measures_of(found).items()
        if share.count
    ]
    if rows:
        axis = alt.Axis(values=list(LEANS[::2]), labelExpr="abs(datum.value) || 'Tuned'")
        x = alt.X("Steps:Q", title="← steps towards recall · towards precision →", axis=axis)
        chart = charts.bands(rows, x, None) + charts.guide([{"Steps": lean}], x="Steps:Q")
        charts.show(chart, "Precision, recall and F1 at each step")
    st.caption(
        "Apply stores a new version on the same weights, and later trainings keep the setting. "
        "A step that wins by less than its range may only be lucky on these reviews."
    )
