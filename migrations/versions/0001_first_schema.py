"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "documents",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("added_by", sa.Text(), nullable=False),
        sa.Column("original", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("language", sa.Text(), nullable=False),
        sa.Column("pages", sa.Integer(), nullable=False),
        sa.Column("side", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_documents")),
        sa.UniqueConstraint("id", name=op.f("uq_documents_id")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_documents_state"), "documents", ["state"], unique=False)
    op.create_table(
        "options",
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_options")),
    )
    op.create_table(
        "taxonomies",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("live_version", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_taxonomies")),
        sa.UniqueConstraint("name", name=op.f("uq_taxonomies_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "users",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("folded_name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_users")),
        sa.UniqueConstraint("folded_name", name=op.f("uq_users_folded_name")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "concepts",
        sa.Column("taxonomy_pk", sa.Integer(), nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("parents", sa.JSON(), nullable=False),
        sa.Column("labels", sa.JSON(), nullable=False),
        sa.Column("synonyms", sa.JSON(), nullable=False),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.Column("notation", sa.Text(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("since", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["taxonomy_pk"],
            ["taxonomies.pk"],
            name=op.f("fk_concepts_taxonomy_pk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("taxonomy_pk", "id", name=op.f("pk_concepts")),
    )
    op.create_table(
        "jobs",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("taxonomy_pk", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("requested_by", sa.Text(), nullable=False),
        sa.Column("last_review_pk", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("fraction", sa.Float(), nullable=False),
        sa.Column("error", sa.Text(), nullable=False),
        sa.Column("model_version", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["taxonomy_pk"], ["taxonomies.pk"], name=op.f("fk_jobs_taxonomy_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_jobs")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_jobs_state"), "jobs", ["state"], unique=False)
    op.create_table(
        "models",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("taxonomy_pk", sa.Integer(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("manifest", sa.Text(), nullable=False),
        sa.Column("method", sa.Text(), nullable=False),
        sa.Column("encoder", sa.Text(), nullable=False),
        sa.Column("reviews", sa.Integer(), nullable=False),
        sa.Column("rival_version", sa.Integer(), nullable=False),
        sa.Column("verdict", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["taxonomy_pk"],
            ["taxonomies.pk"],
            name=op.f("fk_models_taxonomy_pk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_models")),
        sa.UniqueConstraint("taxonomy_pk", "version", name=op.f("uq_models_taxonomy_pk_version")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "proposals",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("document_pk", sa.Integer(), nullable=False),
        sa.Column("taxonomy_pk", sa.Integer(), nullable=False),
        sa.Column("model_version", sa.Integer(), nullable=False),
        sa.Column("suggestions", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_pk"],
            ["documents.pk"],
            name=op.f("fk_proposals_document_pk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["taxonomy_pk"],
            ["taxonomies.pk"],
            name=op.f("fk_proposals_taxonomy_pk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_proposals")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_proposals_document_pk"), "proposals", ["document_pk"], unique=False)
    op.create_table(
        "texts",
        sa.Column("document_pk", sa.Integer(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["document_pk"], ["documents.pk"], name=op.f("fk_texts_document_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("document_pk", name=op.f("pk_texts")),
    )
    op.create_table(
        "tokens",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("user_pk", sa.Integer(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("expires", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(
            ["user_pk"], ["users.pk"], name=op.f("fk_tokens_user_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_tokens")),
        sa.UniqueConstraint("hash", name=op.f("uq_tokens_hash")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "reviews",
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("document_pk", sa.Integer(), nullable=False),
        sa.Column("taxonomy_pk", sa.Integer(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("imported", sa.Boolean(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("proposal_pk", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(
            ["document_pk"],
            ["documents.pk"],
            name=op.f("fk_reviews_document_pk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["proposal_pk"], ["proposals.pk"], name=op.f("fk_reviews_proposal_pk")
        ),
        sa.ForeignKeyConstraint(
            ["taxonomy_pk"],
            ["taxonomies.pk"],
            name=op.f("fk_reviews_taxonomy_pk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("pk", name=op.f("pk_reviews")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_reviews_document_pk"), "reviews", ["document_pk"], unique=False)
    op.create_index(op.f("ix_reviews_proposal_pk"), "reviews", ["proposal_pk"], unique=False)
    op.create_table(
        "decisions",
        sa.Column("review_pk", sa.Integer(), nullable=False),
        sa.Column("concept", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("confidence", sa.Float(), nullable=True),
        sa.ForeignKeyConstraint(
            ["review_pk"], ["reviews.pk"], name=op.f("fk_decisions_review_pk"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("review_pk", "concept", name=op.f("pk_decisions")),
    )
    op.create_table(
        "taggings",
        sa.Column("taxonomy_pk", sa.Integer(), nullable=False),
        sa.Column("document_pk", sa.Integer(), nullable=False),
        sa.Column("proposal_pk", sa.Integer(), nullable=True),
        sa.Column("review_pk", sa.Integer(), nullable=True),
        sa.Column("dispute_pk", sa.Integer(), nullable=True),
        sa.Column("stale", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["dispute_pk"], ["reviews.pk"], name=op.f("fk_taggings_dispute_pk")
        ),
        sa.ForeignKeyConstraint(
            ["document_pk"],
            ["documents.pk"],
            name=op.f("fk_taggings_document_pk"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["proposal_pk"], ["proposals.pk"], name=op.f("fk_taggings_proposal_pk")
        ),
        sa.ForeignKeyConstraint(["review_pk"], ["reviews.pk"], name=op.f("fk_taggings_review_pk")),
        sa.ForeignKeyConstraint(
            ["taxonomy_pk"],
            ["taxonomies.pk"],
            name=op.f("fk_taggings_taxonomy_pk"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("taxonomy_pk", "document_pk", name=op.f("pk_taggings")),
    )
    op.create_index(op.f("ix_taggings_dispute_pk"), "taggings", ["dispute_pk"], unique=False)
    op.create_index(op.f("ix_taggings_document_pk"), "taggings", ["document_pk"], unique=False)
    op.create_index(op.f("ix_taggings_proposal_pk"), "taggings", ["proposal_pk"], unique=False)
    op.create_index(op.f("ix_taggings_review_pk"), "taggings", ["review_pk"], unique=False)
    op.create_index(
        op.f("ix_taggings_taxonomy_pk_stale"), "taggings", ["taxonomy_pk", "stale"], unique=False
    )
