"""Writes a taxonomy as SKOS or CSV, either of which is read back as an equal taxonomy."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from urllib.parse import quote

from pyoxigraph import NamedNode

from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.formats.taxonomies.cells import cell_of, cell_of_list, exact_cell
from tagger.formats.taxonomies.draft import shown_language
from tagger.formats.taxonomies.headings import Heading, meanings
from tagger.formats.taxonomies.marks import is_blank
from tagger.formats.taxonomies.terms import DCT, OWL, RDFS, SKOS, TAGGER, id_of, minted_uri

_PREFIXES = {"skos": SKOS, "rdfs": RDFS, "owl": OWL, "dct": DCT, "tagger": TAGGER}


def write_skos(taxonomy: Taxonomy, name: str, language: str) -> Iterator[str]:
    """Writes a taxonomy as SKOS in Turtle. `language` is that of the labels which name none.

    It is written by hand, as a serialiser would refuse language codes that editors can type.
    """

    @cache
    def uri(id_: str) -> str:
        return f"<{concept_uri(name, id_)}>"

    scheme = f"<urn:tagger:scheme:{quote(name, safe='')}>"
    yield "".join(f"@prefix {prefix}: <{address}> .\n" for prefix, address in _PREFIXES.items())
    roots = (each.id for each in taxonomy.concepts.values() if not each.parents)
    about = ["a skos:ConceptScheme", f"dct:title {_literal(name)}", "tagger:ordered true"]
    yield _block(scheme, [*about, *(f"skos:hasTopConcept {uri(id_)}" for id_ in roots)])
    for concept in taxonomy.everything.values():
        facts = ["a skos:Concept", f"skos:inScheme {scheme}", *_wording(concept, language)]
        if not (concept.parents or concept.retired):
            facts.append(f"skos:topConceptOf {scheme}")
        facts += _links(concept, taxonomy, uri)
        yield _block(uri(concept.id), facts)


def write_csv(taxonomy: Taxonomy) -> Iterator[str]:
    """Writes a taxonomy as CSV. A concept has a further, short row for each further parent."""
    concepts = taxonomy.everything.values()
    labels = sorted({code for each in concepts for code in each.labels})
    synonyms = sorted({"", *(code for each in concepts for code in each.synonyms)})
    notes = sorted({"", *(code for each in concepts for code in each.notes)})
    header = ["id", "parent", "label", "notation"]
    for role, codes in [("label", labels), ("synonyms", synonyms), ("note", notes)]:
        header += [_heading(role, code) for code in codes]
    header += ["retired", "merged into", "never suggest"]
    # Without the byte-order mark, Excel does not take it for UTF-8.
    yield "\ufeff" + _csv_rows([header])
    for each in concepts:
        first, *others = [_reference(parent, taxonomy) for parent in each.parents] or [""]
        id_, label = cell_of(each.id), cell_of(each.label)
        row = [id_, first, label, cell_of(each.notation)]
        row += [cell_of(each.labels.get(code, "")) for code in labels]
        row += [cell_of_list(each.synonyms.get(code, [])) for code in synonyms]
        row += [cell_of(each.notes.get(code, "")) for code in notes]
        successor = each.merged_into and _reference(each.merged_into, taxonomy)
        row += ["yes" if each.retired else "", successor, each.muted]
        blanks = [""] * (len(header) - 3)
        yield _csv_rows([row, *([id_, parent, label, *blanks] for parent in others)])


def concept_uri(taxonomy_name: str, id_: str) -> str:
    return id_ if _is_uri(id_) else minted_uri(taxonomy_name, id_)


def _is_uri(id_: str) -> bool:
    # A parser would tidy "/../" away.
    if id_.startswith(("http://", "https://", "urn:")) and "/." not in id_ and id_of(id_) == id_:
        with suppress(ValueError):
            return NamedNode(id_).value == id_.strip()
    return False


def _literal(text: str, language: str = "") -> str:
    tag = "-".join(re.findall("[a-z0-9]+", language))
    return json.dumps(text, ensure_ascii=False) + (f"@{tag}" if tag else "")


def _block(subject: str, facts: list[str]) -> str:
    return f"\n{subject} " + " ;\n    ".join(facts) + " .\n"


def _wording(concept: Concept, language: str) -> Iterator[str]:
    preferred = dict(concept.labels)
    if "" in preferred:
        yield f"tagger:shownLabel {_literal(concept.label)}"
    elif preferred.get(shown_language(preferred)) != concept.label:
        preferred[""] = concept.label
    for code, label in preferred.items():
        yield f"skos:prefLabel {_literal(label, code)}"
    if "" in preferred and language not in preferred:
        # Annif needs a language. A guessed one stays out of prefLabel, which is read back.
        yield f"rdfs:label {_literal(preferred[''], language)}"
    for code, names in concept.synonyms.items():
        for name in names:
            # SKOS forbids an alternative label that is also the preferred one.
            prefix = "tagger" if name == preferred.get(code) else "skos"
            yield f"{prefix}:altLabel {_literal(name, code)}"
    for code, note in concept.notes.items():
        yield f"skos:scopeNote {_literal(note, code)}"
    if concept.notation:
        yield f"skos:notation {_literal(concept.notation)}"
    if concept.muted:
        yield f"tagger:neverSuggest {_literal(concept.muted)}"


def _links(concept: Concept, taxonomy: Taxonomy, uri: Callable[[str], str]) -> Iterator[str]:
    yield from (f"skos:broader {uri(parent)}" for parent in concept.parents)
    yield from (f"skos:narrower {uri(child)}" for child in taxonomy.children.get(concept.id, ()))
    if concept.retired:
        yield "owl:deprecated true"
    if concept.merged_into:
        yield f"dct:isReplacedBy {uri(concept.merged_into)}"


def _heading(role: str, code: str) -> str:
    if not code and role != "label":
        return role
    usual = f"{role}_{code}"
    return usual if meanings(usual)[:1] == [Heading(role, code)] else f"{role}@{code}"


def _reference(id_: str, taxonomy: Taxonomy) -> str:
    return cell_of(id_) if id_ in taxonomy and not is_blank(id_) else exact_cell([id_])


def _csv_rows(rows: list[list[str]]) -> str:
    # All in quotation marks: where ; separates, what follows one would else be a cell of its own.
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()
