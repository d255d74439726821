"""What a DAG, a backfill and a task wait for, and which runs and attempts are being stopped."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("dag", sa.Column("settles_at", sa.DateTime(timezone=True)))
    op.add_column("task", sa.Column("waits_for", sa.Text))
    op.alter_column("dag_file", "stamps", new_column_name="fingerprints")
    op.add_column("dag_file", sa.Column("wanted_ids", sa.JSON, nullable=False, server_default="[]"))

    # In format 1, a reason on what had not ended was the request to stop it.
    op.add_column("run", sa.Column("stopping", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute("UPDATE run SET stopping = true WHERE state = 'running' AND reason IS NOT NULL")
    op.add_column("attempt", sa.Column("stop", sa.Text))
    op.execute(
        "UPDATE attempt SET stop = CASE state WHEN 'success' THEN 'marked_success' ELSE 'marked_failed' END"
        " WHERE end_date IS NULL AND reason IS NOT NULL"
    )

    op.add_column("backfill", sa.Column("blocker", sa.JSON))
    backfill = sa.table("backfill", sa.column("id"), sa.column("reason"), sa.column("blocker", sa.JSON))
    with_reason = sa.select(backfill.c.id, backfill.c.reason).where(backfill.c.reason.is_not(None))
    connection = op.get_bind()
    for backfill_id, reason in connection.execute(with_reason).all():
        noted = {"type": "Noted", "text": reason}
        connection.execute(backfill.update().where(backfill.c.id == backfill_id).values(blocker=noted))
    op.execute("ALTER TABLE backfill DROP COLUMN reason")
