"""A real PostgreSQL server on loopback, from the system's own programs."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg

from tests.support.servers import free_port


def programs():
    """Their folder, if they are installed. Debian keeps them off the path."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


@dataclass(frozen=True)
class Cluster:
    folder: str
    port: int

    def call(self, program, *arguments):
        # It refuses to run as root.
        user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if user:
            shutil.chown(self.folder, user)
        command = [programs() / program, "-D", f"{self.folder}/data", *arguments]
        subprocess.run(command, user=user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off"
        self.call("pg_ctl", "start", "-l", f"{self.folder}/log", "-o", options)

    def crash(self):
        self.call("pg_ctl", "stop", "-m", "immediate")

    def new_database(self):
        server, name = (
            f"postgresql://tagger:secret@127.0.0.1:{self.port}",
            f"d{secrets.token_hex(6)}",
        )
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


@contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(folder, free_port())
        cluster.call(
            "initdb", "-U", "tagger", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.crash()
