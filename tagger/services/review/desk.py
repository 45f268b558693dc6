"""What a reviewer is shown of a document."""

from collections.abc import Sequence
from dataclasses import dataclass

from tagger.domain import reviews
from tagger.domain.tagging.suggestions import Suggestion, WeightedSentence, offered
from tagger.services.documents.lookup import Document, document_text
from tagger.services.home import Home
from tagger.services.review.corrections import SHOWN_CHARACTERS
from tagger.services.review.reviews import view_document
from tagger.services.tagging.versions import find_model
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.review import history
from tagger.storage.review.reviews import Review

REVIEWS_TO_CALIBRATE = 500


@dataclass(frozen=True)
class Sheet:
    """All that the review desk shows of one document."""

    taxonomy: TaxonomyEntry
    document: Document
    problem: str
    text: str
    text_is_cut: bool
    proposal: int  # 0 for none
    suggestions: list[Suggestion]
    sentences: list[WeightedSentence]
    stale: bool
    blind: bool
    calibrated_at: int | None  # the reviews it takes, while confidences are estimates
    review: Review | None
    disputes: Sequence[Review]
    automatic: Review | None
    requested: list[str]
    retired: dict[str, str]  # the labels of the tags that are not in the tree


@dataclass(frozen=True)
class DocumentHistory:
    events: list[history.HistoryEvent]
    retired: dict[str, str]


def open_sheet(home: Home, entry: TaxonomyEntry, id_: str, *, with_text: bool = True) -> Sheet:
    view, taxonomy = view_document(home, entry, id_).as_shown(), load_taxonomy(home, entry)
    proposal = view.proposal
    text = document_text(home, view.document).body if with_text else ""
    tags = [tag for each in (view.review, *view.disputes) if each for tag in each.labels]
    is_estimate = find_model(home, entry).reviews < REVIEWS_TO_CALIBRATE
    return Sheet(
        taxonomy=entry,
        document=view.document,
        problem=view.document.problem,
        text=text[:SHOWN_CHARACTERS],
        text_is_cut=len(text) > SHOWN_CHARACTERS,
        proposal=proposal.pk if proposal else 0,
        suggestions=offered(taxonomy, proposal.suggestions if proposal else ()),
        sentences=proposal.evidence if proposal else [],
        stale=view.stale,
        blind=view.blind,
        calibrated_at=REVIEWS_TO_CALIBRATE if is_estimate else None,
        review=view.review,
        disputes=view.disputes,
        automatic=view.automatic,
        requested=taxonomy.after_merges(view.requested),
        retired={tag: taxonomy.label(tag) for tag in tags if tag in taxonomy.retired},
    )


def document_history(home: Home, entry: TaxonomyEntry, id_: str) -> DocumentHistory:
    view, taxonomy = view_document(home, entry, id_), load_taxonomy(home, entry)
    with home.database.read() as connection:
        events = history.events(connection, entry.pk, view.document.pk, SHOWN_CHARACTERS)
    if view.blind:
        events = [event for event in events if event.kind is not reviews.Happening.AUTOMATIC]
    tags = {decision.concept for event in events for decision in event.decisions}
    return DocumentHistory(
        events, {tag: taxonomy.label(tag) for tag in tags if tag in taxonomy.retired}
    )
