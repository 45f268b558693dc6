"""The users who act, and their roles."""

from dataclasses import dataclass
from enum import StrEnum

from tagger.errors import ForbiddenError


class AccountRole(StrEnum):
    ADMIN = "admin"
    REVIEWER = "reviewer"


class UserKind(StrEnum):
    ACCOUNT = "account"
    COMMAND = "command"
    SCHEDULE = "schedule"


@dataclass(frozen=True)
class User:
    """Whoever acts: an account, the command line or the schedule."""

    name: str
    role: AccountRole
    kind: UserKind = UserKind.ACCOUNT

    @property
    def is_admin(self) -> bool:
        return self.role is AccountRole.ADMIN

    def require_admin(self) -> None:
        if not self.is_admin:
            raise ForbiddenError("Only an admin can do this.")


# Whoever can run commands can read the home folder, so needs no account.
OPERATOR = User("(command line)", AccountRole.ADMIN, UserKind.COMMAND)
SCHEDULER = User("(schedule)", AccountRole.ADMIN, UserKind.SCHEDULE)
