"""Reads a DSpace controlled vocabulary."""

import re

from tagger.domain.taxonomy.concepts import Concept, Muted
from tagger.errors import InputError
from tagger.formats.taxonomies.cells import one_line
from tagger.formats.taxonomies.draft import Draft
from tagger.formats.taxonomies.outline import Outline, Place, Repeats
from tagger.formats.taxonomies.xml_files import xml_root
from tagger.markup import Element

_ROOT = re.compile(
    r"(\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(\[.*?\]\s*)?>)*+<(\w+:)?node[\s/>]", re.DOTALL
)


def is_vocabulary(text: str) -> bool:
    return bool(_ROOT.match(text))


def read(text: str, draft: Draft) -> None:
    """Reads a vocabulary's nodes into the draft, without the root, which only names it."""
    outline = Outline()
    _add_children(xml_root(text), outline, outline.top)
    outline.add_to(draft, Repeats.DIFFER)


def _add_children(node: Element, outline: Outline, parent: Place) -> None:
    for child in [*node.iterfind("{*}isComposedBy/{*}node"), *node.iterfind("{*}node")]:
        where, label = f"Line {child.sourceline}", one_line(child.get("label", ""))
        if not label:
            raise InputError(f"{where} has a node without a label.")
        note = one_line(
            " ".join(text for each in child.iterfind("{*}hasNote") for text in each.itertext())
        )
        concept = Concept(
            child.get("id", "").strip(),
            label,
            notes={"": note} if note else {},
            muted=Muted.CONCEPT if child.get("selectable") in ("false", "0") else Muted.NO,
        )
        _add_children(child, outline, outline.place(parent, label, where, concept))
