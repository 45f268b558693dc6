"""Exports a taxonomy as a file, with the edits made here and the retired concepts."""

from dataclasses import dataclass

from tagger.errors import InputError
from tagger.services.home import Home
from tagger.services.taxonomy.label_languages import label_languages
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy


@dataclass(frozen=True)
class Download:
    file_name: str
    media_type: str
    content: bytes


def export_taxonomy(home: Home, entry: TaxonomyEntry, format_name: str) -> Download:
    from tagger.formats.taxonomies.writing import (  # slow to import
        write_csv,
        write_skos,
    )

    taxonomy = load_taxonomy(home, entry)
    if format_name == "skos":
        parts = write_skos(taxonomy, entry.name, label_languages(taxonomy)[0])
        suffix, media_type = "ttl", "text/turtle"
    elif format_name == "csv":
        suffix, media_type, parts = "csv", "text/csv", write_csv(taxonomy)
    else:
        raise InputError("A taxonomy is exported as skos or csv.")
    return Download(f"{entry.name}.{suffix}", media_type, b"".join(map(str.encode, parts)))
