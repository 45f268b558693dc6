"""Mounts the scripts and styles in assets/ as Streamlit components."""

from functools import cache
from pathlib import PurePosixPath
from typing import Any

import streamlit as st

from tagger.resources import asset_text
from tagger.services.taxonomy.taxonomies import TaxonomyEntry

TREE = ("folding.js", "concepts.js", "tree.js", "tree.css")
_SHARED = ("elements.js", "http.js", "storage.js", "base.css")


@cache
def component(*files: str) -> Any:
    """Makes a Streamlit component of scripts and styles in assets/.

    The last file has the default export. The scripts are joined, as Streamlit takes one module.
    """

    def joined(suffix: str) -> str:
        return "\n".join(asset_text(name) for name in (*_SHARED, *files) if name.endswith(suffix))

    name = PurePosixPath(files[-1]).stem
    html = '<div class="root"></div>'
    return st.components.v2.component(name, html=html, css=joined(".css"), js=joined(".js"))


def reference(entry: TaxonomyEntry) -> dict[str, Any]:
    """Describes a taxonomy as the scripts name it."""
    return {"pk": entry.pk, "name": entry.name, "revision": entry.revision}
