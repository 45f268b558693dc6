"""Automatic tags that a test dictates."""

from tagger.services.library.automatic_tags import accept_unread
from tagger.services.taxonomy.taxonomies import load_taxonomy
from tagger.storage.tagging import taggings


def accept_unread_tags(home, entry, id_, sampled=False):
    taxonomy = load_taxonomy(home, entry)
    with home.database.write() as connection:
        tagging = taggings.find(connection, entry.pk, id_)
        assert accept_unread(connection, "(test)", entry, taxonomy, tagging, sampled=sampled)
