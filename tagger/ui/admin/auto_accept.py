"""The Automatic acceptance tab: its state, and the choice of a precision to promise."""

import altair as alt
import streamlit as st

from tagger.services.auto_accept import policy
from tagger.services.auto_accept.policy import (
    MOST_AWAITED,
    PRECISIONS,
    SAMPLES,
    AutoAcceptStatus,
    PossiblePromises,
    Promise,
    PromiseState,
)
from tagger.ui.admin import blind_reviews, charts
from tagger.ui.admin.figures import show_basis, show_share, show_unmeasured
from tagger.ui.frame.visit import Visit, counted, errors_shown, rerun_with

USUAL_PRECISION, USUAL_SAMPLE = 90, 10


def draw(visit: Visit) -> None:
    status = policy.current_status(visit.home, visit.user, visit.entry)
    last = next(iter(status.promises), None)
    with st.container(horizontal=True, vertical_alignment="center"):
        _state(status, last)
        if last and last.state is not PromiseState.ENDED and st.button("Switch off"):
            policy.switch_off(visit.home, visit.user, visit.entry)
            rerun_with("Automatic acceptance is off. Accepted documents keep their tags.")
    if status.promises:
        blind_reviews.draw(visit, status)
    st.markdown("##### What can be promised")
    if status.possible:
        show_basis(visit, status.possible.basis)
        _choice(visit, status.possible, last)
    else:
        show_unmeasured(visit)


def _state(status: AutoAcceptStatus, last: Promise | None) -> None:
    if last is None or last.state is PromiseState.ENDED:
        st.info(
            "**Off.** When it is on, the surest proposals are accepted unread. Their tags are "
            "marked as automatic and never teach the model, and a random sample is reviewed blind."
        )
    elif last.state is PromiseState.BROKEN:
        st.error(
            f"**Paused.** Blind reviews showed a precision below the promised {last.precision}%. "
            "Nothing is accepted until you switch it on again. Retrain first, or promise less."
        )
    elif not (status.possible and status.possible.cut_for(last.precision)):
        st.warning(
            f"**Paused.** No held-out reviews show that the live model reaches {last.precision}%. "
            "Acceptance resumes by itself when a training or recalibration shows that."
        )
    elif status.awaited >= MOST_AWAITED:
        st.warning(
            f"**Waiting.** {status.awaited:,} blind reviews are in the review queue. "
            "Acceptance goes on as they are done."
        )
    else:
        st.success(
            f"**On**, at a precision of {last.precision}% or more. {last.sample}% of the accepted "
            "documents go to blind review."
        )


def _percent(label: str, allowed: range, value: int, last: Promise | None) -> int:
    key = f"{label} {last.pk if last else 0}"
    return st.number_input(label, allowed[0], allowed[-1], value, key=key, width=200)


@st.fragment
def _choice(visit: Visit, possible: PossiblePromises, last: Promise | None) -> None:
    saved = (last.precision, last.sample) if last else (USUAL_PRECISION, USUAL_SAMPLE)
    on = last is not None and last.state is PromiseState.ON
    with st.container(horizontal=True, vertical_alignment="bottom"):
        precision = _percent("Precision, at least (%)", PRECISIONS, saved[0], last)
        sample = _percent("Blind sample (%)", SAMPLES, saved[1], last)
        cut = possible.cut_for(precision)
        idle = cut is None or (on and (precision, sample) == saved)
        pressed = st.button("Change" if on else "Switch on", type="primary", disabled=idle)
    if pressed:
        with errors_shown():
            policy.switch_on(visit.home, visit.user, visit.entry, precision, sample)
            rerun_with(f"Automatic acceptance is on, at {precision}%.")
    if cut is None:
        most = f"They can assure {possible.highest}% at most."
        if possible.highest not in PRECISIONS:
            most = f"They cannot assure even {PRECISIONS.start}%."
        st.warning(
            f"The held-out reviews are too few, or too often disagree with the model, to assure "
            f"{precision}%. {most}"
        )
    else:
        share, right, found = st.columns(3)
        show_share(share, "Documents accepted", cut.share, "The share of the held-out documents.")
        show_share(right, "Their precision", cut.agreement.precision, blind_reviews.PRECISION)
        show_share(found, "Their recall", cut.agreement.recall, blind_reviews.RECALL)
        waiting = policy.count_passing(visit.home, visit.user, visit.entry, cut)
        st.caption(
            f"On the {counted(cut.agreement.documents, 'held-out document')} that pass, counting "
            f"only the most specific tags. Unread, they would lose "
            f"{1 - cut.agreement.recall.value:.0%} of the tags that reviewers gave. The promise "
            f"rests on the low end of the precision's range. Of the documents that wait now, "
            f"{waiting:,} would pass."
        )
    _curve(possible, precision)


def _curve(possible: PossiblePromises, chosen: int) -> None:
    rows = [
        charts.point(name, share, Promised=precision)
        for precision in PRECISIONS
        if (cut := possible.cut_for(precision))
        for name, share in [
            ("Documents accepted", cut.share),
            ("Their recall", cut.agreement.recall),
        ]
    ]
    if rows:
        scale = alt.Scale(domain=[PRECISIONS.start, PRECISIONS.stop])
        axis = alt.Axis(labelExpr="datum.value + '%'", tickCount=10)
        x = alt.X("Promised:Q", title="Promised precision", scale=scale, axis=axis)
        chart = charts.bands(rows, x, None) + charts.guide([{"Promised": chosen}], x="Promised:Q")
        charts.show(chart, "The share of documents accepted at each promised precision")
