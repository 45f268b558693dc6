import sys

import pytest

from tagger.services.documents import lookup
from tagger.services.documents.bin import move_to_bin
from tagger.services.intake import store_file, watching
from tagger.services.library import status_counts
from tagger.services.review import reviews
from tests.support import processes, servers
from tests.support.samples import SHIPS, STARS, pdf


@pytest.fixture
def inbox(tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    return folder


class Watch:
    """A watcher whose clock the test moves."""

    def __init__(self, home, inbox):
        self.home, self.now = home, 0
        self.watcher = watching.Watcher(home, inbox, lambda: self.now)

    def after(self, *pauses):
        for seconds in pauses:
            self.now += seconds
            self.watcher.look()
        return status_counts.count_documents(self.home, None).documents


def test_a_file_is_added_once_it_is_complete(home, inbox):
    watch, whole = Watch(home, inbox), pdf(STARS)
    (growing := inbox / "ships.txt").write_text(SHIPS[:20])
    (inbox / "stars.pdf").write_bytes(whole[:-200])
    (inbox / "book.pdf.crdownload").write_bytes(pdf(SHIPS))
    assert watch.after(0, 9) == 0
    growing.write_text(SHIPS)
    assert watch.after(2, 9) == 0
    assert watch.after(1, 500) == 1
    (inbox / "stars.pdf").write_bytes(whole)
    assert watch.after(0, 10) == 2
    names = [
        lookup.find_document(home, store_file.file_id(c)).name for c in (SHIPS.encode(), whole)
    ]
    assert names == ["ships.txt", "stars.pdf"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs leases")
def test_a_stalled_copy_is_awaited(home, inbox):
    watch = Watch(home, inbox)
    with (inbox / "ships.txt").open("w") as file:
        print(SHIPS, file=file, flush=True)
        assert watch.after(0, 3600) == 0
    assert watch.after(1) == 1


def test_what_was_binned_stays_away_after_a_restart(home, inbox):
    (inbox / "ships.txt").write_text(SHIPS)
    assert Watch(home, inbox).after(0, 10) == 1
    move_to_bin(home, [1])
    assert Watch(home, inbox).after(0, 10) == 0
    assert (inbox / "ships.txt").read_text() == SHIPS


def test_refusals_are_listed_and_links_are_not_followed(home, inbox, tmp_path):
    (secret := tmp_path / "private" / "secret.txt").parent.mkdir()
    secret.write_text(SHIPS)
    (inbox / "link.txt").symlink_to(secret)
    (inbox / "linked").symlink_to(secret.parent)
    (empty := inbox / "empty.txt").touch()
    watch = Watch(home, inbox)
    assert watch.after(0, 10, 10) == 0
    assert watching.status(home).problems == ["empty.txt: It is empty."]
    empty.write_text(STARS)
    assert (watch.after(0, 10), watching.status(home).problems) == (1, [])
    inbox.rename(tmp_path / "unmounted")
    watch.after(2)
    assert "does not exist" in watching.status(home).problems[0]


def test_subjects_that_come_late_find_their_document(home, entry, inbox):
    (inbox / "new").mkdir()
    (inbox / "new" / "stars.txt").write_text(STARS)
    (watch := Watch(home, inbox)).after(0, 10)
    (inbox / "new" / "stars.key").write_text("Astronomy\n")
    assert watch.after(0, 10) == 1
    view = reviews.view_document(home, entry, store_file.file_id(STARS.encode()))
    assert view.review.labels == ("astronomy",)


def test_the_worker_watches(home, inbox, run):
    assert "inside the other" in run("worker", "--watch", inbox.parent, code=1).stderr
    (inbox / "ships.txt").write_text(SHIPS)
    command = ["tagger", "--home", home.folder, "worker", "--watch", inbox.name]
    with processes.start(*command, cwd=inbox.parent, env=servers.environment()) as worker:
        try:
            servers.eventually(lambda: status_counts.count_documents(home, None).documents == 1)
        finally:
            worker.kill()
