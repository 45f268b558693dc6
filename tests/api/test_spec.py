import re
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tagger.domain.accounts import AccountRole
from tagger.domain.jobs import TRAINING_QUEUE
from tagger.services.jobs.running import queue_lock
from tests.api.clients import client_of, new_home
from tests.support.servers import serving


@pytest.fixture(scope="module")
def api(stock, tmp_path_factory):
    home = new_home(stock, tmp_path_factory)
    # The runs that are asked for must not start.
    with queue_lock(home, TRAINING_QUEUE), client_of(home, serving, AccountRole.ADMIN) as client:
        yield client


def test_every_operation_but_health_needs_a_token_and_none_is_the_pages_own(api):
    paths = api.get("/openapi.json").json()["paths"]
    assert not [path for path in paths if re.search("desk|library|queue|label-studio|login", path)]
    with httpx.Client(base_url=api.base_url) as stranger:
        for path, methods in (paths | {"/openapi.json": ["get"], "/docs": ["get"]}).items():
            for method in methods:
                status = stranger.request(method, re.sub("{.*?}", "1", path)).status_code
                assert status == (200 if path == "/health" else 401), path


def test_schemathesis_finds_nothing(api, tmp_path):
    config = Path(__file__).with_name("schemathesis.toml")
    command = [sys.executable, "-m", "schemathesis.cli", "--config-file", config, "run"]
    command += [f"{api.base_url}/openapi.json", "--checks=all", "--seed=1", "--max-examples=4"]
    command += ["--phases=examples,fuzzing", "--request-timeout=200", "--suppress-health-check=all"]
    command += ["--header", f"Authorization: {api.headers['Authorization']}"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert (done.returncode, "generated" in done.stdout) == (0, True), done.stdout + done.stderr
