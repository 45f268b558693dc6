"""Searches, filters and counts the documents, for the Library."""

from dataclasses import dataclass, replace
from datetime import datetime

from tagger.domain.documents import ReadState
from tagger.domain.library import LibraryView, Shelf
from tagger.domain.search import MAX_QUERY_CHARACTERS, SEARCHED_CHARACTERS, Pieces, Query
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.errors import TooLargeError
from tagger.services.home import Home
from tagger.services.library.current_tags import CurrentTags, TagOrigin, current_tags_of
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage.documents.documents import Document
from tagger.storage.library import browsing
from tagger.storage.review import reviews
from tagger.storage.sql.database import Connection
from tagger.storage.tagging.taggings import Tagging

ROWS = 50
GLANCED_CHARACTERS = 10_000  # of each text, for a first snippet that long texts do not hold up
SHOWN_TITLE_CHARACTERS = 300


@dataclass(frozen=True)
class LibraryRow:
    key: int
    id: str
    title: Pieces
    name: Pieces  # empty if it stands in for the title
    snippet: Pieces
    match_is_deeper: bool  # than the snippet was looked for
    status: str
    problem: str
    origin: TagOrigin
    tags: list[tuple[str, str]]  # ids and labels
    added: datetime


@dataclass(frozen=True)
class RowPage:
    rows: list[LibraryRow]
    number: int
    pages: int
    total: int


@dataclass(frozen=True)
class DocumentWithTags:
    document: Document
    status: str
    current: CurrentTags


@dataclass(frozen=True)
class ViewCounts:
    statuses: dict[Shelf, int]  # whatever the view's status
    concepts: dict[str, int]  # whatever its branch


def _browser(
    connection: Connection, entry: TaxonomyEntry, taxonomy: Taxonomy, view: LibraryView
) -> browsing.ViewQuery:
    if len(view.search) > MAX_QUERY_CHARACTERS:
        raise TooLargeError(f"A search has at most {MAX_QUERY_CHARACTERS} characters.")
    top = taxonomy.after_merges([] if view.branch is None else [view.branch])
    return browsing.ViewQuery(connection, entry.pk, view, taxonomy.with_descendants(top).union(top))


def matching_keys(home: Home, entry: TaxonomyEntry, view: LibraryView) -> list[int]:
    taxonomy = load_taxonomy(home, entry)
    with home.database.read() as connection:
        return _browser(connection, entry, taxonomy, view).keys()


def documents_after(
    home: Home, entry: TaxonomyEntry, view: LibraryView, cursor: int | None, most: int
) -> list[DocumentWithTags]:
    """Lists the view's documents that follow the cursor, with their tags.

    The cursor is a document's key, which nothing that is added or removed can shift.
    """
    taxonomy = load_taxonomy(home, entry)
    with home.database.read() as connection:
        keys = _browser(connection, entry, taxonomy, view).keys_after(cursor, most)
        found = browsing.taggings_of(connection, entry.pk, keys)
        return [
            DocumentWithTags(tagging.document, _status(tagging, current), current)
            for tagging, current in zip(
                found, current_tags_of(connection, taxonomy, found), strict=True
            )
        ]


def reviews_after(
    home: Home, entry: TaxonomyEntry, cursor: int | None, most: int
) -> list[tuple[Document, reviews.Review]]:
    """Lists the reviews that count, oldest first, with their documents and most specific labels.

    The cursor is the key of the review to go on after.
    """
    taxonomy = load_taxonomy(home, entry)
    with home.database.read() as connection:
        found = browsing.reviewed_after(connection, entry.pk, cursor or 0, most)
        made = reviews.by_pk(connection, [each.review_pk for each in found])
    pairs = ((each.document, made[each.review_pk]) for each in found)
    return [(d, replace(r, labels=tuple(taxonomy.most_specific(r.labels)))) for d, r in pairs]


def list_page(
    home: Home, entry: TaxonomyEntry, view: LibraryView, number: int = 1, *, thorough: bool = False
) -> RowPage:
    """Lists one page of the view's rows. A number past the end gives the last page.

    `thorough` reads on in each text until it finds a snippet.
    """
    taxonomy, query = load_taxonomy(home, entry), Query.of(view.search)
    with home.database.read() as connection:
        keys = _browser(connection, entry, taxonomy, view).keys()
        pages = max(1, -(-len(keys) // ROWS))
        first = (min(number, pages) - 1) * ROWS
        found = browsing.taggings_of(connection, entry.pk, keys[first : first + ROWS])
        rows = [
            _row(connection, taxonomy, query, tagging, current, thorough)
            for tagging, current in zip(
                found, current_tags_of(connection, taxonomy, found), strict=True
            )
        ]
    return RowPage(rows, min(number, pages), pages, len(keys))


def _row(
    connection: Connection,
    taxonomy: Taxonomy,
    query: Query,
    tagging: Tagging,
    current: CurrentTags,
    thorough: bool,
) -> LibraryRow:
    document = tagging.document
    for depth in (GLANCED_CHARACTERS, 10 * GLANCED_CHARACTERS, SEARCHED_CHARACTERS):
        body, added = browsing.opening(connection, document.pk, depth)
        # A file's text starts with its title, which the row shows already.
        snippet = query.snippet(body.removeprefix(document.title).strip() or body)
        deeper = bool(query.phrases) and len(snippet) == 1 and len(body) == depth
        if not (deeper and thorough):
            break
    return LibraryRow(
        document.pk,
        document.id,
        query.highlight((document.title or document.name)[:SHOWN_TITLE_CHARACTERS]),
        query.highlight(document.name[:SHOWN_TITLE_CHARACTERS]) if document.title else [],
        snippet,
        deeper and not thorough,
        _status(tagging, current),
        document.problem if document.state is ReadState.FAILED else "",
        current.origin,
        [(id_, taxonomy.label(id_)) for id_ in current.tags],
        added,
    )


def _status(tagging: Tagging, current: CurrentTags) -> str:
    if tagging.document.state is not ReadState.READ:
        return tagging.document.state
    if current.origin in (TagOrigin.REVIEWED, TagOrigin.AUTOMATIC) and tagging.dispute_pk is None:
        return current.origin
    return Shelf.TO_REVIEW


def count_view(home: Home, entry: TaxonomyEntry, view: LibraryView) -> ViewCounts:
    """Counts the view's documents by status and by concept.

    A document counts once for a concept, however many of its tags lie below that.
    """
    from tagger.storage.library.branch_counts import count_branches  # SciPy is slow to import

    taxonomy = load_taxonomy(home, entry)
    with home.database.read() as connection:
        browser = _browser(connection, entry, taxonomy, view)
        concepts = count_branches(connection, entry.pk, taxonomy, browser.counted_in_tree())
        return ViewCounts(browser.by_status(), concepts)
