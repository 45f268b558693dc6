"""The Admin page's thresholds."""

from tagger.ui.visit import Visit


def draw(visit: Visit) -> None:
    pass
