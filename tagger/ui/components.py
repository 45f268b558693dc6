"""The uploader, the tree and the review desk, whose scripts are in assets/."""

from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st

from tagger.files import CLUTTER
from tagger.resources import asset_text
from tagger.services.taxonomies import TaxonomyEntry
from tagger.settings import MAX_FILE_BYTES

_TREE = ("concepts.js", "tree.js")


@cache
def _component(*scripts: str) -> Any:
    # A component takes one inline module, so its scripts are joined.
    return st.components.v2.component(
        scripts[-1].removesuffix(".js"),
        html='<div class="root"></div>',
        css=asset_text("components.css"),
        js="\n".join(map(asset_text, ("elements.js", *scripts))),
    )


def _reference(entry: TaxonomyEntry) -> dict[str, Any]:
    return {"pk": entry.pk, "name": entry.name, "revision": entry.revision}


def uploader(taxonomy_name: str | None) -> None:
    data = {"taxonomy": taxonomy_name or "", "maxBytes": MAX_FILE_BYTES, "clutter": CLUTTER.pattern}
    _component("uploader.js")(key="uploader", data=data)


def taxonomy_tree(entry: TaxonomyEntry) -> None:
    _component(*_TREE, "browse.js")(key="tree", data=_reference(entry))


def review_desk(
    entry: TaxonomyEntry, data: dict[str, Any], on_finish: Callable[[str, str], None]
) -> None:
    """`on_finish` is called, before the next run, with a document's id and "saved" or "skipped"."""

    def finished() -> None:
        if result := st.session_state["desk"].get("finished"):
            on_finish(result["id"], result["how"])

    desk = _component(*_TREE, "viewer.js", "evidence.js", "why.js", "desk.js")
    desk(key="desk", data=data | {"taxonomy": _reference(entry)}, on_finished_change=finished)
