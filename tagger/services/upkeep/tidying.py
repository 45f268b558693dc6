"""Removes what nothing needs any more, and leaves others room to write meanwhile."""

from tagger.files import remove_unfinished
from tagger.services.home import Home
from tagger.services.taxonomy.removal import finish_deletions
from tagger.services.transactions import for_keys
from tagger.storage.tagging import proposals


def tidy(home: Home) -> None:
    finish_deletions(home)
    with home.database.read() as connection:
        replaced = proposals.replaced(connection)
    for_keys(home, replaced, proposals.remove_replaced)
    for folder in [home.folder, *home.folder.glob("*/"), *home.folder.glob("originals/*/")]:
        remove_unfinished(folder)
