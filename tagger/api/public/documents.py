"""The routes of stored documents."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from tagger.api.http.fields import (
    LARGEST,
    PAGE_SIZE,
    Body,
    Cursor,
    DocumentId,
    Limit,
    Page,
    TaxonomyName,
    page_of,
)
from tagger.api.public.batches import NamedBatch
from tagger.api.public.document_replies import Document, ListedDocument, describe
from tagger.domain.documents import Record, storable, typed_text
from tagger.domain.library import LibraryOrder, LibraryView, Shelf
from tagger.domain.search import MAX_QUERY_CHARACTERS
from tagger.files import read_limited
from tagger.services.documents import bin, lookup
from tagger.services.home import Home
from tagger.services.intake import records, store_file
from tagger.services.library import browsing, facets
from tagger.services.taxonomy.taxonomies import find_taxonomy


class Added(BaseModel):
    id: str = Field(examples=["doc-1"])
    new: bool = Field(description="False if it was stored already.")
    restored: bool = Field(description="Whether it came out of the bin.")


class AddedRecord(Added):
    disputed: bool = Field(description="Its labels differ from a review made here, which stands.")


class NewRecord(Body):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"id": "doc-1", "title": "Optics", "text": "How lenses bend light."}]
        }
    )
    id: str = Field("", max_length=records.MAX_ID_CHARACTERS, description="Else from the text.")
    title: str = ""
    text: str
    language: str = Field("", max_length=100, description="Detected if it is left out.")
    labels: list[str] | None = Field(
        None, description="Concept ids, stored as an imported review. `[]` means that none applies."
    )


class DocumentPage(Page[ListedDocument, int]):
    pass


def document_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["Documents"])

    @router.get("/documents")
    def list_documents(
        search: Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS)] = "",
        status: Shelf = Shelf.ALL,
        branch: Annotated[str | None, Query(description="A concept's id.")] = None,
        proposed: Annotated[bool, Query(description="Whether proposals count in `branch`.")] = True,
        batch: Annotated[
            int | None, Query(ge=0, le=LARGEST, description="Its `pk` in `/api/facets`.")
        ] = None,
        language: str | None = None,
        order: Literal["oldest", "newest"] = "oldest",
        cursor: Cursor = 0,
        limit: Limit = PAGE_SIZE,
        taxonomy: TaxonomyName = None,
    ) -> DocumentPage:
        """With the Library's filters. Adding or binning documents meanwhile shifts no page."""
        language = facets.stored_language(home, language) if language else None
        view = LibraryView(
            search, status, branch or None, proposed, batch, language, LibraryOrder(order)
        )
        found = browsing.documents_after(
            home, find_taxonomy(home, taxonomy), view, cursor, limit + 1
        )
        rows, last, more = page_of(found, limit, cursor, lambda row: row.document.pk)
        return DocumentPage(items=list(map(ListedDocument.of, rows)), cursor=last, more=more)

    @router.post("/documents")
    def add_file(request: Request, file: UploadFile, batch: NamedBatch) -> Added:
        """Replies once the file is on disk. It is read and tagged afterwards."""
        content = read_limited(file.file)
        stored = store_file.add_file(home, request.state.user, file.filename or "", content, batch)
        return Added(id=stored.id, new=stored.is_new, restored=stored.restored)

    @router.post("/records")
    def add_record(
        request: Request, body: NewRecord, batch: NamedBatch, taxonomy: TaxonomyName = None
    ) -> AddedRecord:
        """Stores a text as a document. Its id must not belong to another text."""
        labels = None if body.labels is None else tuple(body.labels)
        entry = None if labels is None else find_taxonomy(home, taxonomy)
        text = typed_text(body.title, body.text)
        record = Record(storable(body.id).strip(), text, storable(body.language), labels)
        stored, disputed = records.add_record(home, request.state.user, entry, record, batch)
        return AddedRecord(
            id=stored.id, new=stored.is_new, restored=stored.restored, disputed=disputed
        )

    @router.get("/documents/{id:text}")
    def get_document(
        id: DocumentId,
        text: Annotated[bool, Query(description="Whether to give its whole text.")] = False,
        taxonomy: TaxonomyName = None,
    ) -> Document:
        """With its suggestions and its review."""
        return describe(home, id, taxonomy, with_text=text)

    @router.post("/documents/{id:text}/bin", status_code=204)
    def bin_document(id: DocumentId) -> None:
        """It then counts for nothing, in every taxonomy, until it is restored."""
        bin.move_to_bin(home, [lookup.find_document(home, id).pk])

    @router.post("/documents/{id:text}/restore", status_code=204)
    def restore_document(id: DocumentId) -> None:
        """Takes it out of the bin, with its reviews."""
        bin.restore(home, [lookup.find_document(home, id).pk])

    return router
