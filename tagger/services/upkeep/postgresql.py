"""Moves a home's database from SQLite to PostgreSQL."""

import shutil

from tagger.errors import ConflictError
from tagger.files import write_whole
from tagger.services.home import Home
from tagger.storage.backends.postgresql import Postgresql
from tagger.storage.backends.sqlite import EARLIER, Sqlite


def move_to_postgresql(home: Home, address: str) -> Home:
    """Moves the home's database to PostgreSQL, and returns the home, opened anew.

    Until the address is saved, the home is unchanged.
    """
    if not isinstance(source := home.database, Sqlite):
        raise ConflictError(f"This home is already in PostgreSQL, at {source.name}.")
    settings, cache = home.settings, home.settings.cache
    with source.alone() as connection:
        Postgresql(address, connection).engine.dispose()
        write_whole(settings.address_file, f"{address.strip()}\n".encode())
    (home.folder / EARLIER).mkdir(exist_ok=True)
    settings.database_file.replace(home.folder / EARLIER / "before-postgresql.db")
    moved = Home(settings)
    if cache.exists():
        shutil.rmtree(settings.cache, ignore_errors=True)
        shutil.move(cache, settings.cache)
    return moved
