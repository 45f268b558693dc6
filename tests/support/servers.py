"""Starts real servers on loopback."""

import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
import pytest
from filelock import FileLock

from tests.support import processes
from tests.support.samples import ENCODER

TAGGER = (sys.executable, "-m", "tagger")
ROOT = Path(__file__).parents[2]
LABEL_STUDIO_USER, LABEL_STUDIO_KEY = "admin@example.org", "a1" * 20


def environment(**more):
    own = {k: v for k, v in os.environ.items() if not k.startswith(("TAGGER_", "LABEL_STUDIO_"))}
    return own | {"TAGGER_ENCODER": ENCODER} | more


def require(program, name):
    """Skips the test without the program, except in CI, which must run them all."""
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed.")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(check, seconds=120, every=0.1):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(every)
    return result


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@dataclass
class Running:
    url: str
    process: subprocess.Popen
    log: Path

    @property
    def setup_link(self):
        return re.search(r"http\S+/setup\S+", self.log.read_text())[0]

    def family(self):
        return processes.family(self.process)

    def running(self, module):
        """The processes of its family that run the module."""
        return [each for each in self.family() if processes.runs(each, module)]


@contextmanager
def running(command, port, log, env, cwd=None, probe="/health", start=subprocess.Popen):
    with log.open("w") as output:
        process = start(command, stdout=output, stderr=output, env=env, cwd=cwd)
    server = Running(f"http://127.0.0.1:{port}", process, log)

    def healthy():
        assert process.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return client.get(f"{server.url}{probe}").is_success

    try:
        with httpx.Client(
            verify=False
        ) as client:  # loading certificates is slow, and it needs none
            eventually(healthy, 300, every=0.03)
        yield server
    finally:
        while living := [each for each in server.family() if not is_gone(each)]:
            for member in living:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def serving(folder, program=None, **variables):
    """It is a fork of the template, unless a `program` such as TAGGER is given."""
    port = free_port()
    arguments = ["--home", str(folder), "serve", "--port", str(port), "--no-browser"]
    where = port, folder.with_name(f"server-{port}.log"), environment(**variables), folder.parent
    if program:
        return running([*program, *arguments], *where)
    return running(
        arguments, *where, start=lambda given, **how: processes.start("tagger", *given, **how)
    )


@contextmanager
def serving_without_worker(folder, **variables):
    """With its lock taken, the worker stands by."""
    with FileLock(folder / "worker.lock"), serving(folder, **variables) as server:
        yield server
