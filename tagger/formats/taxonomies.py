"""Chooses the reader for a taxonomy file."""

from pathlib import PurePath

from tagger.domain.taxonomy import Taxonomy, with_flat_merges
from tagger.errors import InputError
from tagger.formats import skos, tables


def read_taxonomy(name: str, content: bytes) -> Taxonomy:
    suffix = PurePath(name).suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError("Workbooks are not read. Save the sheet as CSV and import that.")
    if suffix in skos.SYNTAXES:
        concepts, warnings = skos.read_concepts(content, suffix), list[str]()
    else:
        concepts, warnings = tables.read_concepts(content)
    taxonomy = Taxonomy(with_flat_merges({each.id: each for each in concepts}).values())
    if not taxonomy.concepts:
        raise InputError("It holds no concepts.")
    taxonomy.warnings[:0] = warnings
    return taxonomy
