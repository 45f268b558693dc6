"""Loads documents with their tags, a batch at a time, for exports."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from tagger.domain.documents import KEPT, ReadState, Record
from tagger.domain.library import Shelf
from tagger.services.home import Home
from tagger.services.library import LOADED_AT_ONCE
from tagger.services.standing import Origin, standings
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import browsing, documents


@dataclass(frozen=True)
class Exported:
    name: str
    record: Record  # it has labels only if it was reviewed
    automatic: tuple[str, ...] | None
    proposal_pk: int | None


def tagged_keys(home: Home, entry: TaxonomyEntry, *, automatic: bool = False) -> list[int]:
    """Of the reviewed documents and, if asked, of those with automatic tags."""
    shelves = [Shelf.REVIEWED, Shelf.AUTOMATIC] if automatic else [Shelf.REVIEWED]
    with home.database.read() as connection:
        return browsing.tagged(connection, entry.pk, shelves)


def exported_batches(
    home: Home, entry: TaxonomyEntry, keys: Sequence[int], states: Collection[ReadState] = KEPT
) -> Iterator[list[Exported]]:
    """Holds no transaction while the caller works on a batch."""
    taxonomy = load_taxonomy(home, entry)
    for start in range(0, len(keys), LOADED_AT_ONCE):
        batch = []
        with home.database.read() as connection:
            found = browsing.taggings_of(connection, entry.pk, keys[start : start + LOADED_AT_ONCE])
            found = [tagging for tagging in found if tagging.document.state in states]
            for tagging, each in zip(found, standings(connection, taxonomy, found), strict=True):
                document, tags = tagging.document, {each.origin: each.tags}
                text = documents.text(connection, document)
                record = Record(document.id, text, document.language, tags.get(Origin.REVIEWED))
                automatic = tags.get(Origin.AUTOMATIC)
                batch.append(Exported(document.name, record, automatic, each.proposal_pk))
        yield batch
