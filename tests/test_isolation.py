import os
import threading
import time
from itertools import count, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagger.errors import InputError
from tagger.isolation.overlap import AHEAD_BYTES, GROUP_BYTES, overlapped
from tagger.isolation.pool import Pool


def slow_pages(count, progress):
    for page in range(count):
        progress("Reading", page, count)
        time.sleep(0.5)
    return count


def hoard():
    return [b"x" * 2**24 for _ in range(2**8)] and None


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (("time:sleep", 600), "more than 3 seconds"),
        (("os:abort",), "crashed"),
        (("tests.test_isolation:hoard",), "more than 200 MB of memory"),
        (("json:loads", "{"), "probably damaged .JSONDecodeError"),
    ],
)
def test_a_hang_a_crash_or_a_bomb_costs_one_file(call, cause):
    pool = Pool(seconds=3 if "seconds" in cause else 60, memory=200 * 2**20)
    with pytest.raises(InputError, match=cause):
        pool.call(*call)
    assert pool.call("os:getppid") == os.getpid()


def test_a_reader_that_reports_progress_has_time():
    seen = []
    pool, name = Pool(seconds=3), "tests.test_isolation:slow_pages"
    assert pool.call(name, 8, progress=lambda *report: seen.append(report)) == 8
    assert seen == [("Reading", page, 8) for page in range(8)]


def test_overlapped_work_keeps_its_order_and_its_errors():
    both_running = threading.Barrier(2, timeout=60)

    def work(numbers):
        both_running.wait()
        return [12 // number for number in numbers]

    found = overlapped(work, [1, 2, 3, 4, 6, 0], lambda _: GROUP_BYTES)
    assert [result for _, result in islice(found, 5)] == [12, 6, 4, 3, 2]
    with pytest.raises(ZeroDivisionError):
        next(found)


@settings(max_examples=20)
@given(st.lists(st.sampled_from([0, 5000, GROUP_BYTES, AHEAD_BYTES]), max_size=200))
def test_small_files_are_grouped_and_large_ones_are_not(sizes):
    found = list(overlapped(lambda group: [group] * len(group), sizes, int))
    assert [size for size, _ in found] == sizes
    assert all(len(group) == 1 or sum(group) <= GROUP_BYTES for _, group in found)


def test_reading_starts_before_the_first_result_is_asked_for_and_is_bounded():
    numbers, begun = count(), threading.Event()
    found = overlapped(lambda group: begun.set() or group, numbers, lambda _: AHEAD_BYTES)
    assert begun.wait(60)
    assert (next(found), next(numbers)) == ((0, 0), 6)


def test_a_crash_among_calls_that_go_together_costs_only_its_own():
    calls = [("1 + 1",), ("1 / 0",), ("__import__('os').abort()",), ("2 + 2",)]
    two, failed, crashed, four = Pool().call_each("builtins:eval", calls)
    assert (two, four) == (2, 4)
    assert "ZeroDivisionError" in str(failed) and "crashed" in str(crashed)


def test_an_interrupted_call_leaves_no_reply_behind():
    def interrupt(*_):
        raise KeyboardInterrupt

    pool = Pool()
    with pytest.raises(KeyboardInterrupt):
        pool.call("tests.test_isolation:slow_pages", 1, progress=interrupt)
    assert pool.call("operator:add", 2, 3) == 5


def test_a_process_serves_one_file_after_another():
    pool = Pool()
    first = pool.call("os:getpid")
    with pytest.raises(InputError):
        pool.call("json:loads", "{")
    assert pool.call("os:getpid") == first
