"""The Training tab: starting a run, following it, and the history of models."""

from dataclasses import replace

import streamlit as st

from tagger.domain.jobs import JobKind
from tagger.domain.tagging.ticking import lean_in_words
from tagger.domain.training.runs import TrainingRequest
from tagger.services.library.status_counts import count_documents
from tagger.services.tagging import versions
from tagger.services.tagging.worker_report import worker_report
from tagger.services.training import requests
from tagger.ui.admin.methods import method_name, training_fields
from tagger.ui.admin.runs import show_run
from tagger.ui.frame.activity import rerun_on_change, show_worker
from tagger.ui.frame.rows import row_actions, rows
from tagger.ui.frame.times import local_time
from tagger.ui.frame.visit import Visit, counted, errors_shown, escape_markdown, rerun_with

COLUMNS = {
    "Version": 1.7,
    "Method": 3.4,
    "Made": 2,
    "Reviews": 1,
    "Micro-F1 on held-out reviews": 3.4,
    "": 1.1,
}


def draw(visit: Visit) -> None:
    def phase() -> object:
        job = requests.latest_job(visit.home, visit.entry)
        return visit.entry.live_version, job and (job.pk, job.is_active)

    rerun_on_change(phase)
    _worker(visit)
    job = requests.latest_job(visit.home, visit.entry)
    controls, result = st.columns([2, 3], gap="medium", border=True)
    with controls:
        _controls(visit, busy=bool(job and job.is_active))
    with result:
        if job:
            show_run(visit, job)
        else:
            st.markdown("**No run yet**")
            st.caption(
                "A run shows its progress and its losses here. The new model is then compared "
                "with the live one on held-out reviews, and replaces it unless it is worse."
            )
    _history(visit)


@st.fragment(run_every=2)
def _worker(visit: Visit) -> None:
    live, report = versions.find_model(visit.home, visit.entry), worker_report(visit.home)
    on_encoder = f", on {escape_markdown(live.encoder)}" if live.encoder else ""
    device = escape_markdown(report.device) or "the worker has not started yet"
    st.markdown(
        f"**Live model:** version {live.version} ({method_name(live)}){on_encoder}  \n"
        f"**Device for tagging:** {device}"
    )
    if report.advice:
        st.warning(escape_markdown(report.advice))
    show_worker(visit)


def _controls(visit: Visit, *, busy: bool) -> None:
    reviewed = count_documents(visit.home, visit.entry).reviewed
    st.markdown(f"**Learn from {counted(reviewed, 'review')}**")
    request = training_fields("now", TrainingRequest(JobKind.TRAIN))
    if not request.method.uses_quick_stage:
        published = st.checkbox("Train as its paper did, which takes hours or a GPU")
        request = replace(request, published=published)
        st.caption(
            "A published method needs many reviews, and learns of new reviews and concepts "
            "only when it is trained again."
        )
    with st.container(horizontal=True):
        train = st.button("Train now", type="primary", disabled=busy or not reviewed)
        calibrate = st.button("Recalibrate", disabled=busy or not reviewed)
    st.caption(
        "The minutes bound fine-tuning, not the encoding before it. Recalibrating only retunes "
        "the live model's confidences and thresholds, and is much quicker."
        if reviewed
        else "There is nothing to learn from until a document is reviewed."
    )
    if train or calibrate:
        with errors_shown():
            chosen = request if train else TrainingRequest(JobKind.CALIBRATE)
            requests.request_job(visit.home, visit.user, visit.entry, chosen)
            st.rerun()


def _history(visit: Visit) -> None:
    entry = visit.entry
    st.markdown("**Models**")
    for model, cells in rows("models", COLUMNS, versions.model_history(visit.home, entry)):
        version, method, made, reviews, scores, actions = cells
        live, verdict = model.version == entry.live_version, model.verdict
        declined = " :gray-badge[Not promoted]" if verdict and not verdict.promote else ""
        version.markdown(f"{model.version}{' :green-badge[Live]' if live else declined}")
        encoder = model.encoder.replace("\\", "/").rpartition("/")[2]
        lean = f"thresholds {lean_in_words(model.lean)}" if model.lean else ""
        method.text(" · ".join(filter(None, [method_name(model), encoder, lean])))
        made.text(local_time(model.created, ""))
        reviews.text(f"{model.reviews:,}")
        scores.text(_scores(model))
        if not live and row_actions(actions).button("Restore", key=f"restore-{model.version}"):
            versions.restore_model(visit.home, visit.user, entry, model.version)
            rerun_with(f"Version {model.version} is live. Waiting documents get new suggestions.")


def _scores(model: versions.ModelEntry) -> str:
    """Describes a model's micro-F1 beside its rival's, as each was measured on other reviews."""
    verdict = model.verdict
    if not (verdict and verdict.new):
        return "Not measured"
    own = f"{verdict.new.micro:.1f} on {verdict.documents:,}"
    if verdict.current is None:
        return own
    return f"{own}; version {model.rival_version} had {verdict.current.micro:.1f}"
