"""An opened home folder: what every service works on."""

from tagger.errors import TaggerError, explained
from tagger.settings import Settings
from tagger.storage.backends.sqlite import Sqlite
from tagger.storage.documents.originals import Originals
from tagger.storage.sql.database import Database


class Home:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.folder = settings, settings.home
        self.originals = Originals(self.folder / "originals")
        try:
            self.database = _open_database(settings)
        except OSError as error:
            raise TaggerError(
                f"The home {self.folder} cannot be used. {explained(error)}"
            ) from error


def _open_database(settings: Settings) -> Database:
    settings.local.mkdir(mode=0o700, parents=True, exist_ok=True)
    if settings.address_file.exists():
        from tagger.storage.backends.postgresql import Postgresql

        return Postgresql(settings.address_file.read_text(encoding="utf-8"))
    if _is_blank(settings) and any((settings.home / n).exists() for n in ("originals", "models")):
        raise TaggerError(
            f"The home {settings.home} has files, but its database is missing or empty. Put that "
            "back, or restore a backup into a new home."
        )
    # SQLite gives its log files the mode of the database.
    if not settings.database_file.exists():
        settings.database_file.touch(mode=0o600)
    database = Sqlite(settings.database_file)
    if settings.address_file.exists():  # it has waited for a move to end
        database.engine.dispose()
        return _open_database(settings)
    return database


def _is_blank(settings: Settings) -> bool:
    file = settings.database_file
    return not (settings.address_file.exists() or (file.exists() and file.stat().st_size))


def has_database(settings: Settings) -> bool:
    return settings.database_file.exists() or settings.address_file.exists()


def existing_home(settings: Settings) -> Home:
    """Opens a home, but never creates one.

    It is for a command that would succeed on a mistyped home, and so mislead.
    """
    if _is_blank(settings) and not (settings.home / "originals").exists():
        raise TaggerError(f"There is no database in {settings.home}. Check --home or TAGGER_HOME.")
    return Home(settings)
