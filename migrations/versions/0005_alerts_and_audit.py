"""Deadlines, alerts, the audit log, named tokens, import times, and what the page needs."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Instant = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.add_column("attempt", sa.Column("imports", sa.JSON))
    op.add_column("dag", sa.Column("deadline_cursor", Instant))
    op.add_column("dag_file", sa.Column("error_since", Instant))
    op.execute("UPDATE dag_file SET error_since = CURRENT_TIMESTAMP WHERE error IS NOT NULL")
    op.create_table(
        "deadline",
        sa.Column("dag_id", sa.Text, sa.ForeignKey("dag.dag_id", name="fk_deadline_dag_id"), nullable=False),
        sa.Column("logical_date", Instant, nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        sa.Column("due", Instant, nullable=False),
        sa.Column("missed", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("dag_id", "logical_date", "position", name="pk_deadline"),
    )
    op.create_index("ix_deadline_due", "deadline", ["dag_id", "missed", "due"])
    op.create_table(
        "alert",
        sa.Column("id", Id, nullable=False),
        sa.Column("at", Instant, nullable=False),
        sa.Column("body", sa.JSON, nullable=False),
        sa.Column("once", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_alert"),
        sa.UniqueConstraint("once", name="uq_alert_once"),
    )
    op.create_table(
        "alert_address",
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("last_sent", Id, nullable=False),
        sa.PrimaryKeyConstraint("hash", name="pk_alert_address"),
    )
    op.create_table(
        "audit",
        sa.Column("id", Id, nullable=False),
        sa.Column("at", Instant, nullable=False),
        sa.Column("actor", sa.Text, nullable=False),
        sa.Column("via", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("dag_id", sa.Text),
        sa.Column("target", sa.Text),
        sa.Column("note", sa.Text),
        sa.Column("form", sa.Text),
        sa.PrimaryKeyConstraint("id", name="pk_audit"),
    )
    op.create_index("ix_audit_dag_id", "audit", ["dag_id", "id"])
    op.create_index("ix_audit_form", "audit", ["form"])
    op.create_table(
        "token",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("read_only", sa.Boolean, nullable=False),
        sa.Column("created_at", Instant, nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_token"),
    )
    op.create_table(
        "web_session",
        sa.Column("hash", sa.Text, nullable=False),
        sa.Column("token", sa.Text, sa.ForeignKey("token.name", name="fk_web_session_token")),
        sa.Column("expires_at", Instant, nullable=False),
        sa.PrimaryKeyConstraint("hash", name="pk_web_session"),
    )
    op.add_column("backfill", sa.Column("max_rate", sa.Text))
    op.create_index(
        "ix_run_window_stale",
        "run_window",
        ["dag_id", "logical_date"],
        sqlite_where=sa.text("stale = 1"),
        postgresql_where=sa.text("stale"),
    )
