"""A run may cover many windows, so each window gets a row that names the latest run to cover it."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Instant = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("run", sa.Column("windows", sa.Integer, nullable=False, server_default="1"))
    op.add_column("run", sa.Column("last_date", Instant))
    op.execute("UPDATE run SET last_date = logical_date")
    with op.batch_alter_table("run") as run:
        run.alter_column("last_date", nullable=False)
        run.drop_constraint("uq_run_dag_id_logical_date", type_="unique")
    op.create_index("ix_run_date", "run", ["dag_id", "logical_date"])

    op.create_table(
        "run_window",
        sa.Column("dag_id", sa.Text, nullable=False),
        sa.Column("logical_date", Instant, nullable=False),
        sa.Column("data_interval_end", Instant, nullable=False),
        sa.Column("run", Id, sa.ForeignKey("run.id", name="fk_run_window_run"), nullable=False),
        sa.Column("stale", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.PrimaryKeyConstraint("dag_id", "logical_date", name="pk_run_window"),
    )
    op.execute(
        "INSERT INTO run_window (dag_id, logical_date, data_interval_end, run)"
        " SELECT dag_id, logical_date, data_interval_end, id FROM run"
    )
    op.create_index("ix_run_window_run", "run_window", ["run"])

    op.add_column("backfill", sa.Column("windows_per_run", sa.Integer, nullable=False, server_default="1"))
    op.add_column("backfill", sa.Column("mark_success", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("backfill", sa.Column("note", sa.Text))
    op.add_column("backfill_point", sa.Column("windows", sa.Integer, nullable=False, server_default="1"))
