"""The Admin page's view of how good the models are."""

from tagger.ui.visit import Visit


def draw(visit: Visit) -> None:
    pass
