"""The Upload page."""

from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from tagger.errors import InputError
from tagger.formats.records import is_record_file
from tagger.services import ingest, library
from tagger.ui.activity import show_backlog, show_worker
from tagger.ui.links import link_to
from tagger.ui.visit import Visit, counted

LISTED_FAILURES = 100


def draw(visit: Visit) -> None:
    # A new key empties the uploader, which frees the files' memory.
    key = f"upload-{st.session_state.setdefault('uploads', 0)}"
    files = st.file_uploader(
        "PDFs and text files, as many as you like. Catalogue records go in as JSON Lines.",
        accept_multiple_files=True,
        key=key,
    )
    if files:
        st.session_state["upload_report"] = _store(visit, files)
        st.session_state["uploads"] += 1
        st.rerun()
    _progress(visit, st.session_state.pop("upload_report", None))


def _store(visit: Visit, files: Sequence[UploadedFile]) -> ingest.Report:
    # Nothing is drawn in here: drawing lets a click elsewhere end the run with files unsaved.
    report, user = ingest.Report(), visit.user
    entry = visit.entry if visit.taxonomy_name else None
    with st.spinner("Storing"):
        for file in files:
            try:
                if is_record_file(file.name):
                    ingest.add_records(visit.home, user, entry, file.name, file.getvalue(), report)
                else:
                    report.count(ingest.add_file(visit.home, user, file.name, file.getvalue()))
            except (InputError, OSError) as error:
                report.failures.append(f"{file.name}: {error}")
    return report


@st.fragment(run_every=1)
def _progress(visit: Visit, report: ingest.Report | None) -> None:
    user, entry = visit.user, visit.entry if visit.taxonomy_name else None
    counts = library.count_documents(visit.home, entry)
    if report:
        st.text(f"Last upload: {report.summary()} {report.warning()}")
    show_worker(visit)
    if entry:
        show_backlog(counts)
    else:
        link_to("Taxonomy", "Documents get tags once there is a taxonomy. Import one.")
    figures = {
        "In progress": counts.pending,
        "To review": counts.to_review,
        "Reviewed": counts.reviewed,
        "Failed": counts.failed,
    }
    for column, (name, number) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(name, f"{number:,}", border=True)
    if counts.to_review:
        link_to("Review", f"Review {counted(counts.to_review, 'document')}")
    failed = library.failed_documents(visit.home, LISTED_FAILURES)
    refused = report.failures[:LISTED_FAILURES] if report else []
    if failed or refused:
        st.markdown("**Could not be read**")
        with st.container(border=True, gap="xsmall"):
            for line in [*refused, *(f"{each.name}: {each.problem}" for each in failed)]:
                st.text(line)
        if counts.failed > len(failed):
            link_to("Library", f"The Library lists all {counts.failed:,}")
    if failed and user.is_admin and st.button("Delete these files"):
        library.discard_unreviewed(visit.home, user, [each.id for each in failed])
        st.rerun()
