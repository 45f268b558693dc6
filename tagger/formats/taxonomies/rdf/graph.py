"""Keeps the RDF statements that bear on a taxonomy, by what they mean and not by their URIs."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from pyoxigraph import Literal, Quad

from tagger.domain.taxonomy.concepts import check_size
from tagger.formats.taxonomies import terms
from tagger.formats.taxonomies.marks import RETIRED
from tagger.formats.taxonomies.rdf.syntaxes import BASE
from tagger.formats.taxonomies.terms import DCT, ISO_THES, MADS, RDF, RDFS, SKOS, SKOS_XL, TAGGER

_KINDS = ("Generic", "Partitive", "Instantial")
_PREDICATES = {
    "type": [RDF + "type"],
    "name": [SKOS + "prefLabel", SKOS_XL + "prefLabel"],
    "other name": [RDFS + "label", MADS + "authoritativeLabel"],
    "synonym": [SKOS + "altLabel", SKOS_XL + "altLabel", TAGGER + "altLabel"],
    "note": [SKOS + "scopeNote", SKOS + "definition"],
    "other note": [SKOS + "note", DCT + "description"],
    "text": [SKOS_XL + "literalForm", RDF + "value"],
    "notation": [SKOS + "notation"],
    "broader": [SKOS + "broader", *(f"{ISO_THES}broader{kind}" for kind in _KINDS)],
    "narrower": [SKOS + "narrower", *(f"{ISO_THES}narrower{kind}" for kind in _KINDS)],
    "scheme": [SKOS + "inScheme", SKOS + "topConceptOf"],
    "top": [SKOS + "hasTopConcept"],
    "successor": [DCT + "isReplacedBy", MADS + "useInstead"],
    "shown": [TAGGER + "shownLabel"],
    "muted": [TAGGER + "neverSuggest"],
    "own export": [TAGGER + "ordered"],
}
_MEANINGS = {uri: meaning for meaning, uris in _PREDICATES.items() for uri in uris}
# Vocabularies coin these in namespaces of their own.
_LOCAL_NAMES = {
    "mark": rf"(is|date)?_?({RETIRED})_?(on|at|date)?|(deprecation|retirement)_?date",
    "status": r"(has|term|concept)?_?status",
    "other name": r"pref_?label",
    "other broader": r"(has)?_?broader(?!.*(external|match))\w*",
    "other notation": r"code|notation",
    "successor": r"(is|term)?_?(replaced|superseded)_?by",
}
_MARKUP = (RDF + "XMLLiteral", RDF + "HTML")

Value = str | tuple[str, str]  # a resource's id, or a literal's language and text
Facts = dict[str, list[Value]]  # by meaning, in the order of the file
Graph = dict[str, Facts]


def collect(statements: Iterable[Quad]) -> Graph:
    """Groups the statements that bear on a taxonomy by their subject and their meaning."""
    graph: Graph = defaultdict(dict)
    concepts = set()
    node_id = cache(id_of)  # which also leaves one copy of each id in memory
    for subject, predicate, object_, _ in statements:
        if meaning := _meaning(predicate.value):
            value: Value
            if isinstance(object_, Literal):
                value = _language(object_.language), _text(object_)
            else:
                value = node_id(getattr(object_, "value", ""))
            graph[id_ := node_id(getattr(subject, "value", ""))].setdefault(meaning, []).append(
                value
            )
            if meaning == "broader" or value == SKOS + "Concept":
                concepts.add(id_)
                check_size(len(concepts))
    return dict(graph)


def plain(facts: Facts, meaning: str) -> list[str]:
    """Lists the values of one meaning as strings, whether they are resources or literals.

    Some files give an id as a literal, and a status can be either.
    """
    if meaning not in facts:
        return []
    return [each if isinstance(each, str) else id_of(each[1]) for each in facts[meaning]]


def id_of(uri: str) -> str:
    return terms.id_of(uri.strip().removeprefix(BASE))


def _text(literal: Literal) -> str:
    if literal.language or literal.datatype.value not in _MARKUP:
        return literal.value
    return html.unescape(re.sub("<[^<>]*>", "", literal.value))


@cache
def _meaning(predicate: str) -> str:
    local = re.split("[/#]", predicate)[-1].lower()
    coined = (meaning for meaning, names in _LOCAL_NAMES.items() if re.fullmatch(names, local))
    return _MEANINGS.get(predicate) or next(coined, "")


@cache
def _language(tag: str | None) -> str:
    return (tag or "").lower().replace("_", "-")
