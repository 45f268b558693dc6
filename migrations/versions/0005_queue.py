"""The review queue gains its orders and its claims."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def _owner(column: str, owner: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{owner}.pk", name=op.f(f"fk_claims_{column}"), ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "claims",
        _owner("document_pk", "documents"),
        _owner("taxonomy_pk", "taxonomies"),
        sa.Column("desk", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("expires", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("document_pk", "taxonomy_pk", name=op.f("pk_claims")),
        sa.UniqueConstraint("desk", name=op.f("uq_claims_desk")),
    )
    op.add_column("taggings", sa.Column("certainty", sa.Float()))
    op.execute("""
        UPDATE taggings SET certainty = (
            SELECT coalesce(2 * sum(ticked * confidence) / (total(ticked) + total(confidence)), 0)
            FROM (
                SELECT json_extract(value, '$.selected') AS ticked,
                    json_extract(value, '$.confidence') AS confidence
                FROM proposals, json_each(suggestions) WHERE pk = proposal_pk
            )
        )
        WHERE proposal_pk IS NOT NULL
    """)
    op.create_index(
        "ix_taggings_certainty", "taggings", ["taxonomy_pk", "queued", "certainty", "document_pk"]
    )
