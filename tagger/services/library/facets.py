"""Lists the batches and languages that documents can be filtered by."""

from tagger.extraction.language import normal_code
from tagger.services.home import Home
from tagger.storage.library import facets


def list_facets(home: Home) -> facets.Facets:
    with home.database.read() as connection:
        return facets.find(connection)


def stored_language(home: Home, typed: str) -> str:
    """Turns a typed language into the code that documents are stored under.

    Records of releases up to 0.4 kept codes such as "en-gb" and "eng", which are still found.
    """
    code = typed.lower().replace("_", "-")
    with home.database.read() as connection:
        return code if facets.has_language(connection, code) else normal_code(code) or code
