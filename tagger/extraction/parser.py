"""Parses files in child processes, so that a crash or a hang costs only one file."""

import base64
import json
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from queue import LifoQueue
from typing import Any

from tagger.domain.documents import Extraction, Text
from tagger.errors import InputError
from tagger.processes import start_module
from tagger.settings import MAX_READ_SECONDS

PROCESSES = 2


class Parser:
    """Safe to share between threads. Processes start when needed and are reused."""

    def __init__(self, seconds: float = MAX_READ_SECONDS) -> None:
        self._seconds = seconds
        self._idle: LifoQueue[subprocess.Popen[bytes] | None] = LifoQueue()
        for _ in range(PROCESSES):
            self._idle.put(None)

    def extract(self, path: Path) -> Extraction:
        found = self._ask(path)
        return Extraction(Text(**found["text"]), found["pages"], found["warning"])

    def draw_page(self, path: Path, number: int) -> bytes:
        return base64.b64decode(self._ask(path, page=number))

    def locate(self, path: Path, number: int, passage: str) -> list[list[float]]:
        """For each of the passage's lines: left, top, width and height, as shares of the page."""
        return list(self._ask(path, page=number, passage=passage))

    def _ask(self, path: Path, **request: object) -> Any:
        child = self._idle.get()
        try:
            if child is None or child.poll() is not None:
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
                child = start_module("tagger.extraction.child", stderr=subprocess.DEVNULL, **pipes)
            reply = self._exchange(child, {"path": str(path), **request})
        finally:
            self._idle.put(child)
        if "error" in reply:
            raise InputError(reply["error"])
        return reply["result"]

    def _exchange(self, child: "subprocess.Popen[bytes]", request: dict[str, Any]) -> Any:
        assert child.stdin and child.stdout
        deadline = threading.Timer(self._seconds, child.kill)
        deadline.daemon = True
        deadline.start()
        try:
            with suppress(OSError, ValueError):
                child.stdin.write(json.dumps(request).encode() + b"\n")
                child.stdin.flush()
                return json.loads(child.stdout.readline())
            child.kill()
            child.wait()
            if deadline.finished.wait(0.1):
                return {"error": f"Reading it took more than {self._seconds:g} seconds."}
            return {"error": "The parser crashed on it. The file is probably damaged."}
        finally:
            deadline.cancel()
