import subprocess
from functools import partial

import pytest
from hypothesis import settings as hypothesis_settings

from tagger.domain.accounts import OPERATOR
from tagger.extraction.parser import Parser
from tagger.services.home import Home
from tagger.services.label_studio import Server
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy
from tagger.services.upkeep.postgresql import move_to_postgresql
from tagger.settings import Settings
from tests.support import postgresql, samples, servers
from tests.support.records import add_rows

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=6, help="How many processes to kill, in all.")
    parser.addoption("--load-seconds", type=float, default=8, help="How long the load test lasts.")
    parser.addoption("--postgresql", action="store_true", help="Give every test's home PostgreSQL.")


def pytest_collection_modifyitems(items):
    """On a busy machine, a step in the browser can meet a page that is being drawn again."""
    for item in items:
        if "page" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1))


def pytest_generate_tests(metafunc):
    marked = metafunc.definition.get_closest_marker("databases")
    if "database_kind" in metafunc.fixturenames and marked:
        metafunc.parametrize("database_kind", marked.args or ["sqlite", "postgresql"])


@pytest.fixture
def database_kind(request):
    return "postgresql" if request.config.getoption("--postgresql") else "sqlite"


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    if not postgresql.programs():
        pytest.skip("PostgreSQL is not installed.")
    with pytest.MonkeyPatch.context() as patch, postgresql.running_cluster() as cluster:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield cluster


@pytest.fixture
def home(tmp_path, database_kind, request):
    home = Home(Settings(tmp_path / "home", encoder=samples.ENCODER))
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
    """Runs the tagger command on the test's home."""

    def run(*arguments, stdin=None, code=0, **variables):
        done = subprocess.run(
            [*servers.TAGGER, "--home", str(tmp_path / "home"), *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=servers.environment(**variables),
            cwd=tmp_path,
        )
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def label_studio(tmp_path_factory):
    with servers.label_studio(tmp_path_factory.mktemp("label-studio")) as server:
        yield Server(server.url, servers.LABEL_STUDIO_KEY)
