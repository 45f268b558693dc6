"""The parser's process: answers one JSON request a line, until its input closes."""

import base64
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tagger.errors import InputError
from tagger.extraction.plain import read_plain
from tagger.files import read_file
from tagger.processes import exit_with_parent


def answer(path: str, page: int | None = None, passage: str | None = None) -> Any:
    content = read_file(Path(path))
    # Readers accept a PDF after some stray bytes, but a text may also quote the header.
    framed = b"%PDF-" in content[:1024] and b"endobj" in content
    if not (framed or content.startswith(b"%PDF-")):
        return asdict(read_plain(content))
    from tagger.extraction import pdf

    if page is None:
        return asdict(pdf.read_pdf(content))
    if passage is not None:
        return pdf.locate(content, page, passage)
    return base64.b64encode(pdf.draw_page(content, page)).decode()


def main() -> None:
    exit_with_parent()
    # MuPDF prints its complaints, which must not land among the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        try:
            reply = {"result": answer(**json.loads(line))}
        except InputError as error:
            reply = {"error": str(error)}
        except Exception as error:  # a malformed file can fail anywhere in the parser
            reply = {"error": f"It cannot be read ({type(error).__name__}: {error})."}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
