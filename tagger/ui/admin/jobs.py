"""The Jobs tab: every run, and the files that could not be read."""

from collections.abc import Collection
from functools import partial

import streamlit as st

from tagger.domain.jobs import JobState
from tagger.services.documents import lookup
from tagger.services.intake import extract
from tagger.services.jobs import job_list
from tagger.services.taxonomy.taxonomies import list_taxonomies
from tagger.services.training import requests
from tagger.ui.admin.runs import run_name, show_run, time_taken
from tagger.ui.frame.activity import rerun_on_change, show_worker
from tagger.ui.frame.rows import fetched_rows, row_actions, rows
from tagger.ui.frame.times import local_time
from tagger.ui.frame.visit import Visit, counted, errors_shown, rerun_with

LISTED_FILES = 5000
RUN_COLUMNS = {"Run": 3, "Asked for": 2.6, "State": 1.2, "Outcome": 4, "": 2}
FILE_COLUMNS = {"File": 4, "Cause": 7, "": 1.2}
BADGES = {
    JobState.QUEUED: ":gray-badge[Waiting]",
    JobState.RUNNING: ":blue-badge[Running]",
    JobState.CANCELLING: ":orange-badge[Stopping]",
    JobState.DONE: ":green-badge[Done]",
    JobState.FAILED: ":red-badge[Failed]",
    JobState.CANCELLED: ":gray-badge[Cancelled]",
}


def draw(visit: Visit) -> None:
    def phase() -> object:
        user = visit.user
        newest = lookup.failed_documents(visit.home, 1)
        return newest, [job_list.count_jobs(visit.home, user, [state]) for state in JobState]

    rerun_on_change(phase)
    show_worker(visit)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Runs**", width="stretch")
        only_failed = st.toggle("Only failures")
    with errors_shown():
        _runs(visit, [JobState.FAILED] if only_failed else list(JobState))
    _files(visit)


def _runs(visit: Visit, states: Collection[JobState]) -> None:
    home, user = visit.home, visit.user
    total = job_list.count_jobs(home, user, states)
    if not total:
        st.caption("No run has failed." if len(states) == 1 else "Nothing has been trained yet.")
        return
    names: dict[int | None, str] = {entry.pk: entry.name for entry in list_taxonomies(home)}
    refusal, retried = st.container(), None
    for job, cells in fetched_rows(
        "runs", RUN_COLUMNS, total, partial(job_list.list_jobs, home, user, states)
    ):
        what, asked, state, outcome, last = cells
        what.text(run_name(job) + f"\n{names.get(job.taxonomy_pk, '')}" * (len(names) > 1))
        asked.text(f"{local_time(job.created)}\nby {job.requested_by}")
        state.markdown(BADGES[job.state])
        outcome.text(_outcome(job))
        actions = row_actions(last)
        if job.can_be_retried and actions.button("Retry", key=f"retry-{job.pk}"):
            retried = job
        if actions.button("Details", key=f"details-{job.pk}"):
            _details(visit, job)
    if retried:
        with refusal, errors_shown():
            requests.retry_job(home, user, retried.pk)
            rerun_with("It will run again, on today's reviews.")


def _outcome(job: job_list.Job) -> str:
    if job.state is not JobState.DONE:
        return job.error
    taken = time_taken(job)
    return f"Made version {job.model_version}" + f" in {taken}" * bool(taken)


@st.dialog("Run", width="medium")
def _details(visit: Visit, job: job_list.Job) -> None:
    show_run(visit, job)


def _files(visit: Visit) -> None:
    failed = lookup.failed_documents(visit.home, LISTED_FILES)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Files that could not be read**", width="stretch")
        chosen = failed if len(failed) > 1 and st.button("Read all again") else []
    if not failed:
        st.caption("There are none.")
        return
    if len(failed) == LISTED_FILES:
        st.caption(f"These are the newest {LISTED_FILES:,}.")
    for document, (name, cause, last) in rows("files", FILE_COLUMNS, failed):
        name.text(document.name)
        cause.text(document.problem)
        if row_actions(last).button("Read again", key=f"read-{document.pk}"):
            chosen = [document]
    if chosen:
        retried = extract.retry_reading(visit.home, visit.user, [each.id for each in chosen])
        rerun_with(f"{counted(retried, 'file')} will be read again.")
