"""The line on which the web process asks the worker's models about texts that nobody stores.

It is a Unix socket, or on Windows a named pipe. Both ends prove that they know a key, which only
the home's owner can read, before anything is unpickled.
"""

import json
import secrets
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any

from tagger.domain.documents import Text
from tagger.domain.suggestions import Suggestion
from tagger.errors import TaggerError
from tagger.services.home import Home

START_SECONDS = 30  # a worker that starts, or restarts, is waited for
ANSWER_SECONDS = 120
REDIAL_SECONDS = 0.1
BACKLOG = 128
NO_WORKER = "No worker answers, so nothing can be suggested. The Admin page shows its state."
TOO_SLOW = "The worker did not answer in time. It may still be loading the model. Try again."


@dataclass(frozen=True)
class Question:
    taxonomy_pk: int
    texts: list[Text]
    flat: bool  # ranked for a client that knows no hierarchy, and without evidence


Answer = list[list[Suggestion]] | TaggerError


def _card(home: Home) -> Path:
    return home.folder / "line" / "card.json"


def listen(home: Home) -> tuple[Listener, bytes]:
    """For the one worker that holds the home's lock. Its callers must still be challenged."""
    card, key = _card(home), secrets.token_hex()
    card.parent.mkdir(exist_ok=True)
    card.parent.chmod(0o700)
    listener = _listener(card.with_name("socket"))
    card.write_text(json.dumps([listener.address, key]), encoding="ascii")
    return listener, key.encode()


def _listener(path: Path) -> Listener:
    if sys.platform != "win32":
        # The path may be too long for a socket, or on a file system that has none.
        with suppress(OSError):
            path.unlink(missing_ok=True)
            return Listener(str(path), backlog=BACKLOG)
    return Listener(backlog=BACKLOG)


def ask(home: Home, question: Question, patience: float = START_SECONDS) -> list[list[Suggestion]]:
    deadline = time.monotonic() + patience
    while True:
        # Asking changes nothing, so a question that a dying worker took is safe to repeat.
        with suppress(OSError, EOFError, json.JSONDecodeError, AuthenticationError):
            answer = _exchange(home, question)
            break
        if time.monotonic() > deadline:
            raise TaggerError(NO_WORKER)
        time.sleep(REDIAL_SECONDS)
    if isinstance(answer, TaggerError):
        raise answer
    return answer


def _exchange(home: Home, question: Question) -> Answer:
    address, key = json.loads(_card(home).read_bytes())
    with Client(address) as worker:
        # Client's own handshake would wait for ever on a worker that hangs.
        _await(worker, START_SECONDS, NO_WORKER)
        answer_challenge(worker, key.encode())
        deliver_challenge(worker, key.encode())
        worker.send(question)
        _await(worker, ANSWER_SECONDS, TOO_SLOW)
        answer: Answer = worker.recv()
    return answer


def _await(worker: Any, seconds: float, cause: str) -> None:
    if not worker.poll(seconds):
        raise TaggerError(cause)
