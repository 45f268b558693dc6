"""The library gains its search index."""

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    pass
