"""What waits for what, which runs read which, and which runs and attempts are being stopped."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


INSTANT = sa.DateTime(timezone=True)
ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    _add_waits_and_stops()
    _add_dependencies()
    _have_files_read_again()


def _add_dependencies() -> None:
    op.add_column("run", sa.Column("awaits", INSTANT))
    op.add_column("backfill", sa.Column("group_id", ID))
    op.add_column("backfill", sa.Column("cascade", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("backfill", sa.Column("fill_upstream", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("backfill_point", sa.Column("awaits", INSTANT))
    op.create_index("ix_backfill_point_order", "backfill_point", ["backfill_id", "outcome", "logical_date"])
    op.create_index("ix_backfill_point_awaits", "backfill_point", ["backfill_id", "awaits"])
    op.create_table(
        "run_read",
        sa.Column("run", ID, sa.ForeignKey("run.id", name="fk_run_read_run"), nullable=False),
        sa.Column("task_id", sa.Text, nullable=False),
        sa.Column("map_index", sa.Integer, nullable=False),
        sa.Column("try_number", sa.Integer, nullable=False),
        sa.Column("dag_id", sa.Text, nullable=False),
        sa.Column("logical_date", INSTANT, nullable=False),
        sa.Column("upstream_id", sa.Text, nullable=False),
        sa.Column("upstream_date", INSTANT, nullable=False),
    )
    op.create_index("ix_run_read_run", "run_read", ["run"])
    op.create_index("ix_run_read_reader", "run_read", ["dag_id", "logical_date"])
    op.create_index("ix_run_read_upstream", "run_read", ["upstream_id", "upstream_date"])


def _have_files_read_again() -> None:
    """A spec in format 1 lacks the edges that its sensors make. Fingerprints that match nothing get it a new one."""
    dag_file = sa.table("dag_file", sa.column("path"), sa.column("fingerprints", sa.JSON))
    connection = op.get_bind()
    for path, fingerprints in connection.execute(dag_file.select()).all():
        unmatched = dict.fromkeys(fingerprints, "stale")
        connection.execute(dag_file.update().where(dag_file.c.path == path).values(fingerprints=unmatched))


def _add_waits_and_stops() -> None:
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
