"""Compares what was typed with the names of concepts. assets/folding.js does so in the browser."""

from tagger.domain.search import fold


def folded(name: str) -> str:
    """Gives a name's words as the Library's search folds them, with one space between them."""
    return " ".join(fold(name).split())


def typed_parts(query: str) -> list[str]:
    """Folds each part of a query. What was typed without a space must be found in one piece."""
    return list(filter(None, map(folded, query.split())))
