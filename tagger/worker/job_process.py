"""The process that runs one job, so that its memory and its crashes stay its own."""

import pkgutil
import sys
from contextlib import suppress
from pathlib import Path

from tagger.domain.jobs import JobKind
from tagger.errors import TaggerError
from tagger.processes import exit_with_parent
from tagger.services.home import Home
from tagger.services.jobs.running import queue_lock, run_job
from tagger.settings import load_settings

# By name, so that a job imports only what it needs.
FUNCTIONS = {
    JobKind.TRAIN: "tagger.services.training.run:run_training",
    JobKind.CALIBRATE: "tagger.services.training.run:run_training",
}

if __name__ == "__main__":
    exit_with_parent()
    home, kind, pk = Home(load_settings(Path(sys.argv[1]))), JobKind(sys.argv[2]), int(sys.argv[3])
    function = pkgutil.resolve_name(FUNCTIONS[kind])
    # The job's row tells the admin page about an expected failure.
    with queue_lock(home, kind.queue), suppress(TaggerError):
        run_job(home, pk, function)
