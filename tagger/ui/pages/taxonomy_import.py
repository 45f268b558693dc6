"""Imports a taxonomy, or previews and applies a new release of one."""

from itertools import groupby
from typing import Literal

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from tagger.domain.taxonomy.changes import ChangeKind
from tagger.services.taxonomy.taxonomies import ImportReport, import_taxonomy
from tagger.ui.frame.links import PageId
from tagger.ui.frame.visit import Visit, errors_shown, escape_markdown, rerun_with

_FORMATS = "SKOS, a table (CSV, TSV, XLSX), indented text or a DSpace vocabulary"
_EXPLANATIONS = {
    ChangeKind.CONFLICT: (
        "The release and edits made here disagree. You can edit these afterwards."
    ),
    ChangeKind.RETIRED: (
        "Reviews keep a retired tag. You can merge it into another concept afterwards."
    ),
    ChangeKind.MERGED: "The release names a replacement, which takes over the reviews.",
}


def import_form(visit: Visit, then: PageId | None = None) -> None:
    """Draws the form that imports a new taxonomy. `then` names the page to go on to."""
    with st.form("import", border=False):
        file = st.file_uploader(_FORMATS)
        name = st.text_input("Name", placeholder="The file's name")
        submitted = st.form_submit_button("Import", type="primary")
    if submitted and file is None:
        st.error("Choose a file first.")
    elif submitted and file:
        with errors_shown():
            _import(visit, file, name.strip(), 0, then)


@st.dialog("Import", width="medium")
def import_dialog(visit: Visit) -> None:
    release = f"A new release of {escape_markdown(visit.entry.name)}"
    ways = [release, "A separate taxonomy"]
    if st.radio("The file is", ways, horizontal=True, label_visibility="collapsed") != release:
        import_form(visit)
    elif file := st.file_uploader(_FORMATS):
        with errors_shown():
            report = _preview(visit, file)
            _draw_preview(report)
            # With the revision in its key, a click counts only for the preview that was shown.
            if st.button("Apply the release", type="primary", key=f"apply-{report.follows}"):
                _import(visit, file, report.name, report.follows)
    else:
        st.caption("You will see what changes before anything does. Edits made here are kept.")


def _import(
    visit: Visit, file: UploadedFile, name: str, follows: int, then: PageId | None = None
) -> None:
    with st.spinner("Importing"):
        content = file.getvalue()
        report = import_taxonomy(visit.home, visit.user, file.name, content, name, follows=follows)
    st.session_state.update(taxonomy=report.name, release=None)
    warnings = () if follows else report.warnings  # a preview has shown them
    rerun_with(f"Imported {report.name}: {report.summary}.", *warnings, page=then)


def _preview(visit: Visit, file: UploadedFile) -> ImportReport:
    entry = visit.entry
    previews: dict[str, ImportReport] = st.session_state.get("release") or {}
    report = previews.get(file.file_id)
    if report is None or report.follows != entry.revision:
        if report:
            st.info("The taxonomy was changed meanwhile. Check what the release changes now.")
        with st.spinner("Comparing"):
            content = file.getvalue()
            report = import_taxonomy(
                visit.home, visit.user, file.name, content, entry.name, dry_run=True
            )
        st.session_state["release"] = {file.file_id: report}
    return report


def _draw_preview(report: ImportReport) -> None:
    st.markdown(f"With this release: **{escape_markdown(report.summary)}**")
    for warning in report.warnings:
        st.warning(escape_markdown(warning))
    if not report.changes:
        st.info("No concept changes.")
        return
    kinds = {kind: list(own) for kind, own in groupby(report.changes, lambda each: each.kind)}
    tabs = st.tabs([f"{kind.title()} ({len(own):,})" for kind, own in kinds.items()])
    for tab, (kind, own) in zip(tabs, kinds.items(), strict=True):
        table: dict[str, list[str] | list[int]] = {"Concept": [each.label for each in own]}
        if kind is not ChangeKind.RETIRED:
            table["Change"] = [each.detail for each in own]
        if kind in (ChangeKind.RETIRED, ChangeKind.MERGED):
            table["Reviews"] = [report.reviews[each.id] for each in own]
        with tab:
            if kind in _EXPLANATIONS:
                st.caption(_EXPLANATIONS[kind])
            height: int | Literal["content"] = 250 if len(own) > 6 else "content"
            st.dataframe(table | {"Id": [each.id for each in own]}, hide_index=True, height=height)
