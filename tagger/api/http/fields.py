"""Values that several routes take or give."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Path, Query
from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from starlette.convertors import PathConvertor, register_url_convertor

LARGEST = 2**53 - 1  # what both SQLite and JSON's numbers can hold
PAGE_SIZE, LARGEST_PAGE = 100, 1000

Number = Annotated[int, Field(ge=0, le=LARGEST)]
Moment = Annotated[datetime, AfterValidator(lambda stored: stored.replace(tzinfo=UTC))]
TaxonomyName = Annotated[
    str | None, Query(description="Needed only when the home has several taxonomies.")
]
DocumentId = Annotated[
    str, Path(description="Percent-encoded. It can hold slashes.", examples=["doc-1"])
]
Cursor = Annotated[int, Query(ge=0, le=LARGEST, description="The `cursor` of the page before.")]
Limit = Annotated[int, Query(ge=1, le=LARGEST_PAGE, description="The most items to give.")]


class _AnyText(PathConvertor):
    regex = "(?s:.*)"  # Starlette's own ends at a line break


register_url_convertor("text", _AnyText())


def download(*media_types: str) -> dict[int | str, dict[str, Any]]:
    """Describes a route that replies with a file."""
    file = {"schema": {"type": "string", "format": "binary"}}
    return {200: {"description": "The file.", "content": dict.fromkeys(media_types, file)}}


class Body(BaseModel):
    """What a client sends as JSON. A value of another type is refused, and not converted."""

    model_config = ConfigDict(strict=True)


class Page[Item, Key](BaseModel):
    items: list[Item]
    cursor: Key = Field(description="Send it back as `cursor` to get what follows.")
    more: bool = Field(description="Whether more items follow already.")


def page_of[Item, Key](
    found: Sequence[Item], limit: int, cursor: Key, key: Callable[[Item], Key]
) -> tuple[Sequence[Item], Key, bool]:
    """Returns a page's items, the cursor after them, and whether more follow.

    `found` has one item beyond the limit if more follow.
    """
    items = found[:limit]
    return items, key(items[-1]) if items else cursor, len(found) > limit
