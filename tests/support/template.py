"""The process that `processes` forks from. It listens on the socket that is its standard input."""

import gc
import json
import os
import pkgutil
import runpy
import socket
import socketserver
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from tagger.isolation import pool
from tagger.processes import PARENT, tune_for_speed
from tests.support import processes
from tests.support.passwords import cheapen_passwords

# What Tagger, or one of its libraries, imports only when it is first needed.
LATE_IMPORTS = """
    alembic.command label_studio_sdk.base_client pandas pyarrow sqlalchemy.dialects.sqlite
    streamlit.web.bootstrap streamlit.web.server.starlette torch._dynamo
    tagger.model.hptd.graph_attention
    transformers.models.bert.modeling_bert uvicorn.protocols.http.auto
    uvicorn.protocols.websockets.auto uvloop pydantic.v1 scipy.sparse.csgraph
"""


class _Order(socketserver.BaseRequestHandler):
    """Runs in a fork that forks again, so that it can tell how the process ended."""

    def handle(self):
        order, streams, *_ = socket.recv_fds(self.request, 2**18, 3)
        arguments, env, cwd, group = json.loads(order)
        if not (pid := os.fork()):
            self.request.close()
            os.setpgid(0, group)
            os._exit(_run(arguments, env, cwd, streams))
        os.setpgid(pid, group)  # here too, since either may be the first
        with suppress(ConnectionError):
            self.request.send(b"%d" % pid)
            self.request.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _run(arguments, env, cwd, streams):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = arguments
    Path("/proc/self/comm").write_text(arguments[0][-processes.NAME_BYTES :])
    sys.modules.pop(arguments[0], None)
    try:
        runpy.run_module(arguments[0], run_name="__main__")
    except SystemExit as end:
        return end.code or 0
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


class _Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = 1000

    def service_actions(self):
        super().service_actions()
        if os.getppid() != int(os.environ[PARENT]):  # the test run was killed
            sys.exit()


def _import_all_of(package):
    for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
        if module.name != "tagger.__main__":
            import_module(module.name)


def _prepare_for_reading():
    for package in ("isolation", "extraction", "formats.catalogues", "formats.taxonomies"):
        _import_all_of(f"tagger.{package}")


def _prepare_for_anything():
    _import_all_of("tagger")
    for name in LATE_IMPORTS.split():
        import_module(name)
    import_module("tagger.extraction.language").identifier()
    cheapen_passwords()
    pool._start = processes.start_reader
    for starter in ("tagger.worker.supervisor", "tagger.worker.workflows"):
        import_module(starter).start_module = lambda *given: processes.start_module(
            *given, group=os.getpgrp()
        )


if __name__ == "__main__":
    tune_for_speed()
    {"all": _prepare_for_anything, "reader": _prepare_for_reading}[sys.argv[1]]()
    gc.freeze()  # or a collection in a fork would copy every page
    server = _Server("", _Order, bind_and_activate=False)
    server.socket = socket.socket(fileno=0)
    server.serve_forever()
