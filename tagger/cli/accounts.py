"""user add and token add."""

import sys

import click

from tagger.cli.terminal import open_home, say
from tagger.domain.accounts import OPERATOR, Role


@click.group()
def user() -> None:
    """Manage accounts."""


@user.command("add")
@click.argument("name")
@click.option("--role", type=click.Choice(Role, False), required=True)
@click.option("--password-stdin", is_flag=True, help="Read the password instead of asking for it.")
def add_user(name: str, role: Role, password_stdin: bool) -> None:
    """Create an account."""
    from tagger.services import accounts

    if password_stdin:
        password = sys.stdin.readline().rstrip("\r\n")
    else:
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    accounts.add_user(open_home(), OPERATOR, name, role, password)
    say(f"Added the {role} {name}.")


@click.group()
def token() -> None:
    """Manage API tokens."""


@token.command("add")
@click.argument("name")
def add_token(name: str) -> None:
    """Print a new API token for the user NAME. It cannot be shown again."""
    from tagger.services import accounts

    click.echo(accounts.add_api_token(open_home(), OPERATOR, name))
