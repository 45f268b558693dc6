"""The Library page."""

from tagger.domain.search import MAX_QUERY_CHARACTERS
from tagger.services.exports.exports import FORMATS
from tagger.ui.frame.components import TREE, component, reference
from tagger.ui.frame.visit import Visit

_SCRIPTS = "selection rows actions branches filters head library"
_FILES = (
    *TREE,
    "export/reports.js",
    "library/library.css",
    *(f"library/{name}.js" for name in _SCRIPTS.split()),
)


def draw(visit: Visit) -> None:
    data = {
        "taxonomy": reference(visit.entry),
        "isAdmin": visit.user.is_admin,
        "formats": {name: each.title for name, each in FORMATS.items() if each.has_documents},
        "longestSearch": MAX_QUERY_CHARACTERS,
    }
    component(*_FILES)(key="library", data=data)
