"""The Admin page's automatic acceptance."""

from tagger.ui.visit import Visit


def draw(visit: Visit) -> None:
    pass
