"""Loads and removes the demo: a model-written taxonomy and sample documents."""

from tagger.domain.accounts import User
from tagger.domain.documents import Batch
from tagger.resources import ASSETS
from tagger.services.documents.erasure import discard_unreviewed
from tagger.services.home import Home
from tagger.services.intake.store_file import add_file, file_id
from tagger.services.taxonomy.removal import finish_deletions
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tagger.storage.taxonomy import removal

NAME = "model-written-demo"
_FOLDER = ASSETS / "demo"


def _samples() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(_FOLDER.glob("documents/*.txt"))}


def load_demo(home: Home, actor: User) -> None:
    import_taxonomy(home, actor, "taxonomy.tsv", (_FOLDER / "taxonomy.tsv").read_bytes(), NAME)
    for name, content in _samples().items():
        add_file(home, actor, name, content, Batch("Demo samples", NAME))


def remove_demo(home: Home, actor: User) -> None:
    """Deletes the tree with its reviews, and the samples. Other documents stay."""
    actor.require_admin()
    entry = find_taxonomy(home, NAME)
    with home.database.write() as connection:
        removal.mark_deleted(connection, entry.pk)
    finish_deletions(home)
    discard_unreviewed(home, actor, [file_id(content) for content in _samples().values()])
