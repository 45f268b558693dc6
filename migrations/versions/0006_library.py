"""The library gains its search index, its order by title, and quick counts."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

PARTIAL_INDEXES = {
    "ix_taggings_automatic": (["taxonomy_pk", "review_pk", "audit"], "automatic_pk IS NOT NULL"),
    "ix_taggings_unscored": (["taxonomy_pk"], "proposal_pk IS NULL AND stale > 0"),
}


def upgrade() -> None:
    op.execute(
        "CREATE VIRTUAL TABLE search USING fts5(title, name, body, content='', tokenize=ascii)"
    )
    op.execute("""
        INSERT INTO search (rowid, title, name, body)
        SELECT pk, search_terms(title), search_terms(name || ' ' || iif(id = name, '', id)),
            search_terms(body)
        FROM documents LEFT JOIN texts ON document_pk = pk
        WHERE original IS NOT NULL OR body IS NOT NULL ORDER BY pk
    """)
    owner = sa.ForeignKey(
        "documents.pk", name=op.f("fk_title_keys_document_pk"), ondelete="CASCADE"
    )
    op.create_table(
        "title_keys",
        sa.Column("document_pk", sa.Integer(), owner, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("document_pk", name=op.f("pk_title_keys")),
    )
    op.execute(
        "INSERT INTO title_keys SELECT pk, sort_key(iif(title = '', name, title)) FROM documents"
    )
    for name, (columns, condition) in PARTIAL_INDEXES.items():
        op.create_index(name, "taggings", columns, sqlite_where=sa.text(condition))
