"""Checks the names and notes that people type for a concept."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.errors import InputError, TooLargeError

MAX_NAME = 1000  # characters, also of an id or a notation
MAX_NOTE = 20_000
MAX_SYNONYMS = 1000  # in one language
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f]+")
_LANGUAGE = re.compile(r"([a-z]{2,8}(-[a-z0-9]{1,8}){0,5})?")


def tidy(text: str, what: str, limit: int = MAX_NAME) -> str:
    """Puts a text on one line, and refuses one that is too long. `what` names it in the error."""
    tidied = _BLANKS.sub(" ", text).strip()
    if len(tidied) > limit:
        raise TooLargeError(f"The {what} has more than {limit:,} characters.")
    return tidied


def tidy_name(text: str) -> str:
    if name := tidy(text, "name"):
        return name
    raise InputError("A concept needs a name.")


def tidy_texts(texts: Mapping[str, str], what: str, limit: int = MAX_NAME) -> dict[str, str]:
    tidied = {_language(code): tidy(text, what, limit) for code, text in texts.items()}
    return {code: text for code, text in tidied.items() if text}


def tidy_synonyms(synonyms: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    tidied = {}
    for code, given in synonyms.items():
        if names := list(dict.fromkeys(filter(None, (tidy(name, "synonym") for name in given)))):
            tidied[_language(code)] = names
        if len(names) > MAX_SYNONYMS:
            raise TooLargeError(f"A concept has at most {MAX_SYNONYMS:,} synonyms in a language.")
    return tidied


def _language(code: str) -> str:
    if not _LANGUAGE.fullmatch(code.lower()):
        raise InputError(f"{code[:50]!r} is no language code. Give one such as fr or pt-BR.")
    return code.lower()


def with_synonyms(concept: Concept, more: Iterable[tuple[str, str]]) -> Concept:
    """Adds synonyms, given as pairs of language and name.

    Names that the concept already has are left out.
    """
    known = set(map(str.casefold, concept.names))
    synonyms = {code: list(names) for code, names in concept.synonyms.items()}
    for code, name in more:
        if name.casefold() not in known:
            known.add(name.casefold())
            synonyms.setdefault(code, []).append(name)
    return replace(concept, synonyms=synonyms)


def with_main_name_synced(taxonomy: Taxonomy, old: Concept, new: Concept) -> Concept:
    """Keeps an edited concept's main name and its copy under a language the same.

    SKOS gives the main name a second time, under its language. Renaming one renames both.
    """
    concepts = taxonomy.concepts.values()
    for code, label in old.labels.items():
        if label == old.label and all(c.labels.get(code, c.label) == c.label for c in concepts):
            if new.label == label:
                new = replace(new, label=new.labels.get(code, label))
            elif new.labels.get(code) == label:
                new = replace(new, labels={**new.labels, code: new.label})
    return new


def refuse_twin(taxonomy: Taxonomy, concept: Concept) -> None:
    """Refuses a concept that has a sibling's name: the tree could not tell the two apart."""
    name, parents = concept.label.casefold(), set(concept.parents)
    for other in taxonomy.concepts.values():
        beside = not parents.isdisjoint(other.parents) if parents else not other.parents
        if beside and other.id != concept.id and other.label.casefold() == name:
            raise InputError(f"There is already a concept named “{other.label}” in that place.")
