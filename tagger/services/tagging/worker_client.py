"""The line on which the web process asks the worker's models about texts that nobody stores.

It is a Unix socket, or on Windows a named pipe. Both ends prove that they know a key, which only
the home's owner can read, before anything is unpickled.
"""

import json
import os
import secrets
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import AuthenticationError
from multiprocessing.connection import Client, Listener, answer_challenge, deliver_challenge
from pathlib import Path
from typing import Any

from tagger.domain.documents import Text
from tagger.domain.tagging.suggestions import Suggestion
from tagger.errors import TaggerError
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import TaxonomyEntry

START_SECONDS = 30  # a worker that starts, or restarts, is waited for
ANSWER_SECONDS = 120
REDIAL_SECONDS = 0.1
BACKLOG = 128
LONGEST_FOLDER = 80  # in bytes, since a socket's path has at most 103
NO_WORKER = "No worker answers, so nothing can be suggested. The Admin page shows its state."
TOO_SLOW = "The worker did not answer in time. It may still be loading the model. Try again."


@dataclass(frozen=True)
class Question:
    """The texts that the worker is asked to make suggestions for."""

    taxonomy_pk: int
    texts: list[Text]
    flat: bool  # ranked for a client that knows no hierarchy, and without evidence


Answer = list[list[Suggestion]] | TaggerError


def _card(home: Home) -> Path:
    return home.settings.local / "worker.line"


def _read_card(home: Home) -> tuple[str, bytes]:
    """Reads the worker's address and its key from the file that it left."""
    folder, address, key = json.loads(_card(home).read_bytes())
    if folder != str(home.folder):
        raise FileNotFoundError("The card came with a copy of another home.")
    return address, key.encode()


def listen(home: Home) -> tuple[Listener, bytes]:
    """Opens the worker's end of the line, and returns it with the key.

    It is for the one worker that holds this machine's lock. Its callers must still be challenged.
    """
    with suppress(OSError, ValueError):  # a killed worker leaves its socket behind
        if (old := Path(_read_card(home)[0])).is_socket():
            old.unlink()
            old.parent.rmdir()
    listener, key, card = (
        Listener(_new_address(), backlog=BACKLOG),
        secrets.token_hex(),
        _card(home),
    )
    card.unlink(missing_ok=True)
    card.touch(mode=0o600)
    card.write_text(json.dumps([str(home.folder), listener.address, key]), encoding="ascii")
    return listener, key.encode()


def _new_address() -> str | None:
    """Makes an address for the socket, in a private folder outside the home.

    Many programs could not copy a home with a socket in it.
    """
    if sys.platform == "win32":
        return None
    is_short = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_FOLDER
    return f"{tempfile.mkdtemp(prefix='tagger-', dir=None if is_short else '/tmp')}/line"


def ask(home: Home, question: Question, patience: float = START_SECONDS) -> list[list[Suggestion]]:
    """Asks the worker for suggestions, and waits `patience` seconds for one that is starting."""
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
    address, key = _read_card(home)
    with Client(address) as worker:
        # Client's own handshake would wait for ever on a worker that hangs.
        _await(worker, START_SECONDS, NO_WORKER)
        answer_challenge(worker, key)
        deliver_challenge(worker, key)
        worker.send(question)
        _await(worker, ANSWER_SECONDS, TOO_SLOW)
        answer: Answer = worker.recv()
    return answer


def _await(worker: Any, seconds: float, cause: str) -> None:
    if not worker.poll(seconds):
        raise TaggerError(cause)


def suggest(
    home: Home, entry: TaxonomyEntry, texts: Sequence[Text], *, flat: bool = False
) -> list[list[Suggestion]]:
    worded = [text for text in texts if not text.is_empty]
    answers = iter(ask(home, Question(entry.pk, worded, flat)) if worded else [])
    return [[] if text.is_empty else next(answers) for text in texts]
