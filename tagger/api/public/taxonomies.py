"""The routes that serve a whole taxonomy: as the pages' tree takes it, and as a file."""

from contextlib import suppress
from functools import lru_cache
from typing import Literal
from urllib.parse import quote

from fastapi import APIRouter
from fastapi.responses import Response
from pydantic_core import to_json

from tagger.api.http.fields import TaxonomyName, download
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.errors import TaggerError
from tagger.services.home import Home
from tagger.services.taxonomy import files
from tagger.services.taxonomy.taxonomies import find_taxonomy, list_taxonomies, load_taxonomy

# Each concept's row as it was last sent, since a revision shares most concepts with the one before.
_sent: dict[str, tuple[Concept, bool, bytes]] = {}


def _row(concept: Concept, muted: bool) -> bytes:
    """Encodes a concept as a JSON array for the tree. What is empty at the end is left off."""
    if (sent := _sent.get(concept.id)) and sent[0] is concept and sent[1] == muted:
        return sent[2]
    labels = {code: label for code, label in concept.labels.items() if label != concept.label}
    synonyms = [name for names in concept.synonyms.values() for name in names]
    rare = [labels or None, synonyms or None, concept.notes or None, muted]
    while rare and not rare[-1]:
        rare.pop()
    row = to_json([concept.id, concept.label, concept.parents, concept.notation, *rare])
    _sent[concept.id] = concept, muted, row
    return row


@lru_cache(maxsize=4)
def _as_json(taxonomy: Taxonomy) -> bytes:
    """Encodes a taxonomy for the tree, with parents before their children."""
    concepts, muted = taxonomy.concepts.values(), taxonomy.never_suggested
    rows = b",".join([_row(each, each.id in muted) for each in concepts])
    languages = sorted({code for each in concepts for code in each.labels} - {""})
    merged = [(each.id, each.merged_into) for each in taxonomy.retired.values() if each.merged_into]
    parts = to_json(languages), to_json(merged), rows
    return b'{"languages":%s,"merged":%s,"rows":[%s]}' % parts


def prepare_trees(home: Home) -> None:
    """Encodes every taxonomy's tree ahead, which spares the first visitor the wait.

    If it fails, so will the page, which then says why.
    """
    with suppress(TaggerError):
        for entry in list_taxonomies(home):
            _as_json(load_taxonomy(home, entry))


def taxonomy_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/concepts", include_in_schema=False)
    def concepts(taxonomy: str | None = None) -> Response:
        loaded = load_taxonomy(home, find_taxonomy(home, taxonomy))
        return Response(_as_json(loaded), media_type="application/json")

    @router.get(
        "/taxonomy/export",
        tags=["Taxonomies"],
        response_class=Response,
        responses=download("text/turtle", "text/csv"),
    )
    def export_taxonomy(format: Literal["skos", "csv"], taxonomy: TaxonomyName = None) -> Response:
        """With the edits made here, and the retired concepts."""
        file = files.export_taxonomy(home, find_taxonomy(home, taxonomy), format)
        headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.file_name)}"}
        return Response(file.content, 200, headers, file.media_type)

    return router
