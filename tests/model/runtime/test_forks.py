import json
import subprocess
import sys
from subprocess import PIPE

import psutil
import pytest

from tests.support import servers
from tests.support.samples import json_lines, records

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only there is work forked.")
START = """
import os, time, torch
torch.set_num_threads(2)
from tagger.model.runtime.forks import map_in_forks
from tagger.processes import tune_for_speed
"""


def started(script):
    command = [sys.executable, "-c", START + script]
    return subprocess.Popen(command, stdout=PIPE, stderr=PIPE, text=True, env=servers.environment())


def test_only_taggers_own_commands_fork_and_the_order_is_kept():
    printed, _ = started("""
for _ in range(2):
    numbers, pids = zip(*map_in_forks(lambda n: (torch.tensor(n), os.getpid()), range(30)))
    print(list(map(int, numbers)) == list(range(30)), len(set(pids)) > 1)
    tune_for_speed()
""").communicate()
    assert printed.splitlines() == ["True False", "True True"]


def test_a_killed_copy_is_named():
    script = "tune_for_speed(); list(map_in_forks(lambda n: n == 9 and os._exit(9), range(30)))"
    assert "A scoring process was killed" in started(script).communicate()[1]


def test_copies_do_not_outlive_their_parent():
    script = "tune_for_speed(); list(map_in_forks(lambda n: time.sleep(n * 100), range(30)))"
    with started(script) as parent:
        children = psutil.Process(parent.pid).children
        copies = servers.eventually(lambda: len(found := children()) == 2 and found)
        parent.kill()
    servers.eventually(lambda: all(map(servers.is_gone, copies)), 10)


def test_copies_train_and_suggest_as_one_process_does(run, add_records, tmp_path, tiny_encoder):
    add_records(records(260))
    (tmp_path / "new.jsonl").write_bytes(json_lines(records(200)))

    def confidences(threads):
        variables = {
            "OMP_NUM_THREADS": threads,
            "TAGGER_ENCODER": tiny_encoder,
            "fresh": threads != "1",
        }
        variables |= {"OMP_WAIT_POLICY": "passive"}  # or its threads would spin beside other tests
        run("train", "--method", "fast", "--force", **variables)
        printed = run("suggest", "new.jsonl", "--json", **variables).stdout
        lines = map(json.loads, printed.splitlines())
        return [{tag["id"]: tag["confidence"] for tag in line["tags"]} for line in lines]

    assert confidences("2") == [pytest.approx(each, abs=5e-3) for each in confidences("1")]
