"""Values that several routes take."""

from typing import Annotated

from pydantic import Field

Number = Annotated[int, Field(ge=0, lt=2**63)]  # what SQLite can hold
