"""The Upload page."""

import math
import time

import streamlit as st

from tagger.files import CLUTTER
from tagger.services.documents import lookup
from tagger.services.documents.bin import move_to_bin
from tagger.services.intake import watching
from tagger.services.intake.unpack import SUBJECT_FILE
from tagger.services.library import status_counts
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.settings import MAX_FILE_BYTES
from tagger.ui.frame.activity import show_backlog, show_worker
from tagger.ui.frame.components import component
from tagger.ui.frame.links import PageId, link_to
from tagger.ui.frame.visit import Visit, counted, escape_markdown, rerun_with, signed_in_user

LISTED_FAILURES = 100
POLL_SECONDS, GLANCE_SECONDS = 0.5, 0.04
FEW_PENDING, STALLED_SECONDS = 16, 3


def draw(visit: Visit) -> None:
    data = {
        "taxonomy": visit.taxonomy_name or "",
        "maxBytes": MAX_FILE_BYTES,
        "clutter": CLUTTER.pattern,
        "subjectFile": SUBJECT_FILE.pattern,
    }
    files = "upload/uploader.css", "upload/preview.js", "upload/uploader.js"
    component(*files)(key="uploader", data=data)
    st.session_state.pop("last_counts", None)
    _progress(visit)


def _counts(visit: Visit, entry: TaxonomyEntry | None) -> lookup.StatusCounts:
    """Counts the documents by status.

    It waits for the last few, so that they show at once and not at the next poll.
    """
    counts, start = status_counts.count_documents(visit.home, entry), time.monotonic()
    last, changed_at = st.session_state.get("last_counts", (counts, -math.inf))
    changed_at = changed_at if counts == last else start
    st.session_state["last_counts"] = counts, changed_at
    if entry and start - changed_at < STALLED_SECONDS:
        while 0 < counts.pending <= FEW_PENDING and time.monotonic() - start < POLL_SECONDS:
            time.sleep(GLANCE_SECONDS)
            counts = status_counts.count_documents(visit.home, entry)
    return counts


@st.fragment(run_every=POLL_SECONDS)
def _progress(visit: Visit) -> None:
    signed_in_user(visit.home)
    entry = visit.entry if visit.taxonomy_name else None
    counts = _counts(visit, entry)
    show_worker(visit)
    if watched := watching.status(visit.home):
        st.caption(escape_markdown(f"Files that are put into {watched.folder} are added too."))
        if watched.problems:
            with st.container(border=True):
                st.text("\n".join(watched.problems))
    if entry:
        show_backlog(counts)
    else:
        link_to(PageId.TAXONOMY, "Documents get tags once there is a taxonomy. Import one.")
    figures = {
        "In progress": counts.pending,
        "To review": counts.to_review,
        "Reviewed": counts.reviewed,
        "Failed": counts.failed,
    }
    for column, (name, number) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(name, f"{number:,}", border=True)
    if counts.to_review:
        link_to(PageId.REVIEW, f"Review {counted(counts.to_review, 'document')}")
    failed = lookup.failed_documents(visit.home, LISTED_FAILURES)
    if failed:
        st.markdown("**Could not be read**")
        with st.container(border=True):
            st.text("\n".join(f"{each.name}: {each.problem}" for each in failed))
        if counts.failed > len(failed):
            link_to(PageId.LIBRARY, f"The Library lists all {counts.failed:,}")
        if st.button("Move these to the bin"):
            moved = move_to_bin(visit.home, [each.pk for each in failed])
            rerun_with(f"Moved {counted(len(moved), 'file')} to the Library's bin.")
