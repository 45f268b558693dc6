"""How the routes describe a document."""

from typing import Self

from pydantic import BaseModel, Field

from tagger.domain.documents import ReadState
from tagger.domain.tagging.suggestions import Suggestion, WeightedSentence
from tagger.services.documents import lookup
from tagger.services.home import Home
from tagger.services.library.browsing import DocumentWithTags
from tagger.services.library.current_tags import TagOrigin
from tagger.services.review import reviews
from tagger.services.taxonomy.taxonomies import find_taxonomy_if_any, load_taxonomy


class _Basics(BaseModel):
    id: str = Field(examples=["doc-1"])
    name: str = Field(description="Its file's name, or a record's id.", examples=["optics.pdf"])
    title: str = Field(examples=["Optics"])
    language: str = Field(description="An ISO 639 code, or empty.", examples=["en"])
    pages: int = Field(description="0 for a format without pages.")
    state: ReadState
    problem: str = Field(description="Why it failed, or a warning.", examples=[""])
    labels: list[str] = Field(description="The reviewed concept ids, most specific only.")
    automatic: list[str] = Field(description="The ids accepted unread, until it is reviewed.")


class ListedDocument(_Basics):
    status: str = Field(
        description="`to-review`, `reviewed` or `automatic`; else its `state`.",
        examples=["to-review"],
    )
    proposed: list[str] = Field(description="The ticked suggestions, while it has no other tags.")

    @classmethod
    def of(cls, row: DocumentWithTags) -> Self:
        tags = {row.current.origin: list(row.current.tags)}
        return cls(
            **vars(row.document),
            problem=row.document.problem,
            status=row.status,
            labels=tags.get(TagOrigin.REVIEWED, []),
            automatic=tags.get(TagOrigin.AUTOMATIC, []),
            proposed=tags.get(TagOrigin.PROPOSED, []),
        )


class Document(_Basics):
    tags: list[Suggestion] = Field(
        description="Suggestions. Empty until it is tagged, and while it awaits a blind review."
    )
    sentences: list[WeightedSentence] = Field(description="Those that HAN weighed most.")
    note: str = Field(description="The review's.")
    proposal: int = Field(description="The number of the suggestions; 0 for none.")
    review: int = Field(description="The number of the review; 0 for none.")
    text: str | None = Field(description="Null unless it was asked for. A form feed ends a page.")


def describe(home: Home, id_: str, taxonomy: str | None, *, with_text: bool = False) -> Document:
    """Builds the reply for one document, with its suggestions and its review."""
    labels: list[str] = []
    if entry := find_taxonomy_if_any(home, taxonomy):
        view = reviews.view_document(home, entry, id_).as_shown()
        # A move or a merge can have put one tag above another.
        current = view.review or view.automatic
        labels = load_taxonomy(home, entry).most_specific(current.labels if current else ())
    else:
        view = reviews.DocumentView(lookup.find_document(home, id_))
    document, proposal, review = view.document, view.proposal, view.review
    return Document(
        **vars(document),
        problem=document.problem,
        tags=proposal.suggestions if proposal else [],
        sentences=proposal.evidence if proposal else [],
        labels=labels if review else [],
        automatic=[] if review else labels,
        note=review.note if review else "",
        proposal=proposal.pk if proposal else 0,
        review=review.pk if review else 0,
        text=lookup.document_text(home, document).body if with_text else None,
    )
