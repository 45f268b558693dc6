"""What the Taxonomy page shows of a taxonomy and its concepts."""

from dataclasses import dataclass

from tagger.domain.taxonomy.concepts import Concept, Muted
from tagger.domain.taxonomy.edits import known
from tagger.domain.taxonomy.name_search import folded, typed_parts
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.taxonomy import concept_edits, concept_requests, concept_use
from tagger.storage.taxonomy.concept_edits import LoggedEdit

LISTED_AT_ONCE = 50


@dataclass(frozen=True)
class Overview:
    revision: int
    counts: dict[str, int]
    retired: int
    open_requests: int


@dataclass(frozen=True)
class Details:
    concept: Concept
    revision: int
    names: dict[str, str]  # of the concepts that it refers to, which may be retired
    merged_here: list[str]
    muted_above: list[str]  # the branches that keep it from being suggested
    use: concept_use.ConceptUse
    use_of_branch: concept_use.ConceptUse
    history: list[LoggedEdit]


@dataclass(frozen=True)
class RetiredConcept:
    id: str
    label: str
    successor: str | None  # its label
    reviews: int


def overview(home: Home, entry: TaxonomyEntry) -> Overview:
    taxonomy = load_taxonomy(home, entry)
    with home.database.read() as connection:
        requests = concept_requests.count_open(connection, entry.pk)
    return Overview(entry.revision, taxonomy.counts(), len(taxonomy.retired), requests)


def concept_details(home: Home, entry: TaxonomyEntry, id_: str) -> Details:
    taxonomy = load_taxonomy(home, entry)
    concept = known(taxonomy, id_)
    merged = [each.id for each in taxonomy.retired.values() if each.merged_into == id_]
    above = sorted(taxonomy.ancestors([id_]))
    muted = [each for each in above if taxonomy.concepts[each].muted == Muted.BRANCH]
    named = [*concept.parents, concept.merged_into, *merged, *muted]
    with home.database.read() as connection:
        return Details(
            concept,
            entry.revision,
            {each: taxonomy.label(each) for each in named if each in taxonomy},
            merged,
            muted,
            concept_use.of_any(connection, entry.pk, [id_]),
            concept_use.of_any(connection, entry.pk, taxonomy.with_descendants([id_])),
            concept_edits.history(connection, entry.pk, id_, LISTED_AT_ONCE),
        )


def retired_concepts(
    home: Home, entry: TaxonomyEntry, search: str = "", offset: int = 0
) -> list[RetiredConcept]:
    taxonomy, wanted = load_taxonomy(home, entry), typed_parts(search)

    def is_wanted(concept: Concept) -> bool:
        names = "\n".join(map(folded, [concept.id, concept.notation, *concept.names]))
        return all(part in names for part in wanted)

    matches = filter(is_wanted, taxonomy.retired.values()) if wanted else taxonomy.retired.values()
    shown = sorted(matches, key=lambda each: each.label.casefold())[offset:][:LISTED_AT_ONCE]
    with home.database.read() as connection:
        reviews = concept_use.reviews_of_each(connection, entry.pk, [each.id for each in shown])
    return [
        RetiredConcept(
            each.id,
            each.label,
            taxonomy.label(each.merged_into) if each.merged_into else None,
            reviews.get(each.id, 0),
        )
        for each in shown
    ]


def taxonomy_history(
    home: Home, entry: TaxonomyEntry, offset: int = 0
) -> list[tuple[LoggedEdit, str]]:
    """Lists the latest revisions, each with the present label of the concept that it was about."""
    taxonomy = load_taxonomy(home, entry)
    with home.database.read() as connection:
        edits = concept_edits.history(connection, entry.pk, None, LISTED_AT_ONCE, offset)
    return [(e, taxonomy.label(e.concept) if e.concept in taxonomy else "") for e in edits]
