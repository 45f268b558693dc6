"""Alembic's entry point. tagger.storage.backends.migrating passes in an open transaction."""

from alembic import context

from tagger.storage.schema import search
from tagger.storage.schema.base import metadata

connection = context.config.attributes["connection"]
context.configure(
    connection=connection,
    target_metadata=metadata,
    render_as_batch=True,
    include_name=search.is_declared,
)
with context.begin_transaction():
    # SQLite alters a table by copying it, which loses its triggers and trips over the others.
    search.drop_triggers(connection)
    context.run_migrations()
    search.create_triggers(connection)
