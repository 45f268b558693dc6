"""Groups tasks into requests, and loads each group while the server imports the one before."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from tagger.formats.label_studio.tree import Json

# The server idles while the first is loaded, but each request costs it time too.
FIRST_TASKS, GROWTH, MOST_TASKS = 500, 4, 2500
MOST_CHARACTERS = 10_000_000


def prepared_ahead(tasks: Iterator[Json]) -> Iterator[list[Json]]:
    size = FIRST_TASKS
    with ThreadPoolExecutor(1) as loader:
        coming = loader.submit(_take, tasks, size)
        while batch := coming.result():
            size = min(size * GROWTH, MOST_TASKS)
            coming = loader.submit(_take, tasks, size)
            yield batch


def _take(tasks: Iterator[Json], size: int) -> list[Json]:
    batch, characters = [], 0
    for task in tasks:
        batch.append(task)
        characters += len(task["data"]["text"])
        if len(batch) == size or characters > MOST_CHARACTERS:
            break
    return batch
