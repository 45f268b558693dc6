import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tagger.domain.documents import Text
from tagger.model.artefacts import Model
from tagger.model.context import ModelContext
from tagger.model.runtime import threads
from tagger.model.runtime.threads import in_batches, map_in_threads, once
from tagger.model.suggester import Suggester
from tests.support import servers
from tests.support.samples import ENCODER, records


@pytest.fixture
def three_cores(monkeypatch):
    """The tests themselves run with one thread."""
    before = torch.get_num_threads()
    with ThreadPoolExecutor(3, "model", threads.work_alone) as pool:
        monkeypatch.setattr(threads, "CORES", 3)
        monkeypatch.setattr(threads, "_pool", pool)
        yield
    torch.set_num_threads(before)


@given(st.integers(0, 500))
def test_batches_hold_every_item_once_and_in_order(count):
    batches = list(in_batches(range(count)))
    assert [item for batch in batches for item in batch] == list(range(count))
    assert all(0 < len(batch) <= threads.DOCUMENTS_AT_ONCE for batch in batches)


def test_work_within_work_adds_no_thread(three_cores):
    def outer(number):
        return number, {
            threading.get_ident(),
            *map_in_threads(lambda _: threading.get_ident(), range(5)),
        }

    numbers, used = zip(*map_in_threads(outer, range(40)), strict=True)
    assert numbers == tuple(range(40))
    assert all(len(each) == 1 and threading.get_ident() not in each for each in used)


def test_no_work_outlives_a_failure(three_cores):
    running = set()

    def work(number):
        running.add(number)
        time.sleep(0.02 * bool(number))
        running.remove(number)
        return 1 / number

    with pytest.raises(ZeroDivisionError):
        list(map_in_threads(work, range(20)))
    assert not running


def test_a_part_is_loaded_once_for_all_threads(three_cores):
    class Owner:
        @once
        def part(self):
            time.sleep(0.02)
            return object()

    owner = Owner()
    assert len(set(map_in_threads(lambda _: owner.part, range(6)))) == 1


def test_threads_suggest_what_one_thread_does(taxonomy, encoders, examples, request):
    texts = [Text("", row["text"] + " Anew.") for row in records(12)]

    def confidences():
        suggester = Suggester.open(
            ModelContext(taxonomy, encoders, examples), Model.starter(ENCODER)
        )
        return [{tag.id: tag.confidence for tag in tags} for tags in suggester.suggest(texts)]

    alone = confidences()
    request.getfixturevalue("three_cores")
    assert confidences() == [pytest.approx(each, abs=2e-4) for each in alone]


def test_training_keeps_its_threads_beside_the_pool():
    script = (
        "import torch; torch.set_num_threads(2);"
        "from tagger.model.runtime.threads import map_in_threads;"
        "print(*map_in_threads(lambda _: torch.get_num_threads(), 'ab'), torch.get_num_threads())"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], env=servers.environment())
    assert printed.split() == [b"1", b"1", b"2"]
