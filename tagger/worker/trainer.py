"""The process that runs one training job, so that its memory and its crashes stay its own."""

import sys
from contextlib import suppress
from pathlib import Path

from tagger.errors import TaggerError
from tagger.processes import exit_with_parent
from tagger.services.home import Home
from tagger.services.training.requests import training_lock
from tagger.services.training.run import run_job
from tagger.settings import load_settings

if __name__ == "__main__":
    exit_with_parent()
    home = Home(load_settings(Path(sys.argv[1])))
    # The job's row tells the admin page about an expected failure.
    with training_lock(home), suppress(TaggerError):
        run_job(home, int(sys.argv[2]))
