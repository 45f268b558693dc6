"""Tagger: hierarchical subject tagging that learns from librarians' reviews."""

from os import PathLike
from typing import TYPE_CHECKING

from tagger.errors import TaggerError

if TYPE_CHECKING:
    from tagger.notebook import LoadedModel

__all__ = ["TaggerError", "load"]


def load(
    home: str | PathLike[str] | None = None, taxonomy: str | None = None, version: int | None = None
) -> LoadedModel:
    """Loads a home's live model, or another `version`. It needs no server, and stores nothing."""
    from tagger.notebook import LoadedModel  # it imports torch, which most commands never need

    return LoadedModel(home, taxonomy, version)
