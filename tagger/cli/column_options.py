"""The options that say which of a catalogue's columns holds what."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from tagger.domain.catalogues.contents import Role


def column_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds an option for each column role, and passes their values to the command as `roles`."""

    @wraps(command)
    def with_roles(**options: Any) -> None:
        given = {role: options.pop(role) for role in Role}
        # An empty name says that no column has the role.
        roles = {role: list(filter(None, names)) for role, names in given.items() if names}
        command(roles=roles, **options)

    decorated: Callable[..., None] = with_roles
    for role in reversed(Role):
        about = f"A catalogue's column for the {role}.  [default: by its heading]"
        option = click.option(f"--{role}", metavar="COLUMN", multiple=True, help=about)
        decorated = option(decorated)
    return decorated
