"""Groups tasks into requests, and loads each group while the server imports the one before."""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from tagger.formats.label_studio.tree import Json

# The server idles while the first is loaded, but each request costs it time too.
FIRST_TASKS, GROWTH, MOST_TASKS = 500, 4, 2500
MOST_CHARACTERS = 10_000_000


def prepared_ahead(tasks: Iterator[Json]) -> Iterator[tuple[list[Json], bytes]]:
    """Yields the tasks in groups, each with its JSON, and loads the next group meanwhile."""
    size = FIRST_TASKS
    with ThreadPoolExecutor(1) as loader:
        coming = loader.submit(_take, tasks, size)
        while (taken := coming.result())[0]:
            size = min(size * GROWTH, MOST_TASKS)
            coming = loader.submit(_take, tasks, size)
            yield taken


def _take(tasks: Iterator[Json], size: int) -> tuple[list[Json], bytes]:
    batch, characters = [], 0
    for task in tasks:
        batch.append(task)
        characters += len(task["data"]["text"])
        if len(batch) == size or characters > MOST_CHARACTERS:
            break
    return batch, json.dumps(batch).encode()
