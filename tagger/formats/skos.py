"""Reads a taxonomy from SKOS or SKOS-XL."""

import re
from collections import defaultdict
from typing import Any

from pyoxigraph import Literal, RdfFormat, parse

from tagger.domain.taxonomy import Concept
from tagger.errors import InputError
from tagger.files import decode_text

SYNTAXES = {
    ".ttl": RdfFormat.TURTLE,
    ".nt": RdfFormat.N_TRIPLES,
    ".jsonld": RdfFormat.JSON_LD,
    ".json": RdfFormat.JSON_LD,
    **dict.fromkeys([".rdf", ".xml", ".owl", ".skos"], RdfFormat.RDF_XML),
}
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
TYPE = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type"
RDFS_LABEL = "http://www.w3.org/2000/01/rdf-schema#label"
OWL_DEPRECATED = "http://www.w3.org/2002/07/owl#deprecated"
REPLACED_BY = "http://purl.org/dc/terms/isReplacedBy"
VOCBENCH_STATUS = "http://art.uniroma2.it/ontologies/vocbench#hasStatus"
GROUPINGS = {SKOS + "ConceptScheme", SKOS + "Collection", SKOS + "OrderedCollection"}
# Relative ids resolve against this, and lose it again.
BASE = "file:///"

Graph = dict[str, dict[str, list[Any]]]  # objects by subject, then by predicate


def read_concepts(content: bytes, suffix: str) -> list[Concept]:
    graph: Graph = defaultdict(lambda: defaultdict(list))
    parents: dict[str, set[str]] = defaultdict(set)
    syntax = SYNTAXES[suffix]
    # The parser refuses a declaration of any encoding but UTF-8, although the text is decoded.
    text = re.sub(r"\A\s*<\?xml\s[^>]*>", "", decode_text(content))
    try:
        for quad in parse(text, syntax, base_iri=BASE, lenient=True):
            subject, predicate = _id(quad.subject), quad.predicate.value
            graph[subject][predicate].append(quad.object)
            if predicate == SKOS + "broader":
                parents[subject].add(_id(quad.object))
            elif predicate == SKOS + "narrower":
                parents[_id(quad.object)].add(subject)
    except SyntaxError as error:
        raise InputError(f"It is not valid {syntax.name}: {error.msg}") from None
    linked = set(parents).union(*parents.values())
    concepts = []
    for id_, facts in list(graph.items()):
        types = set(map(_id, facts[TYPE]))
        # Some vocabularies type nothing; there, taking part in the hierarchy makes a concept.
        untyped = id_ in linked and not types & GROUPINGS and _labels(graph, id_)
        if SKOS + "Concept" in types or untyped:
            concepts.append(_concept(graph, id_, tuple(sorted(parents[id_]))))
    return concepts


def _concept(graph: Graph, id_: str, parents: tuple[str, ...]) -> Concept:
    facts, labels = graph[id_], _labels(graph, id_)
    notation = min(_by_language(facts[SKOS + "notation"]).get("", [""]))
    notes = _by_language(facts[SKOS + "scopeNote"] + facts[SKOS + "definition"])
    retired = any(_id(mark).lower() in ("true", "1") for mark in facts[OWL_DEPRECATED])
    retired |= any(_id(status).lower() == "deprecated" for status in facts[VOCBENCH_STATUS])
    successors = set(map(_id, facts[REPLACED_BY]))
    # English or a variety of it, else the label without a language, else the first by code.
    shown = min(labels, key=lambda code: (code.partition("-")[0] != "en", code), default="")
    return Concept(
        id=id_,
        label=labels.get(shown) or notation or id_,
        parents=parents,
        labels=labels,
        synonyms=_names(graph, id_, "altLabel"),
        notes={language: " ".join(texts) for language, texts in notes.items()},
        notation=notation,
        retired=retired,
        # Of a concept that was split, nobody knows which part a review meant.
        merged_into=successors.pop() if retired and len(successors) == 1 else "",
    )


def _labels(graph: Graph, id_: str) -> dict[str, str]:
    found = _names(graph, id_, "prefLabel") or _by_language(graph[id_][RDFS_LABEL])
    return {language: names[0] for language, names in found.items()}


def _names(graph: Graph, id_: str, kind: str) -> dict[str, list[str]]:
    extended = [graph[_id(node)][SKOS_XL + "literalForm"] for node in graph[id_][SKOS_XL + kind]]
    return _by_language([*graph[id_][SKOS + kind], *(form for each in extended for form in each)])


def _by_language(terms: list[Any]) -> dict[str, list[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for term in terms:
        if isinstance(term, Literal) and (text := " ".join(term.value.split())):
            found[(term.language or "").lower()].add(text)
    return {language: sorted(found[language]) for language in sorted(found)}


def _id(term: Any) -> str:
    return str(getattr(term, "value", term)).strip().removeprefix(BASE)
