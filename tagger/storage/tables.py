"""The schema. Every change to it needs a revision in migrations/versions."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def now() -> datetime:
    """Times are stored in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def _column(name: str, kind: Any, nullable: bool = False, **options: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=nullable, **options)


def _owner(name: str, table: str, **options: Any) -> sa.Column[int]:
    owner = sa.ForeignKey(f"{table}.pk", ondelete="CASCADE")
    return sa.Column(name, sa.Integer, owner, nullable=False, **options)


def _link(name: str, table: str) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{table}.pk"), index=True)


def _numbered(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    """A table whose keys rise and are never used twice."""
    key = _column("pk", sa.Integer, primary_key=True)
    created = _column("created", sa.DateTime, default=now)
    return sa.Table(name, metadata, key, created, *items, sqlite_autoincrement=True)


options = sa.Table(
    "options", metadata, _column("key", sa.Text, primary_key=True), _column("value", sa.JSON)
)

users = _numbered(
    "users",
    _column("name", sa.Text),
    _column("folded_name", sa.Text, unique=True),
    _column("role", sa.Text),
    _column("password_hash", sa.Text),
)

tokens = _numbered(
    "tokens",
    _owner("user_pk", "users"),
    _column("hash", sa.Text, unique=True),
    _column("expires", sa.DateTime, nullable=True),  # sign-ins expire; API tokens do not
)

taxonomies = _numbered(
    "taxonomies",
    _column("name", sa.Text, unique=True),
    _column("revision", sa.Integer, default=1),
    _column("live_version", sa.Integer, default=0),  # 0 is the starter model
)

concepts = sa.Table(
    "concepts",
    metadata,
    _owner("taxonomy_pk", "taxonomies", primary_key=True),
    _column("id", sa.Text, primary_key=True),
    _column("position", sa.Integer),
    _column("label", sa.Text),
    _column("parents", sa.JSON),
    _column("labels", sa.JSON),
    _column("synonyms", sa.JSON),
    _column("notes", sa.JSON),
    _column("notation", sa.Text),
    _column("retired", sa.Boolean),
    _column("since", sa.Integer),
)

documents = _numbered(
    "documents",
    _column("id", sa.Text, unique=True),
    _column("name", sa.Text),
    _column("added_by", sa.Text),
    _column("original", sa.Text, nullable=True),  # the file's SHA-256; none for a record
    _column("state", sa.Text, index=True),
    _column("problem", sa.Text, default=""),  # why it failed, or a warning
    _column("title", sa.Text, default=""),
    _column("language", sa.Text, default=""),
    _column("pages", sa.Integer, default=0),
    _column("side", sa.Text, nullable=True),  # of the held-out split; fixed when it is read
)

# Apart from the documents, so that listing and counting those never pages through text.
texts = sa.Table(
    "texts",
    metadata,
    _owner("document_pk", "documents", primary_key=True),
    _column("body", sa.Text),
)

# Derived from the texts. A revision that empties both has them made again.
sketches = sa.Table(
    "sketches",
    metadata,
    _owner("document_pk", "documents", primary_key=True),
    _column("hashes", sa.LargeBinary),  # 32 bits each, little-endian
)

sketch_keys = sa.Table(
    "sketch_keys",
    metadata,
    _column("hash", sa.Integer, primary_key=True),
    _owner("document_pk", "documents", primary_key=True, index=True),
    sqlite_with_rowid=False,
)

proposals = _numbered(
    "proposals",
    _owner("document_pk", "documents", index=True),
    _owner("taxonomy_pk", "taxonomies"),
    _column("model_version", sa.Integer),
    _column("suggestions", sa.JSON),
    _column("evidence", sa.JSON, server_default="[]"),
)

reviews = _numbered(
    "reviews",
    _owner("document_pk", "documents", index=True),
    _owner("taxonomy_pk", "taxonomies"),
    _column("author", sa.Text),
    _column("imported", sa.Boolean),
    _column("revision", sa.Integer),
    _link("proposal_pk", "proposals"),
)

decisions = sa.Table(
    "decisions",
    metadata,
    _owner("review_pk", "reviews", primary_key=True),
    _column("concept", sa.Text, primary_key=True),
    _column("source", sa.Text),
    _column("confidence", sa.Float, nullable=True),
)

# Where each document stands in each taxonomy. Proposals and reviews are only ever appended.
taggings = sa.Table(
    "taggings",
    metadata,
    _owner("taxonomy_pk", "taxonomies", primary_key=True),
    _owner("document_pk", "documents", primary_key=True, index=True),
    _link("proposal_pk", "proposals"),
    _link("review_pk", "reviews"),
    _link("dispute_pk", "reviews"),  # an import that differs from the review made here
    _column("stale", sa.Integer),  # requests for a new proposal since the last one
    _column("turn", sa.Integer, server_default="0"),  # while it is stale; the lowest goes first
    sa.Index(
        "ix_taggings_stale", "taxonomy_pk", "turn", "document_pk", sqlite_where=sa.text("stale > 0")
    ),
    sa.Index("ix_taggings_queue", "taxonomy_pk", "review_pk", "document_pk"),
)

sweeps = sa.Table(
    "sweeps",
    metadata,
    _owner("taxonomy_pk", "taxonomies", primary_key=True),
    _column("started", sa.DateTime),
    _column("last_review_pk", sa.Integer),
)

models = _numbered(
    "models",
    _owner("taxonomy_pk", "taxonomies"),
    _column("version", sa.Integer),
    _column("manifest", sa.Text),
    _column("method", sa.Text),
    _column("encoder", sa.Text),
    _column("reviews", sa.Integer),
    _column("rival_version", sa.Integer),
    _column("verdict", sa.JSON),
    _column("effort", sa.JSON, nullable=True),
    sa.UniqueConstraint("taxonomy_pk", "version"),
)

jobs = _numbered(
    "jobs",
    _owner("taxonomy_pk", "taxonomies"),
    _column("kind", sa.Text),
    _column("request", sa.JSON),
    _column("requested_by", sa.Text),
    _column("last_review_pk", sa.Integer),
    _column("state", sa.Text, index=True),
    _column("stage", sa.Text, default=""),
    _column("fraction", sa.Float, default=0),
    _column("error", sa.Text, default=""),
    _column("model_version", sa.Integer, nullable=True),
)
