"""Chooses a catalogue's reader."""

from typing import cast

from tagger.domain.catalogues.contents import Catalogue, CatalogueFormat, Roles
from tagger.domain.progress import Progress, silent
from tagger.errors import InputError
from tagger.isolation.pool import READERS

_READERS = {
    CatalogueFormat.JSON: "json_records:read_json",
    CatalogueFormat.MARC: "marc:read_binary",
    CatalogueFormat.MARCXML: "marc:read_xml",
    CatalogueFormat.TABLE: "tables:read_rows",
}


def read_catalogue(
    format_: CatalogueFormat,
    name: str,
    content: bytes,
    roles: Roles | None = None,
    progress: Progress = silent,
) -> Catalogue:
    """Reads a catalogue's records in a child process. A bad record costs only itself."""
    reader = f"{__package__}.{_READERS[format_]}"
    found = cast(Catalogue, READERS.call(reader, name, content, roles or {}, progress=progress))
    if not (found.records or found.problems or found.obstacle):
        raise InputError("It holds no records.")
    return found
