"""Shows how automatic tags compare with the blind reviews of their sample."""

import streamlit as st

from tagger.domain.training.quality import Agreement
from tagger.services.auto_accept import policy
from tagger.services.auto_accept.policy import NEWEST_BLIND, AutoAcceptStatus, Promise
from tagger.ui.admin.figures import show_figure, show_share
from tagger.ui.frame.times import local_time
from tagger.ui.frame.visit import Visit, counted, errors_shown, escape_markdown, rerun_with

PRECISION = (
    "Of the most specific automatic tags, the share that the review has, or implies by a narrower "
    "tag. Ancestors earn nothing."
)
RECALL = "Of the review's most specific tags, the share that the automatic tags have or imply."


def draw(visit: Visit, status: AutoAcceptStatus) -> None:
    st.markdown("##### Checked by blind reviews")
    promise = status.promises[0]
    if len(status.promises) > 1:
        by_pk = {each.pk: each for each in status.promises}
        pk = st.selectbox("Promise", by_pk, format_func=lambda pk: _name(by_pk[pk]), width=640)
        promise = by_pk[pk]
    else:
        st.markdown(escape_markdown(_name(promise)))
    record = policy.promise_record(visit.home, visit.user, visit.entry, promise)
    accepted, checked, right, found = st.columns(4)
    unread, blind = f"{record.unread:,} stay unread", record.blind
    show_figure(accepted, "Accepted", f"{record.accepted:,}", unread, "Under this promise.")
    show_figure(
        checked,
        "Blind reviews",
        f"{blind.documents:,}",
        f"{status.awaited:,} awaited in all",
        f"Made without seeing the automatic tags. The newest {NEWEST_BLIND} count.",
    )
    show_share(right, "Blind precision", blind.precision, PRECISION)
    show_share(found, "Blind recall", blind.recall, RECALL)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_verdict(promise, blind), width="stretch")
        if record.unread:
            _withdrawal(visit, promise, record.unread)


def _name(promise: Promise) -> str:
    return (
        f"{promise.precision}% with a sample of {promise.sample}%, promised by {promise.author}, "
        f"{local_time(promise.created)}"
    )


def _verdict(promise: Promise, blind: Agreement) -> str:
    promised = f"the promised {promise.precision}%"
    if not blind.documents:
        return "No blind review is done yet. The review queue hands them out among the others."
    if 100 * blind.precision.low >= promise.precision:
        return f"**Kept:** the whole range lies above {promised}."
    if policy.is_broken(promise, blind):
        return f"**Broken:** the whole range lies below {promised}."
    return f"**Undecided:** {promised} lies within the range."


def _withdrawal(visit: Visit, promise: Promise, unread: int) -> None:
    with st.popover("Send back to the queue", key=f"withdraw {promise.pk} {unread}"):
        st.write(f"This takes the automatic tags off {counted(unread, 'unread document')}.")
        if st.button("Send them back", type="primary"):
            with errors_shown(), st.spinner("Sending them back"):
                count = policy.withdraw(visit.home, visit.user, visit.entry, promise)
                rerun_with(f"Sent {counted(count, 'document')} back to the review queue.")
