"""Reads and writes the labelling config, of which Tagger looks after only the tree."""

from collections.abc import Collection, Sequence

from lxml import etree

from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.errors import InputError
from tagger.formats.label_studio.tasks import CONTROL, SHOWN, checksum
from tagger.formats.label_studio.tree import Json, choices
from tagger.markup import Element, without_declaration

# The editor splits a path at its separator, and an id can hold the default one, " / ".
_LAYOUT = f"""<View>
 <Header value="$title"/>
 <Taxonomy name="{CONTROL}" toName="{SHOWN}" showFullPath="true" pathSeparator=" \u203a "
  minWidth="100%"/>
 <Header value="$suggestions" size="5" style="font-weight: normal; font-size: 14px"/>
 <Text name="{SHOWN}" value="$text"/>
</View>"""


class Config:
    """A project's labelling config.

    Everything but the tree is kept as people wrote it, comments included.
    """

    def __init__(self, text: str = _LAYOUT) -> None:
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        self._view = etree.fromstring(without_declaration(text), parser)
        tree = self._view.find(f".//Taxonomy[@name='{CONTROL}']")
        if tree is None:
            raise InputError(
                f'The project\'s labelling config has no <Taxonomy name="{CONTROL}">. '
                "Put it back, or choose another project."
            )
        self._tree = tree

    def __str__(self) -> str:
        return etree.tostring(self._view.getroottree(), encoding="unicode") + "\n"

    @property
    def controls(self) -> set[str]:
        return {each.get("name", "") for each in self._view.iterfind(".//*[@toName]")}

    @property
    def tree_url(self) -> str:
        return self._tree.get("apiUrl", "")

    @property
    def tree_digest(self) -> str:
        below = self._tree.iterdescendants(etree.Element)
        return checksum([self.tree_url, [(dict(each.attrib), len(each)) for each in below]])

    def put_tree(self, taxonomy: Taxonomy, url: str = "") -> None:
        """Replaces the tree with a taxonomy's choices, or with a URL that the editor loads."""
        del self._tree[:]
        self._tree.text = None
        self._tree.attrib.pop("apiUrl", "")
        if url:
            self._tree.set("apiUrl", url)
        else:
            _add_choices(self._tree, choices(taxonomy))
            etree.indent(self._tree, " ", level=1)

    def revision_shown(self, taxonomy: Taxonomy, newest: int) -> int:
        """Finds the last revision of which the editor offers every concept that is still live."""
        if self.tree_url:
            return newest
        offered = {each.get("alias") for each in self._tree.iter("Choice")}
        missing = (each.since for each in taxonomy.concepts.values() if each.id not in offered)
        return max(1, min(missing, default=newest + 1) - 1)

    def has_an_earlier_tree(self, taxonomy: Taxonomy, changed: Collection[str]) -> bool:
        """Tells whether its choices differ from today's only in concepts changed in Tagger."""
        today = Config()
        today.put_tree(taxonomy)
        if any(set(each.attrib) != {"value", "alias"} for each in self._tree.iter("Choice")):
            return False
        return all(id_ in changed for id_, _ in self._labels() ^ today._labels())

    def _labels(self) -> set[tuple[str, str]]:
        found = (
            (each.get("alias", ""), each.get("value", "")) for each in self._tree.iter("Choice")
        )
        return {(id_, label.removesuffix(f" ({id_})")) for id_, label in found}


def _add_choices(parent: Element, items: Sequence[Json]) -> None:
    for item in items:
        choice = etree.SubElement(parent, "Choice", value=item["value"], alias=item["alias"])
        _add_choices(choice, item.get("children", ()))


def labelling_config(taxonomy: Taxonomy, tree_url: str = "") -> str:
    config = Config()
    config.put_tree(taxonomy, tree_url)
    return str(config)
