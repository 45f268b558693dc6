"""Answers the web process's questions. Those that wait together are scored in one batch."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from multiprocessing import AuthenticationError
from multiprocessing.connection import answer_challenge, deliver_challenge
from typing import Any

from tagger.errors import TaggerError
from tagger.services.home import Home
from tagger.services.tagging.worker_client import Answer, Question, listen

TEXTS_AT_ONCE = 32


@dataclass(eq=False)
class _Call:
    question: Question
    connection: Any
    answer: Future[Answer] = field(default_factory=Future)


class Switchboard:
    def __init__(self, answer: Callable[[Question], Answer]) -> None:
        self._answer = answer
        self._waiting: deque[_Call] = deque()
        self._changed = threading.Condition()

    def open(self, home: Home) -> None:
        listener, key = listen(home)

        def accept() -> None:
            while True:
                with suppress(ConnectionError):
                    caller = listener.accept()
                    threading.Thread(target=self._serve, args=[caller, key], daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        threading.Thread(target=self._work, daemon=True).start()

    def _serve(self, connection: Any, key: bytes) -> None:
        with connection, suppress(OSError, EOFError, AuthenticationError):
            deliver_challenge(connection, key)
            answer_challenge(connection, key)
            call = _Call(connection.recv(), connection)
            with self._changed:
                self._waiting.append(call)
                self._changed.notify()
            connection.send(call.answer.result())

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                batch = self._take()
            if batch:
                self._settle(batch)

    def _take(self) -> list[_Call]:
        """Takes the oldest call, and those like it that fit beside it."""
        first, batch, texts = self._waiting[0].question, list[_Call](), 0
        for call in list(self._waiting):
            asked = call.question
            alike = (asked.taxonomy_pk, asked.flat) == (first.taxonomy_pk, first.flat)
            if alike and texts < TEXTS_AT_ONCE:
                self._waiting.remove(call)
                if _has_hung_up(call.connection):
                    call.answer.set_result(TaggerError("The caller has hung up."))
                else:
                    batch.append(call)
                    texts += len(asked.texts)
        return batch

    def _settle(self, batch: list[_Call]) -> None:
        texts = [text for call in batch for text in call.question.texts]
        answer = self._answer(replace(batch[0].question, texts=texts))
        if not isinstance(answer, TaggerError):
            parts = iter(answer)
            for call in batch:
                call.answer.set_result(list(islice(parts, len(call.question.texts))))
        elif len(batch) == 1:
            batch[0].answer.set_result(answer)
        else:
            # One caller's text must not fail the others'.
            for call in batch:
                self._settle([call])


def _has_hung_up(connection: Any) -> bool:
    try:
        return bool(connection.poll())
    except OSError:
        return True
