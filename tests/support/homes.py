"""New homes, from parts that are made only once in a test run."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from tagger.services.home import Home
from tagger.settings import Settings
from tests.support.samples import ENCODER


@dataclass(frozen=True)
class Stock:
    """A folder that all the processes of the run share."""

    folder: Path

    def made_once(self, name, make):
        """`make` fills the folder that it is given, which does not exist yet."""
        made, done = self.folder / name, self.folder / f"{name}.done"
        with FileLock(self.folder / f"{name}.lock"):
            if not done.exists():
                shutil.rmtree(made, ignore_errors=True)
                make(made)
                done.touch()
        return made

    def new_home(self, folder, encoder=ENCODER):
        """Its database is a copy of one that the migrations built."""
        empty = self.made_once("home", _make_home)
        shutil.copytree(empty, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("cache"))
        home = Home(Settings(folder, encoder=encoder))
        self.lend_integer_graph(home.settings.cache)
        return home

    def lend_integer_graph(self, cache):
        """Spares a home the seconds in which the real encoder is rounded to integers."""
        cache.mkdir(parents=True, exist_ok=True)
        for graph in self.made_once("home", _make_home).glob("cache/*.onnx"):
            (cache / graph.name).hardlink_to(graph)


def _make_home(folder):
    from tagger.model.context import Encoders  # slow to import

    home = Home(Settings(folder))
    Encoders(home.settings).load(ENCODER).encoder.encode([[]])
    home.database.engine.dispose()
