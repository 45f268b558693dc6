import json
import shutil
import threading
import zipfile

import pytest

from tagger.domain.accounts import OPERATOR
from tagger.domain.library import LibraryView
from tagger.errors import ConflictError, InputError
from tagger.services.documents import bin, erasure, lookup
from tagger.services.home import Home
from tagger.services.intake import store_file
from tagger.services.library import browsing, status_counts
from tagger.services.review import reviews
from tagger.services.upkeep import backup_schedule, backups
from tagger.services.upkeep.backup_schedule import BackupSchedule
from tagger.settings import Settings
from tests.faults.checks import stored_labels
from tests.support.samples import STARS, records
from tests.support.servers import ROOT, eventually


@pytest.fixture
def archive(home, add_records, tmp_path):
    add_records(records(6))
    store_file.add_file(home, OPERATOR, "stars.txt", STARS.encode())
    return backups.back_up(home, tmp_path / "backup.zip").path


def files(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.glob("[om]*/**/*") if p.is_file()}


@pytest.mark.databases
def test_a_backup_beside_a_writer_holds_all_that_came_before(home, entry, add_records, tmp_path):
    add_records(records(30))
    (home.settings.models).mkdir()
    (home.settings.models / "0a.json").write_text("{}")
    stopping, acknowledged = threading.Event(), []

    def keep_writing():
        while not stopping.is_set():
            id_ = store_file.add_file(home, OPERATOR, "a.txt", b"%d" % len(acknowledged)).id
            reviews.save_review(home, OPERATOR, entry, id_, ["music"])
            acknowledged.append(id_)

    (writer := threading.Thread(target=keep_writing)).start()
    before = eventually(lambda: acknowledged[:] if len(acknowledged) > 3 else None)
    made = backups.back_up(home, tmp_path)
    stopping.set()
    writer.join()

    restored = backups.restore(Settings(tmp_path / "new"), made.path)
    assert made.path.stat().st_mode & 0o077 == 0
    assert stored_labels(restored) == stored_labels(home) != {}
    for number, id_ in enumerate(before):
        view = reviews.view_document(restored, entry, id_)
        assert view.review.labels == ("music",)
        assert lookup.original_path(restored, view.document).read_bytes() == b"%d" % number
    assert files(restored.folder).items() <= files(home.folder).items()
    assert (restored.settings.models / "0a.json").exists()
    found = [
        browsing.list_page(each, entry, LibraryView("telescope")).total for each in (home, restored)
    ]
    assert found[0] == found[1] > 0


def test_a_file_that_is_erased_meanwhile_is_not_half_in_it(home, archive, tmp_path):
    key = lookup.find_document(home, store_file.file_id(STARS.encode())).pk

    def erase(stage, *_):
        if stage == "Copying the files":
            erasure.erase(home, OPERATOR, bin.move_to_bin(home, [key]))

    assert backups.back_up(home, archive, erase).lacking == []
    assert (
        status_counts.count_documents(
            backups.restore(Settings(tmp_path / "new"), archive), None
        ).documents
        == 6
    )


def test_a_damaged_file_is_named_and_adding_it_again_mends_it(home, archive, run, tmp_path):
    (stored,) = home.folder.glob("originals/*/*")
    stored.write_bytes(b"rot")
    whole, told = archive.read_bytes(), run("backup", archive, code=1)
    assert "stars.txt is missing or damaged" in told.stderr
    assert archive.read_bytes() == whole
    assert backups.lacking_in(rest := tmp_path / "backup-incomplete.zip") == ["stars.txt"]
    assert len(stored_labels(backups.restore(Settings(tmp_path / "new"), rest))) == 6
    store_file.add_file(home, OPERATOR, "stars.txt", STARS.encode())
    assert run("backup", archive).stdout.strip() == str(archive)


def test_neither_a_home_nor_another_file_is_overwritten(home, archive, run):
    assert "never overwritten" in run("restore", archive, code=1).stderr
    with pytest.raises(ConflictError, match="is no backup"):
        backups.back_up(home, home.settings.database_file)
    assert len(stored_labels(home)) == 6


def test_a_log_that_was_left_behind_is_not_applied_to_a_restored_home(archive, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "tagger.db-wal").touch()
    with pytest.raises(ConflictError, match="its log"):
        backups.restore(Settings(tmp_path / "new"), archive)


def test_a_mistyped_or_emptied_home_replaces_no_backup(home, archive, run):
    whole = archive.read_bytes()
    assert "does not exist" in run("backup", "nightly/", code=1).stderr
    home.database.engine.dispose()
    home.settings.database_file.write_bytes(b"")
    assert "missing or empty" in run("backup", archive, code=1).stderr
    shutil.rmtree(home.folder)
    assert "no database" in run("backup", archive, code=1).stderr
    assert archive.read_bytes() == whole


@pytest.mark.parametrize("number", [1, 4])
def test_a_damaged_live_model_keeps_the_older_backups(number, tmp_path):
    shutil.unpack_archive(ROOT / f"tests/released/format-{number}.zip", tmp_path)
    home = Home(Settings(tmp_path / "home"))
    whole = backups.back_up(home, tmp_path)
    assert files(backups.restore(Settings(tmp_path / "new"), whole.path).folder) == files(
        home.folder
    )
    for weights in home.settings.models.glob("*.safetensors"):
        weights.write_bytes(b"rot")
    older = whole.path.rename(tmp_path / "tagger-2020-01-01-000000.zip")
    backup_schedule.save(home, BackupSchedule(str(tmp_path), 24, 1))
    backup_schedule.back_up_if_due(home)
    assert "incomplete" in backup_schedule.load(home).fault
    assert list(tmp_path.glob(backups.DATED)) == [older]


def rewritten(archive, change):
    with zipfile.ZipFile(archive) as old:
        members = {name: old.read(name) for name in old.namelist()}
    contents = json.loads(members["backup.json"])
    change(members, contents)
    with zipfile.ZipFile(archive, "w") as new:
        for name, content in (members | {"backup.json": json.dumps(contents)}).items():
            new.writestr(name, content)


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-500]), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"comet", b"comic")), "CRC"),
        (lambda path: rewritten(path, lambda m, c: m.update({"tagger.db": b""})), "has changed"),
        (lambda path: rewritten(path, lambda m, c: m.pop("tagger.db")), "is damaged"),
        (
            lambda path: rewritten(path, lambda m, c: c["sha256"].update({"../x": ""})),
            "list of files",
        ),
        (lambda path: rewritten(path, lambda m, c: c.update(format=99)), "newer release"),
    ],
)
def test_a_bad_backup_restores_nothing(archive, tmp_path, harm, cause):
    harm(archive)
    with pytest.raises(InputError, match=cause):
        backups.restore(Settings(tmp_path / "new"), archive)
    assert list((tmp_path / "new").iterdir()) == []


def test_the_schedule_keeps_the_newest_and_tells_of_a_failure(home, entry, run, tmp_path):
    (folder := tmp_path / "backups").mkdir()
    old = [folder / f"tagger-2020-01-0{day}-000000.zip" for day in (1, 2)]
    for path in [*old, folder / "other.zip"]:
        path.touch()
    run("backup", folder, "--every", "24", "--keep", "2")
    for _ in range(2):
        backup_schedule.back_up_if_due(home)
    assert [path.exists() for path in old] == [False, True]
    assert len(list(folder.iterdir())) == 3

    assert backup_schedule.load(home).fault == ""
    assert "overdue" in BackupSchedule(str(folder), 24, 2, since="2020-01-01").fault
    backup_schedule.save(home, BackupSchedule(str(folder), 24, 2))
    folder.rename(tmp_path / "unmounted")
    backup_schedule.back_up_if_due(home)
    assert "is gone" in backup_schedule.load(home).problem
    run("backup", folder, "--every", "0")
    assert backup_schedule.load(home) is None
