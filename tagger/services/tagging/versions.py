"""Finds the versions of a taxonomy's model, and makes one of them live."""

from tagger.domain.accounts import User
from tagger.domain.training.runs import Method
from tagger.errors import NotFoundError
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry
from tagger.storage.sql.database import Connection
from tagger.storage.tagging import taggings
from tagger.storage.taxonomy import taxonomies
from tagger.storage.training import models
from tagger.storage.training.models import ModelEntry as ModelEntry


def starter_model(home: Home) -> ModelEntry:
    """Describes version 0, the untrained model that every taxonomy starts with."""
    return ModelEntry(0, Method.QUICK, home.settings.encoder)


def model_history(home: Home, entry: TaxonomyEntry) -> list[ModelEntry]:
    """Lists the taxonomy's models, newest first, down to the starter model."""
    with home.database.read() as connection:
        return [*models.history(connection, entry.pk), starter_model(home)]


def find_model(home: Home, entry: TaxonomyEntry, version: int | None = None) -> ModelEntry:
    """Finds a version of the taxonomy's model, by default the live one."""
    wanted = entry.live_version if version is None else version
    if wanted == 0:
        return starter_model(home)
    with home.database.read() as connection:
        if model := models.find(connection, entry.pk, wanted):
            return model
    raise NotFoundError(f"There is no model version {wanted}.")


def make_live(connection: Connection, entry: TaxonomyEntry, version: int) -> None:
    taxonomies.update(connection, entry.pk, live_version=version)
    taggings.mark_stale(connection, entry.pk)


def restore_model(home: Home, actor: User, entry: TaxonomyEntry, version: int) -> None:
    actor.require_admin()
    find_model(home, entry, version)
    with home.database.write() as connection:
        make_live(connection, entry, version)
