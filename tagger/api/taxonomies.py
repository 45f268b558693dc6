"""A taxonomy's concepts, as the tree takes them."""

import json
from functools import lru_cache
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from tagger.domain.taxonomy import Concept, Taxonomy
from tagger.services.home import Home
from tagger.services.taxonomies import find_taxonomy, load_taxonomy


def _row(concept: Concept, muted: bool) -> list[Any]:
    """What is empty at the end is left off."""
    labels = {code: label for code, label in concept.labels.items() if label != concept.label}
    synonyms = [name for names in concept.synonyms.values() for name in names]
    rare = [labels or None, synonyms or None, concept.notes or None, muted]
    while rare and not rare[-1]:
        rare.pop()
    return [concept.id, concept.label, concept.parents, concept.notation, *rare]


@lru_cache(maxsize=4)
def _as_json(taxonomy: Taxonomy) -> bytes:
    """Parents come before their children."""
    concepts = taxonomy.concepts.values()
    rows = [_row(each, each.id in taxonomy.never_suggested) for each in concepts]
    languages = sorted({code for each in concepts for code in each.labels} - {""})
    reply = {"languages": languages, "rows": rows}
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()


def taxonomy_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/concepts")
    def concepts(taxonomy: str | None = None) -> Response:
        loaded = load_taxonomy(home, find_taxonomy(home, taxonomy))
        return Response(_as_json(loaded), media_type="application/json")

    return router
