"""Reads a taxonomy from SKOS or SKOS-XL."""

import re
from collections import defaultdict
from collections.abc import Iterable

from pyoxigraph import Quad

from tagger.domain.taxonomy.concepts import Concept, Muted
from tagger.errors import InputError
from tagger.formats.taxonomies.cells import one_line
from tagger.formats.taxonomies.draft import Draft, shown_language
from tagger.formats.taxonomies.marks import is_retired_status, is_set
from tagger.formats.taxonomies.rdf.graph import Facts, Graph, collect, plain
from tagger.formats.taxonomies.terms import SKOS

_CONCEPT = SKOS + "Concept"
_GROUPINGS = {SKOS + "ConceptScheme", SKOS + "Collection", SKOS + "OrderedCollection"}
_RETIRED_TYPE = re.compile(r"[/#](Deprecated|Obsolete|Retired)\w*$")


def read(statements: Iterable[Quad], draft: Draft) -> None:
    reader = _Reader(collect(statements), draft.warnings)
    draft.concepts = {id_: reader.concept(id_) for id_ in reader.concept_ids()}
    if not draft.concepts:
        raise InputError(
            "It holds no concepts: nothing in it is a skos:Concept, or has skos:broader. "
            "JSON needs a JSON-LD @context that says so."
        )
    named = (each.labels or each.label != each.id for each in draft.concepts.values())
    if not (reader.own_export or any(named)):
        raise InputError(
            "None of its concepts has a label. If the labels come in other files, "
            "import them all in one ZIP file."
        )


class _Reader:
    def __init__(self, graph: Graph, warnings: list[str]) -> None:
        self._graph, self._warnings = graph, warnings
        # RDF has no order, so lists are sorted, unless the file says that Tagger wrote it.
        self.own_export = any("own export" in facts for facts in graph.values())
        self._tidy = str.strip if self.own_export else one_line
        self._parents = defaultdict(list, {i: plain(f, "broader") for i, f in graph.items()})
        for id_, facts in graph.items():
            for child in plain(facts, "narrower"):
                self._parents[child].append(id_)
        if not any(self._parents.values()):
            # Such as broaderTransitive, which may also name the parents' parents.
            above = {id_: set(plain(facts, "other broader")) for id_, facts in graph.items()}
            for id_, own in above.items():
                self._parents[id_] = list(own.difference(*(above.get(up, ()) for up in own)))

    def concept_ids(self) -> Iterable[str]:
        linked = {i for child, own in self._parents.items() if own for i in (child, *own)}
        linked.update(top for facts in self._graph.values() for top in plain(facts, "top"))
        for id_, facts in self._graph.items():
            types = facts.get("type", ())
            if _CONCEPT in types:
                yield id_
            # Some vocabularies type nothing; there, a place in the hierarchy makes a concept.
            elif _GROUPINGS.isdisjoint(types) and ("name" in facts or "other name" in facts):
                member = "scheme" in facts and "name" in facts and not _is_retired(facts)
                if id_ in linked or member:
                    yield id_

    def concept(self, id_: str) -> Concept:
        facts = self._graph[id_]
        preferred = self._texts(facts, "name")
        names = preferred or self._texts(facts, "other name")
        labels = {language: own[0] for language, own in names.items()}
        synonyms = self._texts(facts, "synonym")
        for language, (_, *others) in preferred.items():
            if others:
                self._report_rivals(id_, preferred, language)
                synonyms[language] = self._listed([*others, *synonyms.get(language, ())])
        notations = self._texts(facts, "notation") or self._texts(facts, "other notation")
        notation = next(iter(notations.values()), [""])[0]
        notes = self._texts(facts, "note") or self._texts(facts, "other note")
        label = next(iter(self._texts(facts, "shown").get("", ())), "")
        if self.own_export and not label:
            label = labels.pop("", "")
        retired, successors = _is_retired(facts), set(plain(facts, "successor"))
        return Concept(
            id=id_,
            label=label or labels.get(shown_language(labels)) or notation or id_,
            parents=tuple(self._listed(self._parents[id_])),
            labels=labels,
            synonyms=synonyms,
            notes={language: " ".join(texts) for language, texts in notes.items()},
            notation=notation,
            retired=retired,
            muted=next((each for each in Muted if each in plain(facts, "muted")), Muted.NO),
            # Of a concept that was split, nobody knows which part a review meant.
            merged_into=successors.pop() if retired and len(successors) == 1 else "",
        )

    def _report_rivals(self, id_: str, names: dict[str, list[str]], language: str) -> None:
        first, second, *_ = names[language]
        repeated = self._graph[id_].get("type", []).count(_CONCEPT) > 1
        if repeated and language == shown_language(names) and first.casefold() != second.casefold():
            raise InputError(
                f"{id_} is described twice, as {first!r} and as {second!r}. "
                "Give each concept a URI of its own."
            )
        self._warnings.append(f"{id_}: its second preferred label {second!r} became a synonym.")

    def _listed(self, values: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(values)) if self.own_export else sorted(set(values))

    def _texts(self, facts: Facts, meaning: str) -> dict[str, list[str]]:
        """Lists the texts of one meaning by language.

        A SKOS-XL label, and some notes, are resources that hold the text.
        """
        if meaning not in facts:
            return {}
        current: dict[str, list[str]] = {}
        former: dict[str, list[str]] = {}
        for value in facts[meaning]:
            holder = self._graph.get(value, {}) if isinstance(value, str) else None
            found = former if holder and meaning == "name" and _is_retired(holder) else current
            for literal in [value] if holder is None else holder.get("text", ()):
                if isinstance(literal, tuple) and (text := self._tidy(literal[1])):
                    found.setdefault(literal[0], []).append(text)
        texts = former | current
        return {language: self._listed(texts[language]) for language in self._listed(texts)}


def _is_retired(facts: Facts) -> bool:
    return (
        ("mark" in facts and any(map(is_set, plain(facts, "mark"))))
        or ("status" in facts and any(map(is_retired_status, plain(facts, "status"))))
        or any(map(_RETIRED_TYPE.search, plain(facts, "type")))
    )
