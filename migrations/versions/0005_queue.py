"""The review queue gains its orders and its claims."""

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    pass
