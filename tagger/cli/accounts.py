"""The commands that manage accounts and API tokens: `user` and `token`."""

import sys
from collections.abc import Iterable
from datetime import datetime

import click

from tagger.cli.terminal import open_home, printable, say
from tagger.domain.accounts import OPERATOR, AccountRole

ROLE = click.Choice(AccountRole, False)
name_argument = click.argument("name")
stdin_option = click.option(
    "--password-stdin", is_flag=True, help="Read the password instead of asking for it."
)


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _print_row(values: Iterable[object]) -> None:
    cells = (f"{v:%Y-%m-%dT%H:%MZ}" if isinstance(v, datetime) else str(v or "-") for v in values)
    click.echo(printable("\t".join(cells)))


@click.group()
def user() -> None:
    """Manage accounts."""


@user.command("add")
@name_argument
@click.option("--role", type=ROLE, required=True)
@stdin_option
def add_user(name: str, role: AccountRole, password_stdin: bool) -> None:
    """Create an account."""
    from tagger.services.accounts import accounts

    accounts.add_user(open_home(), OPERATOR, name, role, _password(password_stdin))
    say(f"Added the {role} {name}.")


@user.command("list")
def list_users() -> None:
    """Print each account's name, role, state and last sign-in."""
    from tagger.services.accounts import accounts

    for each in accounts.list_accounts(open_home(), OPERATOR):
        state = "disabled" if each.disabled else "active"
        _print_row([each.user.name, each.user.role, state, each.last_sign_in])


@user.command("password")
@name_argument
@stdin_option
def reset_password(name: str, password_stdin: bool) -> None:
    """Set a new password, and end the account's sign-ins."""
    from tagger.services.accounts import accounts

    accounts.reset_password(open_home(), OPERATOR, name, _password(password_stdin))
    say(f"{name} has a new password, and is signed out everywhere.")


@user.command("role")
@name_argument
@click.argument("role", type=ROLE)
def change_role(name: str, role: AccountRole) -> None:
    """Make an account an admin or a reviewer."""
    from tagger.services.accounts import accounts

    accounts.change_role(open_home(), OPERATOR, name, role)
    say(f"{name} now has the role {role}.")


@user.command()
@name_argument
def disable(name: str) -> None:
    """End an account's sign-ins, and refuse its password and tokens."""
    from tagger.services.accounts import accounts

    accounts.set_disabled(open_home(), OPERATOR, name, True)
    say(f"Disabled {name}.")


@user.command()
@name_argument
def enable(name: str) -> None:
    """Accept a disabled account's password and tokens again."""
    from tagger.services.accounts import accounts

    accounts.set_disabled(open_home(), OPERATOR, name, False)
    say(f"Enabled {name}.")


@click.group()
def token() -> None:
    """Manage API tokens."""


@token.command("add")
@name_argument
@click.option("--label", default="", help="What the token is for.")
def add_token(name: str, label: str) -> None:
    """Print a new API token for the user NAME. It cannot be shown again."""
    from tagger.services.accounts import accounts

    click.echo(accounts.add_api_token(open_home(), OPERATOR, name, label))


@token.command("list")
@click.argument("name", required=False)
def list_tokens(name: str | None) -> None:
    """Print each token's number, user, label, creation and last use."""
    from tagger.services.accounts import accounts

    for each in accounts.list_api_tokens(open_home(), OPERATOR, name):
        _print_row([each.pk, each.owner, each.label, each.created, each.last_used])


@token.command("revoke")
@click.argument("number", type=int)
def revoke_token(number: int) -> None:
    """Revoke the token that 'token list' shows under NUMBER."""
    from tagger.services.accounts import accounts

    accounts.revoke_api_token(open_home(), OPERATOR, number)
    say(f"Revoked token {number}.")
