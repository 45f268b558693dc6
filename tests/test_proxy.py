"""Runs the nginx configuration of docs/team.md in front of a real server."""

import os
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import pytest
from argon2 import PasswordHasher
from playwright.sync_api import expect

from tagger.domain.accounts import AccountRole, User
from tagger.services.accounts.sign_in import FROM_AN_ADDRESS
from tagger.services.documents import lookup
from tagger.services.home import Home
from tagger.services.intake import store_file
from tagger.settings import Settings
from tagger.storage.accounts import accounts
from tests.browser.steps import button, submit_account, upload
from tests.support.samples import PASSWORD, SHIPS, TAXONOMY
from tests.support.servers import (
    ROOT,
    eventually,
    free_port,
    require,
    serving_without_worker,
)

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
NAME = "tagger.localhost"  # Chromium takes it for loopback, but Tagger needs TAGGER_HOSTS for it


# Every client here is on loopback, so X-Test-Address tells nginx where one seems to be.
FRAME = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    set_real_ip_from 127.0.0.1;
    real_ip_header X-Test-Address;
    include tagger.conf;
}
"""


def from_the_guide(replacements):
    guide = (ROOT / "docs/team.md").read_text(encoding="utf-8")
    (config,) = re.findall(r"```nginx\n(.*?)```", guide, re.DOTALL)
    for old, new in replacements.items():
        assert old in config
        config = config.replace(old, str(new))
    return config


@contextmanager
def nginx(folder, upstream):
    port, certificate, key = free_port(), folder / "tagger.pem", folder / "tagger.key"
    signing = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    names = ["-subj", f"/CN={NAME}", "-addext", f"subjectAltName=DNS:{NAME},IP:127.0.0.1"]
    files = ["-out", certificate, "-keyout", key]
    subprocess.run([*signing.split(), *names, *files], check=True, capture_output=True)
    config = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "tagger.example.org": NAME,
        "/etc/ssl/certs": folder,
        "/etc/ssl/private": folder,
        "/var/log/nginx": folder,
        "http://127.0.0.1:8501": upstream,
    }
    (folder / "tagger.conf").write_text(from_the_guide(config))
    (folder / "nginx.conf").write_text(FRAME)
    process = subprocess.Popen([NGINX, "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"])

    def listens():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        eventually(listens, 30)
        yield port
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def proxy(tmp_path_factory):
    require(NGINX, "nginx")
    folder = tmp_path_factory.mktemp("proxy")
    home = Home(Settings(folder / "home"))
    with (
        serving_without_worker(home.folder, TAGGER_HOSTS=NAME) as server,
        nginx(folder, server.url) as port,
    ):
        yield SimpleNamespace(folder=folder, home=home, server=server, port=port)


@pytest.fixture
def client(proxy):
    trusted = ssl.create_default_context(cafile=proxy.folder / "tagger.pem")
    address = f"https://127.0.0.1:{proxy.port}"
    with httpx.Client(base_url=address, verify=trusted, timeout=60) as client:
        yield client


def test_a_browser_sets_up_imports_and_uploads(proxy, new_page):
    site, content = f"https://{NAME}:{proxy.port}", f"{SHIPS}\n".encode() * 40_000
    link, sockets = proxy.server.setup_link.replace(proxy.server.url, site), []
    assert len(content) > 3 * 2**20
    page = new_page(ignore_https_errors=True)
    page.on("websocket", lambda each: sockets.append(each.url))
    submit_account(page, link, "admin")
    upload(page, {"subjects.tsv": TAXONOMY})
    button(page, "Remove subjects.tsv").wait_for()
    button(page, "Import").click()
    page.get_by_role("heading", name="Upload", exact=True).wait_for()
    page.get_by_text("In progress").wait_for()
    upload(page, {"ships.txt": content})
    expect(page.get_by_text("Last upload: 1 added.")).to_be_visible(timeout=40_000)
    button(page, "Sign out").click()
    page.wait_for_url(f"{site}/login")
    submit_account(page, f"{site}/login?next=/api/taxonomies", "admin")
    page.get_by_text("subjects").wait_for()
    cookies = {each["name"]: each["secure"] for each in page.context.cookies()}
    assert set(sockets) == {f"wss://{NAME}:{proxy.port}/_stcore/stream"}
    assert len(cookies) >= 2 and all(cookies.values()), cookies
    document = lookup.find_document(proxy.home, store_file.file_id(content))
    assert lookup.original_path(proxy.home, document).read_bytes() == content
    logged = (proxy.folder / "tagger.log").read_text()
    assert "POST /setup 303" in logged
    assert link.partition("token=")[2] not in logged


def test_a_guesser_is_limited_by_the_address_that_the_proxy_saw(proxy, client):
    # Cheap hashes keep the guesses quick, and many names keep them under the limit for one.
    cheap = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1).hash("unguessed")
    with proxy.home.database.write() as connection:
        for number in range(FROM_AN_ADDRESS + 1):
            accounts.add(connection, User(f"desk {number}", AccountRole.REVIEWER), cheap)

    def guess(number, address):
        headers = {"X-Test-Address": address, "X-Forwarded-For": f"198.51.100.{number}"}
        form = {"name": f"desk {number}", "password": PASSWORD}
        return client.post("/login", data=form, headers=headers).status_code

    found = [guess(number, "192.0.2.1") for number in range(FROM_AN_ADDRESS + 1)]
    assert found == [401] * FROM_AN_ADDRESS + [429]
    assert guess(0, "192.0.2.2") == 401


def test_a_refused_upload_gets_taggers_own_answer(client):
    for _ in range(5):  # it is a race between the refusal and the rest of the body
        # nginx may close the connection after a body that it did not read, so none is reused.
        once = {"Connection": "close"}
        reply = client.post("/api/documents", files={"file": bytes(2**23)}, headers=once)
        assert reply.status_code == 401
