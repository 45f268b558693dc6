"""The admin's view of the model: starting a run, its progress, its result and the history."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tagger.domain.training import JobKind, JobRequest, JobState, Method
from tagger.services import jobs, models
from tagger.services.library import count_documents
from tagger.settings import encoder_name
from tagger.ui.visit import Visit, counted, errors_shown, plain, rerun_with

METHODS = {
    Method.HPTD: "HPTD",
    Method.QUICK: "Quick stage only",
    Method.HPTD_PAPER: "HPTD, the paper's form",
    Method.DPT: "DPT",
    Method.HAN: "HAN",
    Method.LINEAR_CLS: "Linear + CLS",
    Method.LINEAR_MEAN: "Linear + mean",
    Method.LINEAR_CONCAT: "Linear + concat",
    Method.MULTI_LEVEL: "Multi-level",
    Method.GRU_CLS: "GRU + CLS",
}
ENDED = (JobState.DONE, JobState.FAILED, JobState.CANCELLED)


def minutes_input(place: DeltaGenerator, label: str, value: float) -> float:
    return place.number_input(label, 0.1, 1440.0, float(value), 1.0, format="%g", key=label)


def draw(visit: Visit) -> None:
    entry = visit.entry
    live, job = models.find_model(visit.home, entry), jobs.latest_job(visit.home, entry)
    reviewed = count_documents(visit.home, entry).reviewed
    on_encoder = f", on {plain(live.encoder)}" if live.encoder else ""
    st.markdown(f"**Live model:** {_name(live)}{on_encoder}")
    controls, result = st.columns([2, 3], gap="medium", border=True)
    with controls:
        st.markdown(f"**Learn from {counted(reviewed, 'review')}**")
        left, right = st.columns(2)
        method = left.selectbox("Method", list(METHODS), format_func=METHODS.__getitem__)
        minutes = minutes_input(right, "Minutes, at most", 10)
        encoder = st.text_input(
            "Encoder: a hub name or a folder",
            placeholder="HAN has none" if method is Method.HAN else "The live model's",
            disabled=method is Method.HAN,
        ).strip()
        published = False
        if not method.uses_quick_stage:
            published = st.checkbox("Train as its paper did, which takes hours or a GPU")
            st.caption(
                "A published method needs many reviews, and learns of new reviews and concepts "
                "only when it is trained again."
            )
        idle = reviewed > 0 and (job is None or job.state in ENDED)
        with st.container(horizontal=True):
            train = st.button("Retrain now", type="primary", disabled=not idle)
            calibrate = st.button("Recalibrate", disabled=not idle)
        if train or calibrate:
            kind = JobKind.TRAIN if train else JobKind.CALIBRATE
            request = JobRequest(
                kind,
                method,
                encoder_name(encoder) if encoder else None,
                minutes,
                published=published,
            )
            with errors_shown():
                jobs.request_job(visit.home, visit.user, entry, request)
                st.rerun()
    with result:
        _latest_run(visit, _phase(job))
    _history(visit)


def _name(model: models.ModelEntry) -> str:
    kind = METHODS[model.method] if model.version else "starter, untrained"
    return f"version {model.version} ({kind})"


def _phase(job: jobs.Job | None) -> tuple[int, bool] | None:
    return (job.pk, job.state in ENDED) if job else None


@st.fragment(run_every=1)
def _latest_run(visit: Visit, drawn: tuple[int, bool] | None) -> None:
    job = jobs.latest_job(visit.home, visit.entry)
    if _phase(job) != drawn:
        st.rerun()
    if job is None:
        st.write("No run yet. Each new model is compared here with the current one.")
        return
    what = "Training" if job.request.kind is JobKind.TRAIN else "Recalibration"
    st.markdown(f"**{what}**, {job.created:%Y-%m-%d %H:%M} UTC, by {plain(job.requested_by)}")
    if job.state is JobState.FAILED:
        st.error(f"{plain(job.error)} The live model is unchanged.")
    elif job.state is JobState.CANCELLED:
        st.info("Cancelled. The live model is unchanged.")
    elif job.state is JobState.DONE:
        _comparison(job, models.find_model(visit.home, visit.entry, job.model_version))
    else:
        stage = "Stopping" if job.state is JobState.CANCELLING else job.stage or "Waiting to start"
        st.progress(job.fraction, stage + f": {job.fraction:.0%}" * (job.fraction > 0))
        if st.button("Cancel"):
            jobs.cancel_job(visit.home, visit.user, job.pk)


def _comparison(job: jobs.Job, made: models.ModelEntry) -> None:
    verdict = made.verdict
    assert verdict is not None
    sides = [
        (f"New model (version {made.version})", verdict.new),
        (f"Current at the time (version {made.rival_version})", verdict.current),
    ]
    for column, (title, scores) in zip(st.columns(2), sides, strict=True):
        if scores:
            column.metric(title, f"{scores.micro:.1f}")
            column.caption(
                f"Micro-F1 on {counted(verdict.documents, 'held-out review')}; "
                f"macro-F1 {scores.macro:.1f}"
            )
    if verdict.promote:
        st.success(f"Promoted. {verdict.reason}")
    else:
        st.info(f"Not promoted. {verdict.reason}")
    if job.request.kind is JobKind.TRAIN and made.effort:
        st.caption(f"Fine-tuned for {made.effort}.")
    if job.request.kind is JobKind.TRAIN and made.method is not job.request.method:
        st.caption(
            "There were too few reviews to fine-tune HPTD, so this is the quick stage alone."
        )


def _history(visit: Visit) -> None:
    entry = visit.entry
    history = models.model_history(visit.home, entry)
    others = {
        _name(model): model.version for model in history if model.version != entry.live_version
    }
    if not others:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Another model", list(others), width=280)
        if st.button("Restore"):
            models.restore_model(visit.home, visit.user, entry, others[chosen])
            rerun_with(
                f"Version {others[chosen]} is live. Waiting documents are being tagged again."
            )
    st.dataframe([_row(model, entry.live_version) for model in history], placeholder="")


def _row(model: models.ModelEntry, live_version: int) -> dict[str, object]:
    verdict = model.verdict
    declined = verdict and not verdict.promote
    return {
        "Version": model.version,
        "Status": "Live"
        if model.version == live_version
        else "Not promoted"
        if declined
        else "Earlier",
        "Method": METHODS[model.method] if model.version else "Starter",
        "Made (UTC)": f"{model.created:%Y-%m-%d %H:%M}" if model.created else "",
        "Reviews": model.reviews,
        "Held out": verdict.documents if verdict else None,
        "Micro-F1": verdict.new.micro if verdict and verdict.new else None,
        "Its rival's": verdict.current.micro if verdict and verdict.current else None,
    }
