import subprocess
from functools import partial

import pytest
from hypothesis import settings as hypothesis_settings

from tagger.domain.accounts import OPERATOR
from tagger.extraction.parser import Parser
from tagger.services.home import Home
from tagger.services.label_studio import Server
from tagger.services.taxonomies import find_taxonomy, import_taxonomy
from tagger.settings import Settings
from tests import samples, servers
from tests.records import add_rows

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture
def home(tmp_path):
    return Home(Settings(tmp_path / "home", encoder=samples.ENCODER))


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
