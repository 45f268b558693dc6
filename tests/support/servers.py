"""Starts real servers on loopback."""

import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
from filelock import FileLock

from tests.support.samples import ENCODER, PASSWORD

TAGGER = (sys.executable, "-m", "tagger")
ROOT = Path(__file__).parents[2]
LABEL_STUDIO_USER, LABEL_STUDIO_KEY = "admin@example.org", "a1" * 20


def environment(**more):
    own = {k: v for k, v in os.environ.items() if not k.startswith(("TAGGER_", "LABEL_STUDIO_"))}
    return own | {"TAGGER_ENCODER": ENCODER} | more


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
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]


@contextmanager
def running(command, port, log, env, cwd=None, probe="/health"):
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=env, cwd=cwd)
    server = Running(f"http://127.0.0.1:{port}", process, log)

    def healthy():
        assert process.poll() is None, log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{server.url}{probe}").is_success

    try:
        eventually(healthy, 300)
        yield server
    finally:
        with suppress(psutil.NoSuchProcess):
            for member in server.family():
                with suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


def serving(folder, program=TAGGER, **variables):
    port = free_port()
    command = [*program, "--home", str(folder), "serve", "--port", str(port), "--no-browser"]
    log = folder.with_name(f"server-{port}.log")
    return running(command, port, log, environment(**variables), folder.parent)


@contextmanager
def serving_without_worker(folder):
    """With its lock taken, the worker stands by."""
    with FileLock(folder / "worker.lock"), serving(folder) as server:
        yield server


def label_studio(folder):
    base = {"base": ROOT / ".venv-label-studio"}
    program = shutil.which("label-studio", path=sysconfig.get_path("scripts", "venv", base))
    assert program, "Label Studio is not installed. 'make test' installs it."
    port = free_port()
    command = [program, "start", "--no-browser", "--internal-host", "127.0.0.1", "-p", str(port)]
    command += ["--username", LABEL_STUDIO_USER, "--password", PASSWORD]
    command += ["--user-token", LABEL_STUDIO_KEY, "--enable-legacy-api-token"]
    variables = environment(
        COLLECT_ANALYTICS="false",
        SENTRY_DSN="",
        FRONTEND_SENTRY_DSN="",
        LATEST_VERSION_CHECK="false",
        LABEL_STUDIO_BASE_DATA_DIR=str(folder),
    )
    return running(command, port, folder / "log", variables, folder)
