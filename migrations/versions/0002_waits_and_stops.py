"""What a DAG and a task wait for."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("dag", sa.Column("settles_at", sa.DateTime(timezone=True)))
    op.add_column("task", sa.Column("waits_for", sa.Text))
    op.alter_column("dag_file", "stamps", new_column_name="fingerprints")
