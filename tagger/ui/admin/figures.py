"""Shows a figure together with what it rests on."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tagger.domain.jobs import JobKind, JobState
from tagger.domain.tagging.ticking import lean_in_words
from tagger.domain.training.quality import FEW_REVIEWS, Estimate
from tagger.domain.training.runs import TrainingRequest
from tagger.services.library.status_counts import count_documents
from tagger.services.training import requests
from tagger.services.training.held_out import HeldOut
from tagger.ui.frame.links import PageId, link_to
from tagger.ui.frame.times import local_time
from tagger.ui.frame.visit import Visit, counted, errors_shown, escape_markdown


def interval(estimate: Estimate) -> str:
    return f"{estimate.low:.1%} to {estimate.high:.1%}"


def show_share(
    place: DeltaGenerator,
    label: str,
    estimate: Estimate,
    meaning: str,
    before: Estimate | None = None,
) -> None:
    """Shows an estimate as a percentage, with its interval and any change from `before`."""
    if not estimate.count:
        show_figure(place, label, "\N{EN DASH}", "Nothing to measure it on yet", meaning)
        return
    change = 100 * (estimate.value - before.value) if before and before.count else 0
    delta = f"{change:+.1f} points" if round(change, 1) else None
    show_figure(place, label, f"{estimate.value:.1%}", interval(estimate), meaning, delta)


def show_figure(
    place: DeltaGenerator, label: str, value: str, note: str, meaning: str, delta: str | None = None
) -> None:
    with place.container(border=True, gap=None, height="stretch"):
        st.metric(label, value, help=meaning)
        st.caption(f"{note} · **{delta}**" if delta else note)


def show_basis(visit: Visit, basis: HeldOut) -> None:
    """Says which model and reviews the figures rest on, and warns if they are few or outdated."""
    model, measurement, count = basis.model, basis.measurement, len(basis.ratings.documents)
    moved = f", thresholds {lean_in_words(model.lean)}" if model.lean else ""
    st.markdown(
        f"Measured on {local_time(measurement.created)}, on **{counted(count, 'held-out review')}**"
        f" that the live model (version {model.version}{moved}) was neither trained nor tuned on. "
        "Ranges are 95% intervals.",
        help="These reviews also decide on promotion. They are only as typical as the documents "
        "that get reviewed, and a reviewer who sees a proposal may be swayed by it.",
    )
    if count < FEW_REVIEWS:
        st.warning(
            "That is too few to say much: trust the ranges, not the figures. About one review in "
            "seven is held out for this."
        )
    if not model.manifest:
        st.info("This is the starter model. Recalibrating gives it thresholds of its own.")
        _offer_recalibration(visit)
    elif measurement.revision != visit.entry.revision:
        st.info("The taxonomy has changed since, and any new concepts are not measured yet.")
        _offer_recalibration(visit)


def show_unmeasured(visit: Visit) -> None:
    """Says why the live model has no figures yet, and offers the next step."""
    if not count_documents(visit.home, visit.entry).reviewed:
        st.info("There is nothing to measure the model on until documents are reviewed.")
        link_to(PageId.REVIEW, "Go to the review queue")
        return
    st.info(
        "The live model has not been measured on held-out reviews. Recalibrating does that. "
        "About one review in seven is held out, so the first few may leave nothing to measure on."
    )
    _offer_recalibration(visit)


def _offer_recalibration(visit: Visit) -> None:
    job = requests.latest_job(visit.home, visit.entry)
    if job and job.is_active:
        _await_run(visit)
        return
    if job and job.state is JobState.FAILED:
        st.error(f"The last run failed. {escape_markdown(job.error)}")
    if st.button("Recalibrate"):
        with errors_shown():
            requests.request_job(
                visit.home, visit.user, visit.entry, TrainingRequest(JobKind.CALIBRATE)
            )
            st.rerun()


@st.fragment(run_every=1)
def _await_run(visit: Visit) -> None:
    job = requests.latest_job(visit.home, visit.entry)
    if job is None or not job.is_active:
        st.rerun()
    st.progress(job.fraction, f"A run is under way: {job.stage or 'Waiting to start'}", width=480)
