"""The query parameters that put uploaded files into one batch."""

from typing import Annotated

from fastapi import Depends, Query

from tagger.domain.documents import Batch, shown_name


def _batch(
    batch: Annotated[str, Query(description="A name to file it under, for the filters.")] = "",
    upload: Annotated[str, Query(max_length=100, include_in_schema=False)] = "",
) -> Batch | None:
    """Makes the batch that a request names, if it names one.

    `upload` is a token that keeps apart two uploads of the same name.
    """
    name = shown_name(batch)
    return Batch(name, upload or name) if name else None


NamedBatch = Annotated[Batch | None, Depends(_batch)]
