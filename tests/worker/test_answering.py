import asyncio
import json
import shutil
import socket
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client
from pathlib import Path

import pytest

from tagger.api.http.waiting import WaitingRoom
from tagger.domain.documents import Text
from tagger.errors import TaggerError
from tagger.services.home import Home
from tagger.services.tagging.worker_client import Question, ask
from tagger.settings import Settings
from tagger.worker.answering import Switchboard
from tests.support.servers import eventually


def question(*bodies, taxonomy=1):
    return Question(taxonomy, [Text("", body) for body in bodies], flat=True)


def echo(asked):
    bodies = [text.body for text in asked.texts]
    return TaggerError("A bad text.") if "bad" in bodies else [[body] for body in bodies]


def test_waiting_calls_share_a_batch_and_a_bad_one_fails_alone(home):
    batches, release = [], threading.Event()

    def answer(asked):
        batches.append(len(asked.texts))
        release.wait()
        return echo(asked)

    (board := Switchboard(answer)).open(home)
    later = [
        question("a", "b"),
        question("bad"),
        question("c", taxonomy=2),
        question("d", taxonomy=2),
    ]
    with ThreadPoolExecutor(5) as pool:
        calls = [pool.submit(ask, home, question("first"))]
        eventually(lambda: batches)
        calls += [pool.submit(ask, home, each) for each in later]
        eventually(lambda: len(board._waiting) == 4)
        release.set()
    assert str(calls.pop(2).exception()) == "A bad text."
    assert [call.result() for call in calls] == [[["first"]], [["a"], ["b"]], [["c"]], [["d"]]]
    assert sorted(batches) == [1, 1, 2, 2, 3]


def test_only_the_key_opens_the_line_and_a_killed_workers_socket_goes(home):
    card, old = home.folder / "worker.line", Path(tempfile.mkdtemp(), "line")
    with socket.socket(socket.AF_UNIX) as left:
        left.bind(str(old))
    card.write_text(json.dumps([str(home.folder), str(old), "key"]))
    Switchboard(echo).open(home)
    address = Path(json.loads(card.read_bytes())[1])
    with pytest.raises(AuthenticationError):
        Client(str(address), authkey=b"wrong")
    assert [each.stat().st_mode & 0o077 for each in (card, address.parent)] == [0, 0]
    assert (ask(home, question("a")), old.parent.exists()) == ([["a"]], False)


def test_a_copy_of_a_home_has_no_worker_and_leaves_the_originals_alone(home, tmp_path):
    Switchboard(echo).open(home)
    copy = Home(Settings(shutil.copytree(home.folder, tmp_path / "copy")))
    with pytest.raises(TaggerError, match="No worker answers"):
        ask(copy, question("a"), patience=0)
    Switchboard(echo).open(copy)
    assert ask(home, question("a"), patience=0) == [["a"]]


def test_a_full_room_refuses_at_once_and_opens_again():
    async def crowd():
        room = WaitingRoom(2)
        results = await asyncio.gather(*(room.run(int) for _ in range(3)), return_exceptions=True)
        return [*results, await room.run(int)]

    with ThreadPoolExecutor(1) as thread:  # Playwright may be running a loop in this one
        first, second, refused, later = thread.submit(asyncio.run, crowd()).result()
    assert (first, second, later, "Too many calls" in str(refused)) == (0, 0, 0, True)
