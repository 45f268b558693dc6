"""Shows what the worker is doing."""

from collections.abc import Callable

import streamlit as st

from tagger.services.documents.lookup import StatusCounts
from tagger.services.tagging.worker_report import worker_report
from tagger.ui.frame.visit import Visit, counted, escape_markdown


def show_worker(visit: Visit) -> None:
    report = worker_report(visit.home)
    if report.stage:
        st.progress(
            report.fraction, report.stage + f": {report.fraction:.0%}" * (report.fraction > 0)
        )
    if report.error:
        st.error(escape_markdown(report.error))


def show_backlog(counts: StatusCounts) -> None:
    """Shows a progress bar for the documents that wait.

    Reading a file is the first half of its way, and tagging it the second.
    """
    largest = max(st.session_state.get("backlog", 0), counts.pending) if counts.pending else 0
    st.session_state["backlog"] = largest
    if largest:
        st.progress(
            1 - (counts.pending + counts.unread) / (2 * largest),
            f"{counted(counts.unread, 'file')} to read, {counts.pending:,} to tag",
        )


def rerun_on_change(read: Callable[[], object]) -> None:
    """Draws the whole page again once `read` gives something else than it does now."""
    with st.container(key="unseen"):
        _watch(read, read())


@st.fragment(run_every=1)
def _watch(read: Callable[[], object], drawn: object) -> None:
    if read() != drawn:
        st.rerun()
