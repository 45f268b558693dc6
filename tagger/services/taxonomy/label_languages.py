"""Tells which languages a taxonomy's labels are in, and picks a concept's label in one."""

from collections import Counter
from functools import lru_cache
from itertools import islice

from tagger.domain.documents import Text
from tagger.domain.taxonomy.concepts import Concept, Taxonomy
from tagger.extraction.language import detect_language, normal_code

SAMPLED_LABELS = 500
DEFAULT_LANGUAGE = "en"


def language_code(tag: str) -> str:
    return normal_code(tag) or tag


@lru_cache(maxsize=16)
def label_languages(taxonomy: Taxonomy) -> list[str]:
    """Lists the languages of the taxonomy's labels, with that of the shown labels first.

    Annif needs one, so it is detected where none is named.
    """
    concepts = taxonomy.concepts.values()
    named = {language_code(tag) for each in concepts for tag in each.labels if tag}
    shown: Counter[str] = Counter()
    for each in concepts:
        shown.update(
            [language_code(t) for t, label in each.labels.items() if label == each.label] or [""]
        )
    main = max(shown, key=shown.__getitem__, default="")
    if not main:
        labels = ", ".join(each.label for each in islice(concepts, SAMPLED_LABELS))
        main = detect_language(Text("", labels)) or DEFAULT_LANGUAGE
    return [main, *sorted(named - {main})]


def label_in(concept: Concept, language: str | None) -> str:
    fitting = (label for tag, label in concept.labels.items() if language_code(tag) == language)
    return (
        concept.labels.get(language) or next(fitting, concept.label) if language else concept.label
    )
