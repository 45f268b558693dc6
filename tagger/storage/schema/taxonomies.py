"""Taxonomies, their concepts, and how those were changed."""

import sqlalchemy as sa

from tagger.storage.schema.base import INTEGER, column, metadata, numbered, owner

DELETED = 0  # the revision of a taxonomy whose rows are being removed

taxonomies = numbered(
    "taxonomies",
    column("name", sa.Text, unique=True),
    column("revision", sa.Integer, default=1),
    column("live_version", sa.Integer, default=0),  # 0 is the starter model
)

concepts = sa.Table(
    "concepts",
    metadata,
    owner("taxonomy_pk", "taxonomies", primary_key=True),
    column("id", sa.Text, primary_key=True),
    column("position", sa.Integer),
    column("label", sa.Text),
    column("parents", sa.JSON),
    column("labels", sa.JSON),
    column("synonyms", sa.JSON),
    column("notes", sa.JSON),
    column("notation", sa.Text),
    column("retired", sa.Boolean),
    column("since", sa.Integer),
    column("muted", sa.Text, server_default=""),
    column("merged_into", sa.Text, server_default=""),
)

# What the last release said of each concept that differs from it here; null if it was added here.
released_concepts = sa.Table(
    "released_concepts",
    metadata,
    owner("taxonomy_pk", "taxonomies", primary_key=True),
    column("id", sa.Text, primary_key=True),
    column("concept", sa.JSON, nullable=True),
)

# The log: a row for each concept that a revision changed, and one without a concept for an import.
concept_edits = numbered(
    "concept_edits",
    owner("taxonomy_pk", "taxonomies"),
    column("revision", sa.Integer),
    column("author", sa.Text),
    column("concept", sa.Text),
    column("summary", sa.Text),
    column("headline", sa.Boolean),  # the one row that stands for its revision
    column("moved", sa.Boolean, server_default=sa.false()),  # it may have had other parents before
    sa.Index("ix_concept_edits_concept", "taxonomy_pk", "concept"),
)

# Concepts that reviewers miss.
concept_requests = numbered(
    "concept_requests",
    owner("taxonomy_pk", "taxonomies"),
    column("author", sa.Text),
    column("label", sa.Text),
    column("parent", sa.Text, nullable=True),
    column("note", sa.Text),
    sa.Column(
        "document_pk", INTEGER, sa.ForeignKey("documents.pk", ondelete="SET NULL"), index=True
    ),
    column("state", sa.Text),
    column("decided", sa.DateTime, nullable=True),
    column("decided_by", sa.Text, default=""),
    column("reason", sa.Text, default=""),
    column("concept", sa.Text, nullable=True),  # that it was accepted as
    column("owed", sa.Boolean, default=False),  # the document gets it with its first review
)
