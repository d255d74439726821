"""Assets, their events, and the delivery of events to DAGs."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Instant = sa.DateTime(timezone=True)


def upgrade() -> None:
    op.create_table(
        "asset",
        sa.Column("id", Id, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("uri", sa.Text, nullable=False),
        sa.Column("group", sa.Text, nullable=False),
        sa.Column("extra", sa.JSON, nullable=False),
        sa.Column("created_at", Instant, nullable=False),
        sa.Column("updated_at", Instant, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_asset"),
        sa.UniqueConstraint("name", name="uq_asset_name"),
    )
    op.create_table(
        "asset_event",
        sa.Column("id", Id, nullable=False),
        sa.Column("asset_id", Id, sa.ForeignKey("asset.id", name="fk_asset_event_asset_id"), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("uri", sa.Text, nullable=False),
        sa.Column("group", sa.Text, nullable=False),
        sa.Column("alias", sa.Text),
        sa.Column("extra", sa.JSON, nullable=False),
        sa.Column("timestamp", Instant, nullable=False),
        sa.Column("data_interval_start", Instant, nullable=False),
        sa.Column("data_interval_end", Instant, nullable=False),
        sa.Column("source_dag_id", sa.Text),
        sa.Column("source_run_id", sa.Text),
        sa.Column("source_task_id", sa.Text),
        sa.Column("source_map_index", sa.Integer, nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_asset_event"),
    )
    op.create_index("ix_asset_event_asset_id", "asset_event", ["asset_id", "id"])
    op.create_table(
        "asset_delivery",
        sa.Column("event_id", Id, sa.ForeignKey("asset_event.id", name="fk_asset_delivery_event_id"), nullable=False),
        sa.Column("dag_id", sa.Text, sa.ForeignKey("dag.dag_id", name="fk_asset_delivery_dag_id"), nullable=False),
        sa.Column("run", Id, sa.ForeignKey("run.id", name="fk_asset_delivery_run")),
        sa.PrimaryKeyConstraint("event_id", "dag_id", name="pk_asset_delivery"),
    )
    op.create_index("ix_asset_delivery_run", "asset_delivery", ["run", "dag_id"])
