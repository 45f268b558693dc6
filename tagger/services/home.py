"""An opened home folder: what every service works on."""

from tagger.errors import TaggerError
from tagger.settings import Settings
from tagger.storage.database import Database
from tagger.storage.originals import Originals


class Home:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.folder = settings, settings.home
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # SQLite gives its log files the mode of the database.
            if not (database := self.folder / "tagger.db").exists():
                database.touch(mode=0o600)
        except OSError as error:
            raise TaggerError(
                f"The home {self.folder} cannot be used: {error.strerror}."
            ) from error
        self.database = Database(database)
        self.originals = Originals(self.folder / "originals")
