"""Alembic's entry point. tagger.storage.database passes in an open transaction."""

from alembic import context

from tagger.storage.schema.base import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
