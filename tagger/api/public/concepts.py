"""The routes that list, search and import taxonomies for other programs."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, UploadFile
from pydantic import BaseModel, Field

from tagger.api.http.fields import PAGE_SIZE, Limit, Page, page_of
from tagger.domain.search import MAX_QUERY_CHARACTERS
from tagger.domain.taxonomy import concepts as domain
from tagger.files import read_limited
from tagger.services.home import Home
from tagger.services.taxonomy import concept_lists, taxonomies
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, find_taxonomy, load_taxonomy

Name = Annotated[str, Path(description="The taxonomy's name.", examples=["subjects"])]
ConceptId = Annotated[str, Path(description="Percent-encoded.", examples=["535"])]


class Taxonomy(BaseModel):
    name: str = Field(examples=["subjects"])
    revision: int = Field(description="It rises with every edit and release.", examples=[1])
    model_version: int = Field(description="That of the live model; 0 before any training.")
    concepts: int = Field(description="Without the retired ones.", examples=[141])
    max_depth: int = Field(description="The longest path; a root is 1.", examples=[2])


class Taxonomies(BaseModel):
    items: list[Taxonomy]


class Concept(BaseModel):
    id: str = Field(examples=["535"])
    uri: str = Field(description="As in SKOS.", examples=["urn:tagger:concept:subjects:535"])
    label: str = Field(examples=["Optics"])
    notation: str = Field(examples=["535"])
    labels: dict[str, str] = Field(description="By language code.", examples=[{"de": "Optik"}])
    synonyms: dict[str, list[str]] = Field(description="By language code, or by an empty one.")
    notes: dict[str, str] = Field(description="By language code, or by an empty one.")
    parents: list[str] = Field(examples=[["530"]])
    children: list[str] = Field(examples=[[]])
    retired: bool
    merged_into: str = Field(description="The concept that stands for a retired one, or empty.")


class ConceptPage(Page[Concept, str]):
    pass


class Concepts(BaseModel):
    items: list[Concept]


class Imported(BaseModel):
    name: str = Field(examples=["subjects"])
    summary: str = Field(examples=["141 concepts"])
    warnings: list[str]


def _concept(entry: TaxonomyEntry, taxonomy: domain.Taxonomy, concept: domain.Concept) -> Concept:
    uri, children = concept_lists.uri_of(entry, concept.id), taxonomy.children.get(concept.id, [])
    return Concept(**vars(concept), uri=uri, children=children)


def concept_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api/taxonomies", tags=["Taxonomies"])

    def opened(name: str) -> tuple[TaxonomyEntry, domain.Taxonomy]:
        entry = find_taxonomy(home, name)
        return entry, load_taxonomy(home, entry)

    def summary(entry: TaxonomyEntry) -> Taxonomy:
        counts = load_taxonomy(home, entry).counts()
        return Taxonomy.model_validate(vars(entry) | counts | {"model_version": entry.live_version})

    @router.get("")
    def list_taxonomies() -> Taxonomies:
        """All of the home's."""
        return Taxonomies(items=list(map(summary, taxonomies.list_taxonomies(home))))

    @router.post("")
    def import_taxonomy(
        request: Request,
        file: UploadFile,
        name: Annotated[str | None, Query(description="By default, after the file.")] = None,
        dry_run: Annotated[bool, Query(description="Only tells what would change.")] = False,
    ) -> Imported:
        """For admins. Under a name that is taken, the file is a new release of that taxonomy."""
        user, content = request.state.user, read_limited(file.file)
        file_name = file.filename or "taxonomy"
        report = taxonomies.import_taxonomy(home, user, file_name, content, name, dry_run=dry_run)
        return Imported(**vars(report))

    @router.get("/{name}/concepts")
    def list_concepts(
        name: Name,
        retired: Annotated[bool, Query(description="Whether to give retired ones too.")] = False,
        cursor: Annotated[str, Query(description="The `cursor` of the page before.")] = "",
        limit: Limit = PAGE_SIZE,
    ) -> ConceptPage:
        """In the order of their ids."""
        entry, taxonomy = opened(name)
        found = concept_lists.concepts_after(taxonomy, cursor, limit + 1, retired=retired)
        rows, last, more = page_of(found, limit, cursor, lambda concept: concept.id)
        items = [_concept(entry, taxonomy, each) for each in rows]
        return ConceptPage(items=items, cursor=last, more=more)

    @router.get("/{name}/concepts/{id:text}")
    def get_concept(name: Name, id: ConceptId) -> Concept:
        """Also a retired one."""
        entry, taxonomy = opened(name)
        return _concept(entry, taxonomy, concept_lists.find_concept(taxonomy, id))

    @router.get("/{name}/search")
    def search_concepts(
        name: Name,
        query: Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS, examples=["opt"])],
        limit: Limit = 20,
    ) -> Concepts:
        """By the starts of words in labels, synonyms and notations, or by id. The best first."""
        entry, taxonomy = opened(name)
        found = concept_lists.search_concepts(taxonomy, query, limit)
        return Concepts(items=[_concept(entry, taxonomy, each) for each in found])

    return router
