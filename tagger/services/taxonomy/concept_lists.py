"""Lists and searches a taxonomy's concepts for other programs."""

import heapq
from bisect import bisect_right
from functools import lru_cache
from itertools import islice

from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.domain.taxonomy.name_search import folded, typed_parts
from tagger.errors import NotFoundError
from tagger.services.taxonomy.taxonomies import TaxonomyEntry


def uri_of(entry: TaxonomyEntry, id_: str) -> str:
    from tagger.formats.taxonomies.writing import concept_uri  # slow to import

    return concept_uri(entry.name, id_)


def find_concept(taxonomy: Taxonomy, id_: str) -> Concept:
    if id_ not in taxonomy:
        raise NotFoundError(f"There is no concept with the id {id_}.")
    return taxonomy.everything[id_]


@lru_cache(maxsize=4)
def _sorted_ids(taxonomy: Taxonomy) -> list[str]:
    return sorted(taxonomy.everything)


def concepts_after(taxonomy: Taxonomy, cursor: str, most: int, *, retired: bool) -> list[Concept]:
    """Lists concepts in the order of their ids, which no edit changes, after the id `cursor`."""
    ids = _sorted_ids(taxonomy)
    later = (taxonomy.everything[ids[at]] for at in range(bisect_right(ids, cursor), len(ids)))
    return list(islice((each for each in later if retired or not each.retired), most))


@lru_cache(maxsize=4)
def _wordings(taxonomy: Taxonomy) -> list[tuple[str, str]]:
    """Lists each name and notation as folded words, a space before each, with its concept's id."""
    return [
        (f" {folded(name)}", each.id)
        for each in taxonomy.concepts.values()
        for name in (*each.names, each.notation)
    ]


def search_concepts(taxonomy: Taxonomy, query: str, most: int) -> list[Concept]:
    """Finds the concepts with a name in which each typed word starts a word.

    Names that start as the query does come first, and then short ones.
    """
    words = [f" {word}" for word in typed_parts(query)]
    typed, ranks = "".join(words), {query: (False, 0)} if query in taxonomy.concepts else {}
    for name, id_ in _wordings(taxonomy) if words else ():
        if words[0] in name and all(word in name for word in words):
            rank = not name.startswith(typed), len(name)
            ranks[id_] = min(rank, ranks.get(id_, rank))
    return [taxonomy.concepts[id_] for id_ in heapq.nsmallest(most, ranks, ranks.__getitem__)]
