"""A reader's process: answers one pickled list of calls after another, until its input closes."""

import gc
import os
import pickle
import pkgutil
import sys
from contextlib import suppress
from functools import partial
from typing import IO, Any

from tagger.errors import InputError, TaggerError
from tagger.processes import exit_with_parent

OBJECTS_A_COLLECTION = 100_000  # a page is thousands of objects, which need none to be freed


def _send(replies: IO[bytes], kind: str, *values: Any) -> None:
    pickle.dump((kind, values), replies, pickle.HIGHEST_PROTOCOL)
    replies.flush()


def _answer(replies: IO[bytes], name: str, arguments: tuple[Any, ...], reports: bool) -> None:
    """Calls the named function, and sends its result or its error to the parent."""
    options = {"progress": partial(_send, replies, "progress")} if reports else {}
    try:
        result = pkgutil.resolve_name(name)(*arguments, **options)
    except TaggerError as error:
        _send(replies, "outcome", error)
    except Exception as error:  # a malformed file can fail anywhere in a parser
        cause = f"{type(error).__name__}: {error}"[:300]
        _send(replies, "outcome", InputError(f"It is probably damaged ({cause})."))
    else:
        _send(replies, "outcome", result)


def main() -> None:
    exit_with_parent()
    gc.set_threshold(OBJECTS_A_COLLECTION)
    # Parsers print their complaints, which must not land among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError):
        while True:
            name, calls, reports = pickle.load(sys.stdin.buffer)
            while calls:
                _answer(replies, name, calls.pop(0), reports)


if __name__ == "__main__":
    main()
