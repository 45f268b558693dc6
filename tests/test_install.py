"""The two other ways to start: from an installed wheel, and with `streamlit run`."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import httpx
import psutil

from tests.support.samples import PASSWORD, STARS, pdf
from tests.support.servers import ROOT, environment, eventually, free_port, running, serving


def check_serves(server, run):
    run("user", "add", "desk", "--role", "reviewer", "--password-stdin", stdin=PASSWORD + "\n")
    headers = {"Authorization": f"Bearer {run('token', 'add', 'desk').stdout.strip()}"}
    assert httpx.get(server.url).status_code == 401
    assert "Create the admin" in httpx.get(server.setup_link).text
    with httpx.Client(base_url=server.url, headers=headers, timeout=60) as api:
        id_ = api.post("/api/documents", files={"file": ("a.pdf", pdf(STARS))}).json()["id"]
        tags = eventually(lambda: api.get(f"/api/documents/{id_}").json()["tags"])
    assert tags[0]["id"] == "science"
    listening = psutil.Process(server.process.pid).net_connections()
    assert {each.laddr.ip for each in listening if each.status == "LISTEN"} == {"127.0.0.1"}


def test_a_wheel_serves_from_outside_the_checkout(tmp_path, entry, run):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, ROOT], check=True
    )
    venv.create(installed := tmp_path / "installed")
    paths = sysconfig.get_paths("venv", {"base": installed, "platbase": installed})
    python, (wheel,) = Path(paths["scripts"], Path(sys.executable).name), tmp_path.glob("*.whl")
    subprocess.run(
        [*pip, "--python", python, "install", "--no-deps", "--no-compile", wheel], check=True
    )
    # Borrows the libraries, but not the editable install, whose own .pth file is not followed.
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    where = [python, "-c", "from tagger.resources import ROOT; print(ROOT)"]
    assert str(installed) in subprocess.check_output(where, cwd=tmp_path, text=True)
    with serving(tmp_path / "home", [str(Path(paths["scripts"], "tagger"))]) as server:
        check_serves(server, run)


def test_streamlit_run_has_the_worker_and_the_safe_defaults(tmp_path, entry, run):
    port, variables = free_port(), environment(TAGGER_HOME=str(tmp_path / "home"))
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", f"--server.port={port}"]
    with running(command, port, tmp_path / "log", variables, tmp_path) as server:
        check_serves(server, run)
