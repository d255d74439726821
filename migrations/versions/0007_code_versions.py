"""Code versions, late data, the names of mapped copies, waits and their times, tokens' DAGs, and the project's id."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

Instant = sa.DateTime(timezone=True)
Json = sa.JSON(none_as_null=True)


def upgrade() -> None:
    op.create_table(
        "code_file",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_code_file"),
    )
    op.create_table(
        "dag_version",
        sa.Column("dag_id", sa.Text, sa.ForeignKey("dag.dag_id", name="fk_dag_version_dag_id"), nullable=False),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("fingerprints", sa.Text, nullable=False),
        sa.Column("first_seen", Instant, nullable=False),
        sa.Column("commit", sa.Text),
        sa.Column("subject", sa.Text),
        sa.PrimaryKeyConstraint("dag_id", "version", name="pk_dag_version"),
    )
    for table in ("dag", "run", "attempt"):
        op.add_column(table, sa.Column("code_version", sa.Text))
    odd = sa.text("(state != 'success' OR NOT on_point OR run_type = 'marked')")
    op.create_index("ix_run_odd", "run", ["dag_id", "logical_date"], sqlite_where=odd, postgresql_where=odd)
    op.add_column("attempt", sa.Column("run_began", Instant))
    op.add_column("attempt", sa.Column("ready_at", Instant))
    op.add_column("attempt", sa.Column("waited_for", sa.Text))
    op.add_column("token", sa.Column("dags", Json))
    op.add_column("dag", sa.Column("drift", Json))
    op.add_column("dag", sa.Column("restate_from", Instant))
    op.add_column("dag", sa.Column("restate_until", Instant))
    op.add_column("backfill", sa.Column("is_for_late_data", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("backfill_plan", sa.Column("map_key", sa.Text))
    op.add_column("task", sa.Column("map_key", sa.Text))
    op.add_column("task", sa.Column("map_item", sa.Text))
    op.add_column("task", sa.Column("wait", Json))
    on_postgres = op.get_bind().dialect.name == "postgresql"
    as_object, true = ("json_build_object", "true") if on_postgres else ("json_object", "json('true')")
    for fields, state in (("'words', waits_for", "!="), (f"'words', waits_for, 'holds', {true}", "=")):
        op.execute(f"UPDATE task SET wait = {as_object}({fields}) WHERE waits_for != '' AND state {state} 'running'")
    op.execute("ALTER TABLE task DROP COLUMN waits_for")
    op.create_table(
        "watcher",
        sa.Column("asset", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("token", sa.Text),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("code_version", sa.Text),
        sa.Column("not_before", Instant, nullable=False),
        sa.Column("trouble", sa.Text),
        sa.PrimaryKeyConstraint("asset", "name", name="pk_watcher"),
    )
    op.add_column("control", sa.Column("dags_folder", sa.Text))
    op.add_column("control", sa.Column("project_id", sa.Text))
    op.execute(f"UPDATE control SET project_id = '{secrets.token_hex(6)}'")
    op.execute("ALTER TABLE dag DROP COLUMN settles_at")
    op.execute("UPDATE backfill_plan SET blocker = NULL WHERE CAST(blocker AS TEXT) LIKE '%\"FileSettling\"%'")
    # Each file is read again, which gives its DAGs and their runs a first version. One with no stamps has vanished.
    op.execute("ALTER TABLE dag_file RENAME COLUMN fingerprints TO stamps")
    op.execute("""UPDATE dag_file SET stamps = '{"settings": ""}' WHERE CAST(stamps AS TEXT) != '{}'""")
