"""The review desk's two pages: the queue, and a single document."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import streamlit as st

from tagger.domain.documents import PAGE_BREAK, ReadState
from tagger.services import library, models, reviews
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.ui.activity import show_backlog, show_worker
from tagger.ui.components import TREE, component, reference
from tagger.ui.links import go_to, link_to
from tagger.ui.visit import Visit, counted

SHOWN_CHARACTERS = 200_000
REVIEWS_TO_CALIBRATE = 500


def draw_counts(visit: Visit) -> None:
    counts = library.count_documents(visit.home, visit.entry)
    st.caption(f"{counts.to_review:,} to review, {counts.reviewed:,} reviewed", width="content")


def draw_queue(visit: Visit) -> None:
    entry = visit.entry
    held = f"held-{entry.pk}"
    skipped: set[str] = st.session_state.setdefault(f"skipped-{entry.pk}", set())
    # An older file that has only now been read must not take the desk from the held one.
    view = reviews.next_to_review(visit.home, entry, skipped, st.session_state.get(held))
    st.session_state[held] = view.document.id if view else None

    def finished(id_: str, how: str) -> None:
        if how == "skipped":
            skipped.add(id_)

    if view is None:
        _empty_queue(visit, skipped)
    else:
        _desk(visit, entry, view, finished, from_queue=True)


def draw_document(visit: Visit) -> None:
    """One that was opened from the Library."""
    if st.session_state.pop("back_to_library", False) or "id" not in st.query_params:
        go_to("Library")
    entry = visit.entry
    view = reviews.view_document(visit.home, entry, st.query_params["id"])

    def finished(id_: str, how: str) -> None:
        st.session_state["back_to_library"] = True

    _desk(visit, entry, view, finished, from_queue=False)


def _desk(
    visit: Visit,
    entry: TaxonomyEntry,
    view: reviews.DocumentView,
    on_finish: Callable[[str, str], None],
    *,
    from_queue: bool,
) -> None:
    turn = st.session_state.get("turn", 0)
    with st.container():
        if not (view.proposal or view.review or view.document.state is ReadState.FAILED):
            _await_proposal(visit, view.document.id)

    def finished(id_: str, how: str) -> None:
        st.session_state["turn"] = turn + 1
        on_finish(id_, how)

    data = _desk_data(visit, entry, view) | {"turn": turn, "fromQueue": from_queue}
    review_desk(entry, data, finished)


def _desk_data(visit: Visit, entry: TaxonomyEntry, view: reviews.DocumentView) -> dict[str, Any]:
    document, proposal, review = view.document, view.proposal, view.review
    taxonomy = load_taxonomy(visit.home, entry)
    text = library.document_text(visit.home, document).body.replace(PAGE_BREAK, "\n\n")
    if len(text) > SHOWN_CHARACTERS:
        text = text[:SHOWN_CHARACTERS] + "\n\n[Only the beginning is shown here.]"
    notices = [document.problem]
    if review:
        how = "Imported" if review.imported else "Reviewed"
        notices.append(f"{how} by {review.author} on {review.created:%Y-%m-%d}.")
    if models.find_model(visit.home, entry).reviews < REVIEWS_TO_CALIBRATE:
        notices.append(
            f"Confidences are estimates until a model is calibrated on {REVIEWS_TO_CALIBRATE} "
            "reviews."
        )
    if view.dispute:
        labels = "; ".join(map(taxonomy.label, view.dispute.labels)) or "no subject"
        notices.append(f"A later import differs. It has: {labels}. Save to settle it.")
    return {
        "document": {
            "id": document.id,
            "name": document.name,
            "title": document.title,
            "pages": document.pages,
            "text": text,
            "hasFile": document.original is not None,
        },
        "proposal": proposal.pk if proposal else 0,
        "suggestions": list(map(asdict, proposal.suggestions)) if proposal else [],
        "sentences": list(map(vars, proposal.evidence)) if proposal else [],
        "review": review.pk if review else 0,
        "labels": review.labels if review else None,
        "retired": {i: taxonomy.label(i) for i in review.labels if i in taxonomy.retired}
        if review
        else {},
        "notices": list(filter(None, notices)),
    }


@st.fragment(run_every=0.5)
def _await_proposal(visit: Visit, id_: str) -> None:
    if reviews.view_document(visit.home, visit.entry, id_).proposal:
        st.rerun()
    st.info("Suggestions are on their way. You can already tag by hand.")
    show_worker(visit)


@st.fragment(run_every=1)
def _empty_queue(visit: Visit, skipped: set[str]) -> None:
    if reviews.next_to_review(visit.home, visit.entry, skipped):
        st.rerun()
    counts = library.count_documents(visit.home, visit.entry)
    show_worker(visit)
    show_backlog(counts)
    if counts.to_review:
        st.info(f"You skipped the {counted(counts.to_review, 'remaining document')}.")
        if st.button("Go through them again"):
            skipped.clear()
            st.rerun()
    elif not counts.pending:
        st.success("Nothing is waiting for review.")
        link_to("Upload", "Upload documents")


def review_desk(
    entry: TaxonomyEntry, data: dict[str, Any], on_finish: Callable[[str, str], None]
) -> None:
    """`on_finish` is called, before the next run, with a document's id and "saved" or "skipped"."""

    def finished() -> None:
        if result := st.session_state["desk"].get("finished"):
            on_finish(result["id"], result["how"])

    desk = component(*TREE, "desk.css", "viewer.js", "evidence.js", "why.js", "desk.js")
    desk(key="desk", data=data | {"taxonomy": reference(entry)}, on_finished_change=finished)
