import pytest

from tagger.domain.accounts import OPERATOR
from tagger.services.training.schedule import Schedule, save_schedule
from tests.support import checkpoints


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return checkpoints.save("bert", tmp_path_factory.mktemp("encoder") / "tiny")


@pytest.fixture
def home(home):
    """It starts no training by itself."""
    save_schedule(home, OPERATOR, Schedule(enabled=False))
    return home
