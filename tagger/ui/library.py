"""The Library page."""

from tagger.domain.search import MAX_QUERY_CHARACTERS
from tagger.services.exports import FORMATS
from tagger.ui.components import TREE, component, reference
from tagger.ui.links import go_to
from tagger.ui.visit import Visit

_SCRIPTS = "selection rows actions branches filters head library"
_FILES = (*TREE, "library/library.css", *(f"library/{name}.js" for name in _SCRIPTS.split()))


def draw(visit: Visit) -> None:
    data = {
        "taxonomy": reference(visit.entry),
        "isAdmin": visit.user.is_admin,
        "formats": {name: each.title for name, each in FORMATS.items()},
        "longestSearch": MAX_QUERY_CHARACTERS,
    }
    library = component(*_FILES)
    if opened := library(key="library", data=data, on_open_change=lambda: None).get("open"):
        go_to("Document", id=opened)
