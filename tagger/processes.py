"""Child processes that never outlive their parent."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from tagger.resources import ROOT

PARENT = "TAGGER_PARENT_PID"
is_tagger = False  # and not a program that has imported it


def tune_for_speed() -> None:
    """Tunes a process of Tagger's before it imports much. Children inherit the variables."""
    global is_tagger
    is_tagger = True
    # The model has a thread for each core, and these libraries would each add as many.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    # Libraries and taxonomies are millions of lasting objects, which each collection walks.
    gc.set_threshold(100_000, 10, 10)


def start_module(module: str, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    # ROOT makes an uninstalled checkout importable; -P keeps the working folder out of the path.
    path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    environment = os.environ | {"PYTHONPATH": path, PARENT: str(os.getpid())}
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, env=environment, **options)


def give_way(child: subprocess.Popen[bytes], *, to_all: bool) -> None:
    """Lowers a child's priority. Pages come before tagging, and both before training."""
    import psutil

    if psutil.WINDOWS:
        priority = psutil.IDLE_PRIORITY_CLASS if to_all else psutil.BELOW_NORMAL_PRIORITY_CLASS
    else:
        priority = max(17 if to_all else 7, psutil.Process().nice())
    with suppress(psutil.Error):
        psutil.Process(child.pid).nice(priority)


def exit_with_parent() -> None:
    """Makes a process that `start_module` started end when its parent does."""
    import psutil

    tune_for_speed()
    # Ctrl+C reaches every process in the terminal. The parent answers it for all.
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(int(os.environ[PARENT]))
            # A killed parent stays a zombie for as long as nobody collects it.
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
