"""The schema. `migrations/` must build exactly this; `core/model/records.py` says what the columns mean."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import sqlalchemy as sa

from scheduler.core.model import states
from scheduler.store.columns import BlockerJson, Id, Instant, Json, Schedule, Text, Word

T = TypeVar("T")

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ck": "ck_%(table_name)s_%(constraint_name)s",
    }
)


def _needed(name: str, *args: Any) -> sa.Column[Any]:
    return sa.Column(name, *args, nullable=False)


def _key(name: str, *args: Any) -> sa.Column[Any]:
    return sa.Column(name, *args, primary_key=True)


# One row. Every writer updates it first, so writers take turns on Postgres just as they do on SQLite.
control = sa.Table(
    "control",
    metadata,
    _needed("revision", sa.BigInteger),
    sa.Column("host", Text),
    sa.Column("pid", sa.Integer),
    sa.Column("parallelism", sa.Integer),
    sa.Column("reserved_live_slots", sa.Integer),
    sa.Column("executor", Text),
    sa.Column("started_at", Instant),
    sa.Column("last_pass", Instant),
)

dag_file = sa.Table(
    "dag_file",
    metadata,
    _key("path", Text),
    _needed("fingerprints", Json),
    sa.Column("error", Text),
    _needed("findings", Json),
    sa.Column("wanted_ids", Json, nullable=False, server_default="[]"),
    sa.Column("error_since", Instant),
)

dag_spec = sa.Table(
    "dag_spec",
    metadata,
    _key("id", Text),
    _needed("body", Json),
)

dag = sa.Table(
    "dag",
    metadata,
    _key("dag_id", Text),
    _needed("path", Text),
    _needed("spec_id", Text, sa.ForeignKey("dag_spec.id")),
    _needed("is_paused", sa.Boolean),
    _needed("source_hash", Text),
    _needed("status", Word(states.DagStatus)),
    sa.Column("gone_at", Instant),
    sa.Column("settles_at", Instant),
    _needed("start_date_moves", sa.Boolean),
    sa.Column("cursor", Instant),
    sa.Column("catchup_until", Instant),
    _needed("longest_window", sa.BigInteger),
    _needed("revision", sa.BigInteger),
    sa.Column("deadline_cursor", Instant),
    sa.Index("ix_dag_path", "path"),
)

backfill = sa.Table(
    "backfill",
    metadata,
    _key("id", Id),
    _needed("dag_id", Text, sa.ForeignKey("dag.dag_id")),
    _needed("from_date", Instant),
    _needed("to_date", Instant),
    _needed("reprocess_behavior", Word(states.Reprocess)),
    _needed("created_at", Instant),
    sa.Column("cascade", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("fill_upstream", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("mark_success", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("note", Text),
)

backfill_plan = sa.Table(
    "backfill_plan",
    metadata,
    _key("backfill_id", Id, sa.ForeignKey("backfill.id")),
    _key("dag_id", Text, sa.ForeignKey("dag.dag_id")),
    _needed("position", sa.Integer),
    _needed("state", Word(states.BackfillState)),
    sa.Column("blocker", BlockerJson),
    sa.Column("ended_at", Instant),
    _needed("schedule", Schedule),
    _needed("first_point", Instant),
    _needed("last_point", Instant),
    _needed("total", sa.Integer),
    *(_needed(name, Json) for name in ("todo", "waiting", "blocked", "retried")),
    _needed("policy", Word(states.Reprocess)),
    _needed("in_cascade", sa.Boolean),
    _needed("only_failed_tasks", sa.Boolean),
    sa.Column("selected", Json),
    sa.Column("conf", Json),
    _needed("run_backwards", sa.Boolean),
    _needed("windows_per_run", sa.Integer),
    _needed("max_active_runs", sa.Integer),
    _needed("cap_is_default", sa.Boolean),
    sa.Column("max_failures", sa.Integer),
    _needed("failures", sa.Integer),
    sa.Column("start_gap", sa.Double),
    sa.Column("max_rate", Text),
    sa.Column("last_start", Instant),
    sa.CheckConstraint("(state IN ('queued', 'running', 'paused')) = (ended_at IS NULL)", "ended"),
    sa.Index("ix_backfill_plan_state", "state", "dag_id"),
)

# A plan's own record of each stretch of windows that it has reached.
backfill_stretch = sa.Table(
    "backfill_stretch",
    metadata,
    _key("backfill_id", Id, sa.ForeignKey("backfill.id")),
    _key("dag_id", Text),
    _key("logical_date", Instant),
    _needed("windows", sa.Integer),
    _needed("outcome", Word(states.PointOutcome)),
    sa.Column("run_id", Text),
    sa.Column("state", Word(states.RunState)),
    sa.Index("ix_backfill_stretch_outcome", "backfill_id", "dag_id", "outcome", "state", "windows"),
)

run = sa.Table(
    "run",
    metadata,
    _key("id", Id),
    _needed("dag_id", Text, sa.ForeignKey("dag.dag_id")),
    _needed("run_id", Text),
    _needed("run_type", Word(states.RunType)),
    _needed("state", Word(states.RunState)),
    _needed("logical_date", Instant),
    _needed("data_interval_start", Instant),
    _needed("data_interval_end", Instant),
    _needed("run_after", Instant),
    _needed("on_point", sa.Boolean),
    _needed("conf", Json),
    sa.Column("spec_id", Text, sa.ForeignKey("dag_spec.id")),
    sa.Column("selected", Json),
    sa.Column("backfill_id", Id, sa.ForeignKey("backfill.id")),
    sa.Column("paced_by", Id, sa.ForeignKey("backfill.id")),
    _needed("owed", sa.Boolean),
    _needed("clear_number", sa.Integer),
    sa.Column("start_date", Instant),
    sa.Column("end_date", Instant),
    sa.Column("reason", Text),
    sa.Column("stopping", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("awaits", Instant),
    sa.Column("windows", sa.Integer, nullable=False, server_default="1"),
    _needed("last_date", Instant),
    sa.CheckConstraint("state IN ('queued', 'running', 'success', 'failed', 'partial')", "state"),
    sa.CheckConstraint("state != 'running' OR (spec_id IS NOT NULL AND start_date IS NOT NULL)", "running"),
    sa.CheckConstraint("state NOT IN ('queued', 'running') OR end_date IS NULL", "open"),
    sa.CheckConstraint("state IN ('queued', 'running') OR NOT (paced_by IS NOT NULL OR owed OR stopping)", "ended"),
    sa.CheckConstraint("paced_by IS NULL OR (backfill_id IS NOT NULL AND paced_by = backfill_id)", "paced"),
    sa.CheckConstraint("awaits IS NULL OR state = 'queued'", "awaits"),
    sa.CheckConstraint("run_type != 'marked' OR state = 'success'", "marked"),
    sa.CheckConstraint("windows >= 1 AND (windows = 1) = (last_date = logical_date)", "windows"),
    sa.UniqueConstraint("dag_id", "run_id"),
    sa.Index("ix_run_date", "dag_id", "logical_date"),
    sa.Index("ix_run_state", "state", "dag_id", "paced_by", "logical_date"),
)

# Each window that has been given a run, and the latest such run. One that is on no point has a row for its date.
run_window = sa.Table(
    "run_window",
    metadata,
    _key("dag_id", Text),
    _key("logical_date", Instant),
    _needed("data_interval_end", Instant),
    _needed("run", Id, sa.ForeignKey("run.id")),
    sa.Index("ix_run_window_run", "run"),
)

stale_cause = sa.Table(
    "stale_cause",
    metadata,
    _key("id", Id),
    _needed("dag_id", Text, sa.ForeignKey("dag.dag_id")),
    _needed("start", Instant),
    _needed("end", Instant),
    _needed("kind", Word(states.CauseKind)),
    _needed("source", Text),
    sa.Column("tasks", Json),
    sa.Column("changed_start", Instant),
    sa.Column("changed_end", Instant),
    sa.CheckConstraint('start < "end"', "span"),
    sa.Index("ix_stale_cause_span", "dag_id", "end"),
)

task = sa.Table(
    "task",
    metadata,
    _key("run", Id, sa.ForeignKey("run.id")),
    _key("task_id", Text),
    _key("map_index", sa.Integer),
    _needed("state", Word(states.TaskState)),
    _needed("try_number", sa.Integer),
    _needed("tries_before", sa.Integer),
    sa.Column("not_before", Instant),
    sa.Column("start_date", Instant),
    sa.Column("end_date", Instant),
    sa.Column("reason", Text),
    sa.Column("skips", Json),
    sa.Column("waits_for", Text),
)

attempt = sa.Table(
    "attempt",
    metadata,
    _key("run", Id, sa.ForeignKey("run.id")),
    _key("task_id", Text),
    _key("map_index", sa.Integer),
    _key("try_number", sa.Integer),
    _needed("token", Text),
    _needed("host", Text),
    _needed("start_date", Instant),
    sa.Column("end_date", Instant),
    _needed("state", Word(states.TaskState)),
    sa.Column("reason", Text),
    sa.Column("stop", Word(states.Stop)),
    sa.Column("imports", Json),
)

xcom = sa.Table(
    "xcom",
    metadata,
    _key("run", Id, sa.ForeignKey("run.id")),
    _key("task_id", Text),
    _key("map_index", sa.Integer),
    _key("key", Text),
    _needed("value", Text),
    _needed("pushed_at", Instant),
)

# The first four columns name the try of the sensor or marker that recorded the row.
run_read = sa.Table(
    "run_read",
    metadata,
    _needed("run", Id, sa.ForeignKey("run.id")),
    _needed("task_id", Text),
    _needed("map_index", sa.Integer),
    _needed("try_number", sa.Integer),
    _needed("dag_id", Text),
    _needed("logical_date", Instant),
    _needed("upstream_id", Text),
    _needed("upstream_date", Instant),
    sa.Index("ix_run_read_run", "run"),
    sa.Index("ix_run_read_reader", "dag_id", "logical_date"),
    sa.Index("ix_run_read_upstream", "upstream_id", "upstream_date"),
)

# An edge that a sensor or a marker has shown as it ran.
learned_edge = sa.Table(
    "learned_edge", metadata, *(_key(name, Text) for name in ("upstream", "downstream", "kind", "task_id"))
)

callback = sa.Table(
    "callback",
    metadata,
    _key("id", Id),
    _needed("dag_id", Text, sa.ForeignKey("dag.dag_id")),
    sa.Column("backfill_id", Id, sa.ForeignKey("backfill.id")),
    _needed("body", Json),
    _needed("not_before", Instant),
    sa.Column("token", Text),
    sa.Column("host", Text),
)

pool = sa.Table(
    "pool",
    metadata,
    _key("name", Text),
    _needed("slots", sa.Integer),
    sa.Column("description", Text),
)

# Variables and connections. Each is one JSON object, encrypted whole.
secret = sa.Table(
    "secret",
    metadata,
    _key("kind", Text),
    _key("name", Text),
    _needed("token", Text),
)

worker = sa.Table(
    "worker",
    metadata,
    _key("name", Text),
    _needed("host", Text),
    _needed("pid", sa.Integer),
    _needed("queues", Json),
    _needed("concurrency", sa.Integer),
    _needed("timeout", sa.Double),
    _needed("state", Word(states.WorkerState)),
    _needed("lacks", Json),
    _needed("heartbeat", Instant),
)

# An attempt on its way to a worker and back: the workload goes out in `body`.
handover = sa.Table(
    "handover",
    metadata,
    _key("token", Text),
    _needed("worker", Text),
    _needed("body", Json),
    _needed("claimed", sa.Boolean),
    _needed("stop", sa.Boolean),
    sa.Column("outcome", Json),
)

log_piece = sa.Table(
    "log_piece",
    metadata,
    _key("dag_id", Text),
    _key("run_id", Text),
    _key("task_id", Text),
    _key("map_index", sa.Integer),
    _key("try_number", sa.Integer),
    _key("position", sa.BigInteger),
    _needed("data", sa.LargeBinary),
    _needed("written_at", Instant),
    sa.Index("ix_log_piece_written_at", "written_at"),
)

asset = sa.Table(
    "asset",
    metadata,
    _key("id", Id),
    _needed("name", Text),
    _needed("uri", Text),
    _needed("group", Text),
    _needed("extra", Json),
    _needed("created_at", Instant),
    _needed("updated_at", Instant),
    sa.UniqueConstraint("name"),
)

asset_event = sa.Table(
    "asset_event",
    metadata,
    _key("id", Id),
    _needed("asset_id", Id, sa.ForeignKey("asset.id")),
    _needed("name", Text),
    _needed("uri", Text),
    _needed("group", Text),
    sa.Column("alias", Text),
    _needed("extra", Json),
    _needed("timestamp", Instant),
    _needed("data_interval_start", Instant),
    _needed("data_interval_end", Instant),
    sa.Column("source_dag_id", Text),
    sa.Column("source_run_id", Text),
    sa.Column("source_task_id", Text),
    _needed("source_map_index", sa.Integer),
    sa.Index("ix_asset_event_asset_id", "asset_id", "id"),
)

# An event for one DAG that is scheduled on its asset. It is pending until a run has consumed it.
asset_delivery = sa.Table(
    "asset_delivery",
    metadata,
    _key("event_id", Id, sa.ForeignKey("asset_event.id")),
    _key("dag_id", Text, sa.ForeignKey("dag.dag_id")),
    sa.Column("run", Id, sa.ForeignKey("run.id")),
    sa.Index("ix_asset_delivery_run", "run", "dag_id"),
)

deadline = sa.Table(
    "deadline",
    metadata,
    _key("dag_id", Text, sa.ForeignKey("dag.dag_id")),
    _key("logical_date", Instant),
    _key("position", sa.Integer),
    _needed("due", Instant),
    _needed("missed", sa.Boolean),
    sa.Index("ix_deadline_due", "dag_id", "missed", "due"),
)

alert = sa.Table(
    "alert",
    metadata,
    _key("id", Id),
    _needed("at", Instant),
    _needed("body", Json),
    sa.Column("once", Text),
    sa.UniqueConstraint("once"),
)

alert_address = sa.Table(
    "alert_address",
    metadata,
    _key("hash", Text),
    _needed("last_sent", Id),
)

audit = sa.Table(
    "audit",
    metadata,
    _key("id", Id),
    _needed("at", Instant),
    _needed("actor", Text),
    _needed("via", Text),
    _needed("action", Text),
    sa.Column("dag_id", Text),
    sa.Column("target", Text),
    sa.Column("note", Text),
    sa.Column("form", Text),
    sa.Index("ix_audit_dag_id", "dag_id", "id"),
    sa.Index("ix_audit_form", "form"),
)

token = sa.Table(
    "token",
    metadata,
    _key("name", Text),
    _needed("hash", Text),
    _needed("read_only", sa.Boolean),
    _needed("created_at", Instant),
)

# With no token named, the browser signed in with the project's own.
web_session = sa.Table(
    "web_session",
    metadata,
    _key("hash", Text),
    sa.Column("token", Text, sa.ForeignKey("token.name")),
    _needed("expires_at", Instant),
)


class Outdated(Exception):
    """A guarded change found no row in the state that it expected."""


def expect(result: sa.CursorResult[Any], rows: int = 1) -> None:
    if result.rowcount != rows:
        raise Outdated(f"expected to change {rows} row(s), but changed {result.rowcount}")


def values(record: Any) -> dict[str, Any]:
    """Return a record's columns, leaving a new row's id to the database."""
    return {name: getattr(record, name) for name in record.__slots__ if name != "id"}


def records(kind: Callable[..., T], result: sa.Result[Any]) -> list[T]:
    names = list(result.keys())
    return [kind(**dict(zip(names, row, strict=True))) for row in result]


def assign(record: object, changes: Mapping[str, object]) -> None:
    for name, value in changes.items():
        setattr(record, name, value)
