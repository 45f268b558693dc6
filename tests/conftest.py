import gc
import os
import sys
from contextlib import ExitStack
from functools import partial

import pytest
from hypothesis import settings as hypothesis_settings

from tagger.domain.accounts import OPERATOR
from tagger.extraction.parser import Parser
from tagger.services.label_studio import Server
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tagger.services.upkeep.postgresql import move_to_postgresql
from tests.support import browsers, checkpoints, postgresql, processes, samples, servers
from tests.support.homes import Stock
from tests.support.label_studio import serving_label_studio
from tests.support.passwords import cheapen_passwords
from tests.support.records import add_rows

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=6, help="How many processes to kill, in all.")
    parser.addoption("--load-seconds", type=float, default=8, help="How long the load test lasts.")
    parser.addoption("--postgresql", action="store_true", help="Give every test's home PostgreSQL.")


def pytest_configure(config):
    gc.set_threshold(100_000, 10, 10)  # as in Tagger's own processes
    cheapen_passwords()
    if sys.platform == "linux" and processes.TEMPLATES not in os.environ:
        config.add_cleanup((stack := ExitStack()).close)
        stack.enter_context(processes.templates())


def pytest_collection_finish():
    gc.freeze()  # or every collection would walk all that torch and Streamlit have imported


def pytest_generate_tests(metafunc):
    marked = metafunc.definition.get_closest_marker("databases")
    if "database_kind" in metafunc.fixturenames and marked:
        metafunc.parametrize("database_kind", marked.args or ["sqlite", "postgresql"])


@pytest.fixture
def database_kind(request):
    return "postgresql" if request.config.getoption("--postgresql") else "sqlite"


@pytest.fixture(scope="session")
def stock(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    return Stock(own if worker_id == "master" else own.parent)


@pytest.fixture(scope="session")
def tiny_encoder(stock):
    """For tests in which the meaning of a text does not matter."""
    return str(stock.made_once("bert", partial(checkpoints.save, "bert")))


@pytest.fixture(scope="session")
def shallow_encoder(stock):
    """It knows enough words to learn from a few reviews, in a fraction of the real one's time."""
    return str(stock.made_once("shallow", checkpoints.save_shallow))


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    servers.require(postgresql.programs(), "PostgreSQL")
    with pytest.MonkeyPatch.context() as patch, postgresql.running_cluster() as cluster:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield cluster


@pytest.fixture
def home(tmp_path, stock, database_kind, request):
    home = stock.new_home(tmp_path / "home")
    if database_kind == "postgresql":
        home = move_to_postgresql(home, request.getfixturevalue("cluster").new_database())
    yield home
    home.database.engine.dispose()


@pytest.fixture
def entry(home):
    import_taxonomy(home, OPERATOR, "subjects.tsv", samples.TAXONOMY)
    return find_taxonomy(home)


@pytest.fixture
def add_records(home, entry):
    return partial(add_rows, home)


@pytest.fixture(scope="session")
def parser():
    return Parser()


@pytest.fixture
def run(tmp_path):
    """Runs the tagger command on the test's home. With `fresh`, in a new interpreter."""

    def run(*arguments, stdin="", code=0, fresh=False, **variables):
        command = "tagger", "--home", tmp_path / "home", *arguments
        env = servers.environment(**variables)
        done = processes.run(*command, env=env, cwd=tmp_path, text=stdin, fresh=fresh)
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def label_studio(tmp_path_factory):
    with serving_label_studio(tmp_path_factory.mktemp("label-studio")) as server:
        yield Server(server.url, servers.LABEL_STUDIO_KEY)


@pytest.fixture(scope="session")
def chromium():
    with browsers.chromium(shell=True) as browser:
        yield browser


@pytest.fixture
def new_page(chromium):
    """Opens pages that share no cookies, and closes them after the test."""
    with ExitStack() as opened:
        yield lambda **options: opened.enter_context(browsers.new_page(chromium, **options))


@pytest.fixture
def page(new_page):
    """A Chromium page. The test fails on a script error, or a request to another machine."""
    page, faults = new_page(), []

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            faults.append(request.url)

    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", check_request)
    yield page
    page.context.close()
    assert faults == []
