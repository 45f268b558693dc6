"""Starts Tagger's processes as forks of a template, which has imported everything already.

Importing torch and Streamlit takes longer than most tests do. A fork is still a process of its
own, with its own variables, folder and exit code. Without the templates, as in the benchmarks or
anywhere but on Linux, each process is a new interpreter.
"""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tagger import processes

TEMPLATES = "TESTS_TEMPLATES"  # the variable that names the folder of their sockets
READER = "tagger.isolation.child"  # it has a small template of its own, since its memory is watched
NAME_BYTES = 15  # that Linux keeps of a process


class Fork:
    """As much of `subprocess.Popen` as Tagger and its tests use."""

    def __init__(self, arguments, env, cwd, streams, group):
        self.args, self.returncode = arguments, None
        self._line = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._line.connect(
            f"{os.environ[TEMPLATES]}/{'reader' if arguments[0] == READER else 'all'}"
        )
        order = json.dumps([arguments, env, str(cwd or Path.cwd()), group])
        socket.send_fds(self._line, [order.encode()], streams)
        self.pid = int(self._line.recv(20))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()

    def wait(self, timeout=None):
        if self.returncode is None:
            if not select.select([self._line], [], [], timeout)[0]:
                raise subprocess.TimeoutExpired(self.args, timeout)
            self.returncode = int(self._line.recv(20))
            self._line.close()
        return self.returncode

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def kill(self):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


def family(process):
    """Lists it and all that it has started. The template forks those into its process group."""
    found = []
    with suppress(psutil.NoSuchProcess):
        if not isinstance(process, Fork):
            return [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
        for each in psutil.pids():
            with suppress(ProcessLookupError, psutil.NoSuchProcess):
                found += [psutil.Process(each)] if os.getpgid(each) == process.pid else []
    return found


def runs(process, module):
    """A fork has the template's command line, so it takes its name from the module."""
    with suppress(psutil.Error):
        return module in process.cmdline() or process.name() == module[-NAME_BYTES:]


def start(module, *arguments, env, cwd=None, stdin=None, stdout=None, stderr=None, fresh=False):
    """Runs `python -m module`. With `fresh` it is a new interpreter. The streams are files."""
    command = [module, *map(str, arguments)]
    if fresh or TEMPLATES not in os.environ:
        streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
        return subprocess.Popen([sys.executable, "-m", *command], env=env, cwd=cwd, **streams)
    streams = [each.fileno() if each else n for n, each in enumerate([stdin, stdout, stderr])]
    return Fork(command, env, cwd, streams, group=0)


def run(module, *arguments, text="", **options):
    """Waits for it, with `text` as its standard input, and gives what it printed."""
    with ExitStack() as files:
        stdin, stdout, stderr = (
            files.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8")) for _ in range(3)
        )
        stdin.write(text)
        stdin.seek(0)
        code = start(
            module, *arguments, stdin=stdin, stdout=stdout, stderr=stderr, **options
        ).wait()
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(arguments, code, stdout.read(), stderr.read())


def start_module(module, *arguments, env=None, group=0):
    """Stands in for Tagger's own function, whose process ends with the one that called it."""
    env = _with_parent(env or os.environ)
    if TEMPLATES not in os.environ:
        return start(module, *arguments, env=env)
    return Fork([module, *arguments], env, None, [0, 1, 2], group)


def start_reader():
    """Stands in for the function that starts a reader, and so gives it pipes."""
    (stdin, to_it), (from_it, stdout) = os.pipe(), os.pipe()
    streams = [stdin, stdout, os.open(os.devnull, os.O_WRONLY)]
    reader = Fork([READER], _with_parent(os.environ), None, streams, os.getpgrp())
    for stream in streams:
        os.close(stream)
    reader.stdin, reader.stdout = os.fdopen(to_it, "wb"), os.fdopen(from_it, "rb")
    return reader


def _with_parent(env):
    return {**env, processes.PARENT: str(os.getpid())}


@contextmanager
def templates():
    """While it lasts, this process and those that it starts can fork from the templates."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        for name in ("all", "reader"):
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
                listener.bind(f"{folder}/{name}")
                listener.listen()
                process = processes.start_module("tests.support.template", name, stdin=listener)
            running.enter_context(process)
            running.callback(process.kill)
        os.environ[TEMPLATES] = folder
        running.callback(os.environ.pop, TEMPLATES)
        yield
