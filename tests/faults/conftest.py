import pytest

from tagger.domain.accounts import OPERATOR
from tagger.services.training.schedule import Schedule, save_schedule


@pytest.fixture
def home(home):
    """It starts no training by itself."""
    save_schedule(home, OPERATOR, Schedule(enabled=False))
    return home
