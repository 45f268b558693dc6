"""Looks into the watched folder for as long as the worker runs.

By polling, since network shares send no events and none says that a file is complete.
"""

import logging
import threading
import time
from contextlib import suppress

from tagger.errors import TaggerError
from tagger.services.home import Home
from tagger.services.intake import watching

PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 2, 60
PAUSE_TO_WORK = 20  # so that a large folder takes a twentieth of a core
logger = logging.getLogger(__name__)


def start_watching(home: Home) -> None:
    if not (folder := home.settings.watched):
        watching.save_status(home, None)
        return
    watcher = watching.Watcher(home, folder)

    def watch() -> None:
        while True:
            start = time.thread_time()
            try:
                watcher.look()
            except Exception as error:  # such as a full disk; the file is tried again
                logger.error("Watching failed: %s", error)
                with suppress(TaggerError):
                    watching.save_status(
                        home, watching.WatchStatus(folder, [f"Adding failed: {error}"])
                    )
            pause = PAUSE_TO_WORK * (time.thread_time() - start)
            time.sleep(min(max(PAUSE_SECONDS, pause), LONGEST_PAUSE_SECONDS))

    threading.Thread(target=watch, daemon=True).start()
