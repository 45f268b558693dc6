"""Label Studio's projects, the keys to trees, and the annotation that a review came from."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_OLD_PROJECTS = "FROM options WHERE key LIKE 'label_studio_project %'"


def _create(name: str, *items: sa.schema.SchemaItem) -> sa.Table:
    return op.create_table(
        name,
        sa.Column("pk", sa.Integer(), nullable=False),
        sa.Column("created", sa.DateTime(), nullable=False),
        sa.Column("taxonomy_pk", sa.Integer(), nullable=False),
        *items,
        sa.ForeignKeyConstraint(
            ["taxonomy_pk"], ["taxonomies.pk"], name=f"fk_{name}_taxonomy_pk", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("pk", name=f"pk_{name}"),
        sqlite_autoincrement=True,
    )


def upgrade() -> None:
    op.add_column("reviews", sa.Column("annotation", sa.Text(), nullable=True))
    op.add_column("reviews", sa.Column("annotation_digest", sa.Text(), nullable=True))
    _create(
        "tree_keys",
        sa.Column("hash", sa.Text(), nullable=False),
        sa.UniqueConstraint("hash", name="uq_tree_keys_hash"),
    )
    projects = _create("studio_projects", sa.Column("state", sa.JSON(), nullable=False))
    connection = op.get_bind()
    taxonomies = set(connection.scalars(sa.text("SELECT pk FROM taxonomies")))
    for key, value in connection.execute(sa.text(f"SELECT key, value {_OLD_PROJECTS}")).all():
        if (taxonomy_pk := int(key.split()[1])) in taxonomies:
            row = {"created": sa.func.now(), "taxonomy_pk": taxonomy_pk, "state": json.loads(value)}
            connection.execute(projects.insert().values(row))
    op.execute(f"DELETE {_OLD_PROJECTS}")
