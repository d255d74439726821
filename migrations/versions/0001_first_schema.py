"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
INSTANT = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "control",
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("host", sa.Text),
        sa.Column("pid", sa.Integer),
        sa.Column("parallelism", sa.Integer),
        sa.Column("reserved_live_slots", sa.Integer),
        sa.Column("executor", sa.Text),
        sa.Column("started_at", INSTANT),
        sa.Column("last_pass", INSTANT),
    )
    op.create_table(
        "dag_file",
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("stamps", sa.JSON, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("findings", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("path", name="pk_dag_file"),
    )
    op.create_table(
        "dag_spec",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_dag_spec"),
    )
    op.create_table(
        "worker",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("pid", sa.Integer, nullable=False),
        sa.Column("queues", sa.JSON, nullable=False),
        sa.Column("concurrency", sa.Integer, nullable=False),
        sa.Column("timeout", sa.Double, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("lacks", sa.JSON, nullable=False),
        sa.Column("heartbeat", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_worker"),
    )
    op.create_table(
        "handover",
        sa.Column("token", sa.Text, nullable=False),
        sa.Column("worker", sa.Text, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.Column("claimed", sa.Boolean, nullable=False),
        sa.Column("stop", sa.Boolean, nullable=False),
        sa.Column("outcome", sa.JSON),
        sa.PrimaryKeyConstraint("token", name="pk_handover"),
    )
    op.create_table(
        "log_piece",
        sa.Column("dag_id", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text, nullable=False),
        sa.Column("task_id", sa.Text, nullable=False),
        sa.Column("map_index", sa.Integer, nullable=False),
        sa.Column("try_number", sa.Integer, nullable=False),
        sa.Column("position", sa.BigInteger, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.Column("written_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint(
            "dag_id", "run_id", "task_id", "map_index", "try_number", "position", name="pk_log_piece"
        ),
    )
    op.create_index("ix_log_piece_written_at", "log_piece", ["written_at"])
    op.create_table(
        "pool",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("slots", sa.Integer, nullable=False),
        sa.Column("description", sa.Text),
        sa.PrimaryKeyConstraint("name", name="pk_pool"),
    )
    op.create_table(
        "secret",
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("token", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("kind", "name", name="pk_secret"),
    )
    op.create_table(
        "dag",
        sa.Column("dag_id", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("spec_id", sa.Text, nullable=False),
        sa.Column("is_paused", sa.Boolean, nullable=False),
        sa.Column("source_hash", sa.Text, nullable=False),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("gone_at", INSTANT),
        sa.Column("start_date_moves", sa.Boolean, nullable=False),
        sa.Column("cursor", INSTANT),
        sa.Column("catchup_until", INSTANT),
        sa.Column("longest_window", sa.BigInteger, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.ForeignKeyConstraint(["spec_id"], ["dag_spec.id"], name="fk_dag_spec_id"),
        sa.PrimaryKeyConstraint("dag_id", name="pk_dag"),
    )
    op.create_index("ix_dag_path", "dag", ["path"])
    op.create_table(
        "backfill",
        sa.Column("id", ID, nullable=False),
        sa.Column("dag_id", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("from_date", INSTANT, nullable=False),
        sa.Column("to_date", INSTANT, nullable=False),
        sa.Column("schedule", sa.JSON, nullable=False),
        sa.Column("first_point", INSTANT, nullable=False),
        sa.Column("last_point", INSTANT, nullable=False),
        sa.Column("total", sa.Integer, nullable=False),
        sa.Column("reprocess_behavior", sa.Text, nullable=False),
        sa.Column("only_failed_tasks", sa.Boolean, nullable=False),
        sa.Column("max_active_runs", sa.Integer, nullable=False),
        sa.Column("cap_is_default", sa.Boolean, nullable=False),
        sa.Column("run_backwards", sa.Boolean, nullable=False),
        sa.Column("selected", sa.JSON),
        sa.Column("conf", sa.JSON),
        sa.Column("max_failures", sa.Integer),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("start_gap", sa.Double),
        sa.Column("last_start", INSTANT),
        sa.Column("cursor", INSTANT),
        sa.Column("retrying", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("ended_at", INSTANT),
        sa.ForeignKeyConstraint(["dag_id"], ["dag.dag_id"], name="fk_backfill_dag_id"),
        sa.PrimaryKeyConstraint("id", name="pk_backfill"),
    )
    op.create_index("ix_backfill_state", "backfill", ["state"])
    op.create_table(
        "backfill_point",
        sa.Column("backfill_id", ID, nullable=False),
        sa.Column("logical_date", INSTANT, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text),
        sa.Column("state", sa.Text),
        sa.ForeignKeyConstraint(["backfill_id"], ["backfill.id"], name="fk_backfill_point_backfill_id"),
        sa.PrimaryKeyConstraint("backfill_id", "logical_date", name="pk_backfill_point"),
    )
    op.create_index("ix_backfill_point_outcome", "backfill_point", ["backfill_id", "outcome", "state"])
    op.create_table(
        "callback",
        sa.Column("id", ID, nullable=False),
        sa.Column("dag_id", sa.Text, nullable=False),
        sa.Column("backfill_id", ID),
        sa.Column("body", sa.JSON, nullable=False),
        sa.Column("not_before", INSTANT, nullable=False),
        sa.Column("token", sa.Text),
        sa.Column("host", sa.Text),
        sa.ForeignKeyConstraint(["backfill_id"], ["backfill.id"], name="fk_callback_backfill_id"),
        sa.ForeignKeyConstraint(["dag_id"], ["dag.dag_id"], name="fk_callback_dag_id"),
        sa.PrimaryKeyConstraint("id", name="pk_callback"),
    )
    op.create_table(
        "run",
        sa.Column("id", ID, nullable=False),
        sa.Column("dag_id", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text, nullable=False),
        sa.Column("run_type", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("logical_date", INSTANT, nullable=False),
        sa.Column("data_interval_start", INSTANT, nullable=False),
        sa.Column("data_interval_end", INSTANT, nullable=False),
        sa.Column("run_after", INSTANT, nullable=False),
        sa.Column("on_point", sa.Boolean, nullable=False),
        sa.Column("conf", sa.JSON, nullable=False),
        sa.Column("spec_id", sa.Text),
        sa.Column("selected", sa.JSON),
        sa.Column("backfill_id", ID),
        sa.Column("paced_by", ID),
        sa.Column("owed", sa.Boolean, nullable=False),
        sa.Column("clear_number", sa.Integer, nullable=False),
        sa.Column("start_date", INSTANT),
        sa.Column("end_date", INSTANT),
        sa.Column("reason", sa.Text),
        sa.ForeignKeyConstraint(["backfill_id"], ["backfill.id"], name="fk_run_backfill_id"),
        sa.ForeignKeyConstraint(["dag_id"], ["dag.dag_id"], name="fk_run_dag_id"),
        sa.ForeignKeyConstraint(["paced_by"], ["backfill.id"], name="fk_run_paced_by"),
        sa.ForeignKeyConstraint(["spec_id"], ["dag_spec.id"], name="fk_run_spec_id"),
        sa.PrimaryKeyConstraint("id", name="pk_run"),
        sa.UniqueConstraint("dag_id", "logical_date", name="uq_run_dag_id_logical_date"),
        sa.UniqueConstraint("dag_id", "run_id", name="uq_run_dag_id_run_id"),
    )
    op.create_index("ix_run_state", "run", ["state", "dag_id", "paced_by", "logical_date"])
    op.create_table(
        "attempt",
        sa.Column("run", ID, nullable=False),
        sa.Column("task_id", sa.Text, nullable=False),
        sa.Column("map_index", sa.Integer, nullable=False),
        sa.Column("try_number", sa.Integer, nullable=False),
        sa.Column("token", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("start_date", INSTANT, nullable=False),
        sa.Column("end_date", INSTANT),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        sa.ForeignKeyConstraint(["run"], ["run.id"], name="fk_attempt_run"),
        sa.PrimaryKeyConstraint("run", "task_id", "map_index", "try_number", name="pk_attempt"),
    )
    op.create_table(
        "task",
        sa.Column("run", ID, nullable=False),
        sa.Column("task_id", sa.Text, nullable=False),
        sa.Column("map_index", sa.Integer, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("try_number", sa.Integer, nullable=False),
        sa.Column("tries_before", sa.Integer, nullable=False),
        sa.Column("not_before", INSTANT),
        sa.Column("start_date", INSTANT),
        sa.Column("end_date", INSTANT),
        sa.Column("reason", sa.Text),
        sa.Column("skips", sa.JSON),
        sa.ForeignKeyConstraint(["run"], ["run.id"], name="fk_task_run"),
        sa.PrimaryKeyConstraint("run", "task_id", "map_index", name="pk_task"),
    )
    op.create_table(
        "xcom",
        sa.Column("run", ID, nullable=False),
        sa.Column("task_id", sa.Text, nullable=False),
        sa.Column("map_index", sa.Integer, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("value", sa.Text, nullable=False),
        sa.Column("pushed_at", INSTANT, nullable=False),
        sa.ForeignKeyConstraint(["run"], ["run.id"], name="fk_xcom_run"),
        sa.PrimaryKeyConstraint("run", "task_id", "map_index", "key", name="pk_xcom"),
    )
    op.execute("INSERT INTO control (revision) VALUES (0)")
