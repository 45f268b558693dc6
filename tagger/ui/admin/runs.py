"""Shows one training or recalibration: its progress while it runs, and then its outcome."""

import streamlit as st

from tagger.domain.jobs import JobKind, JobState
from tagger.services.jobs import job_list
from tagger.services.tagging import versions
from tagger.services.taxonomy.taxonomies import list_taxonomies
from tagger.services.training.requests import request_of
from tagger.ui.admin.curves import show_curve
from tagger.ui.admin.methods import METHODS
from tagger.ui.frame.times import duration, local_time
from tagger.ui.frame.visit import Visit, counted, escape_markdown


def run_name(job: job_list.Job) -> str:
    if job.kind is JobKind.CALIBRATE:
        return "Recalibration"
    return f"Training: {METHODS[request_of(job).method]}"


def time_taken(job: job_list.Job) -> str:
    return duration((job.ended - job.started).total_seconds()) if job.started and job.ended else ""


def show_run(visit: Visit, job: job_list.Job) -> None:
    if job.is_active:
        _following(visit, job.pk)
    else:
        _run(visit, job)


@st.fragment(run_every=1)
def _following(visit: Visit, pk: int) -> None:
    _run(visit, job_list.find_job(visit.home, visit.user, pk))


def _run(visit: Visit, job: job_list.Job) -> None:
    request, taken = request_of(job), time_taken(job)
    facts = [
        f"{local_time(job.created)}, by {job.requested_by}",
        request.encoder and f"encoder {request.encoder}",
        request.force and "promotion forced",
        taken and f"took {taken}",
        job.device and f"on {job.device}",
    ]
    st.markdown(f"**{run_name(job)}**")
    st.caption(" · ".join(escape_markdown(fact) for fact in facts if fact))
    # One slot, so that the curve below keeps its place as the run goes on.
    with st.container():
        if job.is_active:
            _progress(visit, job)
        elif job.state is JobState.DONE:
            _comparison(visit, job)
        elif job.state is JobState.FAILED:
            st.error(f"{escape_markdown(job.error)} The live model was left as it was.")
        else:
            st.info("Cancelled. The live model was left as it was.")
    if job.curve and job.curve.losses:
        show_curve(job.curve, request.method)


def _progress(visit: Visit, job: job_list.Job) -> None:
    stopping = job.state is JobState.CANCELLING
    stage = job.stage + f": {job.fraction:.0%}" * (job.fraction > 0)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.fraction, "Stopping" if stopping else stage or "Waiting to start")
        if st.button("Cancel", key=f"cancel-{job.pk}", disabled=stopping):
            job_list.cancel_job(visit.home, visit.user, job.pk)
    st.caption(_time_left(job))


def _time_left(job: job_list.Job) -> str:
    request, left = request_of(job), job.seconds_left
    if job.state is JobState.CANCELLING:
        return "It stops at the end of its present step."
    if job.state is JobState.QUEUED:
        return "It starts once the worker is up, and any earlier run has ended."
    if job.fine_tuning and left is not None:
        return (
            f"Time left: about {duration(left)} of fine-tuning, or less if it stops gaining. "
            "Calibrating and judging follow."
        )
    said = "Time left: unknown."
    if left is not None:
        said = f"Time left: about {duration(left)} for this step, unknown for the run."
    if request.kind is JobKind.TRAIN and request.method.fine_tunes and not job.curve:
        said += f" Fine-tuning is still to come, for {duration(60 * request.minutes)} at most."
    return said


def _comparison(visit: Visit, job: job_list.Job) -> None:
    entry = next(each for each in list_taxonomies(visit.home) if each.pk == job.taxonomy_pk)
    made = versions.find_model(visit.home, entry, job.model_version)
    verdict = made.verdict
    assert verdict is not None
    if verdict.promote:
        st.success(f"Promoted. {verdict.reason}")
    else:
        st.info(f"Not promoted. {verdict.reason}")
    sides = [
        (f"New model (version {made.version})", verdict.new),
        (f"Live at the time (version {made.rival_version})", verdict.current),
    ]
    for column, (title, scores) in zip(st.columns(2), sides, strict=True):
        if scores:
            side = column.container(gap=None)
            side.metric(title, f"{scores.micro:.1f}")
            side.caption(
                f"Micro-F1 on {counted(verdict.documents, 'held-out review')}; "
                f"macro-F1 {scores.macro:.1f}"
            )
    if job.kind is JobKind.TRAIN and made.effort:
        st.caption(f"Fine-tuned for {made.effort}.")
    if job.kind is JobKind.TRAIN and made.method is not request_of(job).method:
        st.caption(
            "There were too few reviews to fine-tune HPTD, so this is the quick stage alone."
        )
