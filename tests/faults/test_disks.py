"""On a small file system of the test's own, which really fills up or turns read-only."""

import errno
import shutil
import subprocess
from contextlib import suppress

import httpx
import pytest

from tagger.domain.accounts import AccountRole
from tagger.services.home import Home
from tagger.services.library import status_counts
from tagger.services.tagging.worker_report import worker_report
from tagger.settings import Settings
from tests.api.clients import bearer
from tests.faults.checks import Acknowledged, assert_whole
from tests.support.samples import json_lines, records
from tests.support.servers import eventually, serving


@pytest.fixture
def home(tmp_path):
    (folder := tmp_path / "home").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=40m,mode=700", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Only root can mount a file system.")
    try:
        yield Home(Settings(folder))
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with suppress(OSError), (folder / "ballast").open("ab", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):
        (folder / "ballast too").write_bytes(b"1")
    return folder / "ballast"


def test_a_full_disk_is_named_and_work_goes_on_once_there_is_room(
    home, entry, add_records, run, tmp_path, tiny_encoder
):
    add_records(records(8))
    (tmp_path / "many.jsonl").write_bytes(json_lines(records(5000, seed=1)))
    headers, sent = bearer(home, "desk", AccountRole.REVIEWER), Acknowledged()
    with (
        serving(home.folder, TAGGER_ENCODER=tiny_encoder) as server,
        httpx.Client(base_url=server.url, headers=headers, timeout=60) as client,
    ):
        sent.upload_and_review(client, "before")
        eventually(lambda: status_counts.count_documents(home, entry).pending == 0)
        ballast = fill(home.folder)
        refused = [client.post("/api/documents", files={"file": ("a.txt", b"No room")})]
        # The log has room of its own for a while.
        while (
            reply := client.put("/api/documents/r0-0/tags", json={"tags": [], "note": "n" * 5000})
        ).is_success:
            pass
        for each in [*refused, reply]:
            assert (each.status_code, "Free some space" in each.text) == (503, True)
        assert "Free some space" in run("add", "many.jsonl", code=1).stderr
        assert "Free some space" in run("train", code=1, TAGGER_ENCODER=tiny_encoder).stderr
        assert client.get("/api/export/jsonl").text.count("\n") == 9
        run("backup", "rescue.zip")

        ballast.unlink()
        sent.upload_and_review(client, "after")
        eventually(lambda: status_counts.count_documents(home, entry).pending == 0)
        eventually(lambda: not worker_report(home).error)
    sent.check(home)
    assert_whole(home)


def test_a_read_only_home_is_named_and_still_gives_its_reviews(home, add_records, run, tmp_path):
    add_records(records(8))
    (tmp_path / "new.txt").write_text("A new text")
    (tmp_path / "new.jsonl").write_bytes(json_lines(records(1, seed=1)))
    home.database.engine.dispose()
    subprocess.run(["mount", "-o", "remount,ro", home.folder], check=True)
    for command in (
        ["serve", "--no-browser"],
        ["worker"],
        ["add", "new.txt"],
        ["add", "new.jsonl"],
        ["train"],
    ):
        assert "the right to write there" in run(*command, code=1).stderr, command
    assert run("export", "jsonl").stdout.count("\n") == 8
    run("backup", "rescue.zip")
