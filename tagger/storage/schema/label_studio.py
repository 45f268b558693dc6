"""What is known of Label Studio's projects."""

import sqlalchemy as sa

from tagger.storage.schema.base import column, numbered, owner

studio_projects = numbered(
    "studio_projects", owner("taxonomy_pk", "taxonomies"), column("state", sa.JSON)
)

# Each lets a browser read one taxonomy's tree, and nothing else.
tree_keys = numbered(
    "tree_keys", owner("taxonomy_pk", "taxonomies"), column("hash", sa.Text, unique=True)
)
