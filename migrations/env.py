"""Runs the migrations in the transaction that `scheduler.store.schema` has opened."""

from alembic import context

context.configure(**context.config.attributes, render_as_batch=True)
context.run_migrations()
