"""A reader's process: answers one pickled call after another, until its input closes."""

import os
import pickle
import pkgutil
import sys
from contextlib import suppress
from functools import partial
from typing import IO, Any

from tagger.errors import InputError, TaggerError
from tagger.processes import exit_with_parent


def _send(replies: IO[bytes], kind: str, *values: Any) -> None:
    pickle.dump((kind, values), replies, pickle.HIGHEST_PROTOCOL)
    replies.flush()


def _answer(replies: IO[bytes], name: str, arguments: tuple[Any, ...], reports: bool) -> None:
    options = {"progress": partial(_send, replies, "progress")} if reports else {}
    try:
        result = pkgutil.resolve_name(name)(*arguments, **options)
    except TaggerError as error:
        _send(replies, "error", error)
    except Exception as error:  # a malformed file can fail anywhere in a parser
        cause = f"{type(error).__name__}: {error}"[:300]
        _send(replies, "error", InputError(f"It is probably damaged ({cause})."))
    else:
        _send(replies, "result", result)


def main() -> None:
    exit_with_parent()
    # Parsers print their complaints, which must not land among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError):
        while True:
            _answer(replies, *pickle.load(sys.stdin.buffer))


if __name__ == "__main__":
    main()
