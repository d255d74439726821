"""The schema. `migrations/` must build exactly this; most tables have a record's fields as their columns."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from datetime import datetime
from enum import StrEnum
from types import NoneType
from typing import Any, TypeVar, get_args

import sqlalchemy as sa

from scheduler.common.assets import AssetEvent, StoredAsset
from scheduler.common.messages import counted
from scheduler.common.records import Callback, Change, Control, DagFile, DagVersion, Deadline, Token, Watcher, Worker
from scheduler.common.task_waits import TaskWait
from scheduler.core.model import states
from scheduler.core.model.records import Attempt, Backfill, Dag, Plan, Run, StaleCause, TaskInstance
from scheduler.core.model.spec import ScheduleSpec
from scheduler.store.columns import BlockerJson, Id, Instant, Json, Text, Value, Word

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


_TYPES: dict[object, Any] = {str: Text, bool: sa.Boolean, int: sa.Integer, float: sa.Double, datetime: Instant}
_TYPES |= {kind: Value(kind) for kind in (ScheduleSpec, TaskWait)}


def _column(name: str, kind: Any) -> sa.Column[Any]:
    """Return the column for a record's field. What has no type of its own is stored as JSON."""
    is_optional = NoneType in get_args(kind)
    kind = get_args(kind)[0] if is_optional else kind
    stored = Word(kind) if StrEnum in getattr(kind, "__bases__", ()) else _TYPES.get(kind, Json)
    return sa.Column(name, Id if name == "id" else stored, nullable=is_optional)


def _table(name: str, record: Any, key: str, *more: sa.schema.SchemaItem) -> sa.Table:
    """Give a table a column for each of a record's fields. A column in `more` takes the place of its namesake."""
    columns = {
        field.name: _column(field.name, field.type) for field in fields(record) if field.metadata.get("stored", True)
    }
    columns |= {item.name: item for item in more if isinstance(item, sa.Column)}
    constraints = (item for item in more if not isinstance(item, sa.Column))
    return sa.Table(name, metadata, *columns.values(), sa.PrimaryKeyConstraint(*key.split()), *constraints)


def _dag_id() -> sa.Column[Any]:
    return _needed("dag_id", Text, sa.ForeignKey("dag.dag_id"))


def _number(name: str, table: str, *, nullable: bool = False) -> sa.Column[Any]:
    return sa.Column(name, Id, sa.ForeignKey(f"{table}.id"), nullable=nullable)


# One row. Every writer updates it first, so writers take turns on Postgres just as they do on SQLite.
control = _table("control", Control, "", _needed("revision", sa.BigInteger))

dag_file = _table("dag_file", DagFile, "path")

dag_spec = sa.Table("dag_spec", metadata, _key("id", Text), _needed("body", Json))

dag = _table(
    "dag",
    Dag,
    "dag_id",
    _needed("spec_id", Text, sa.ForeignKey("dag_spec.id")),
    _needed("longest_window", sa.BigInteger),
    _needed("revision", sa.BigInteger),
    sa.Index("ix_dag_path", "path"),
)

code_file = sa.Table("code_file", metadata, _key("digest", Text), _needed("content", sa.LargeBinary))

dag_version = _table("dag_version", DagVersion, "dag_id version", _dag_id())

backfill = _table("backfill", Backfill, "id", _dag_id())

backfill_plan = _table(
    "backfill_plan",
    Plan,
    "backfill_id dag_id",
    _number("backfill_id", "backfill"),
    _dag_id(),
    sa.Column("blocker", BlockerJson),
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

# The few runs that don't simply fill their windows. An index is used only for a query that spells this the same.
ODD_RUN = sa.text("(state != 'success' OR NOT on_point OR run_type = 'marked')")

run = _table(
    "run",
    Run,
    "id",
    _dag_id(),
    sa.Column("spec_id", Text, sa.ForeignKey("dag_spec.id")),
    _number("backfill_id", "backfill", nullable=True),
    _number("paced_by", "backfill", nullable=True),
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
    sa.Index("ix_run_odd", "dag_id", "logical_date"),  # only where ODD_RUN; saying so would import both dialects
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

stale_cause = _table(
    "stale_cause",
    StaleCause,
    "id",
    _dag_id(),
    sa.CheckConstraint('start < "end"', "span"),
    sa.Index("ix_stale_cause_span", "dag_id", "end"),
)

task = _table("task", TaskInstance, "run task_id map_index", _number("run", "run"))

attempt = _table("attempt", Attempt, "run task_id map_index try_number", _number("run", "run"))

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

callback = _table(
    "callback",
    Callback,
    "id",
    _dag_id(),
    _number("backfill_id", "backfill", nullable=True),
)

pool = sa.Table("pool", metadata, _key("name", Text), _needed("slots", sa.Integer), sa.Column("description", Text))

# Variables and connections. Each is one JSON object, encrypted whole.
secret = sa.Table("secret", metadata, _key("kind", Text), _key("name", Text), _needed("token", Text))

worker = _table("worker", Worker, "name", _needed("heartbeat", Instant))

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

asset = _table("asset", StoredAsset, "id", sa.UniqueConstraint("name"))

asset_event = _table(
    "asset_event", AssetEvent, "id", _number("asset_id", "asset"), sa.Index("ix_asset_event_asset_id", "asset_id", "id")
)

watcher = _table("watcher", Watcher, "asset name")

# An event for one DAG that is scheduled on its asset. It is pending until a run has consumed it.
asset_delivery = sa.Table(
    "asset_delivery",
    metadata,
    _key("event_id", Id, sa.ForeignKey("asset_event.id")),
    _key("dag_id", Text, sa.ForeignKey("dag.dag_id")),
    sa.Column("run", Id, sa.ForeignKey("run.id")),
    sa.Index("ix_asset_delivery_run", "run", "dag_id"),
)

deadline = _table(
    "deadline",
    Deadline,
    "dag_id logical_date position",
    _dag_id(),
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

alert_address = sa.Table("alert_address", metadata, _key("hash", Text), _needed("last_sent", Id))

audit = _table("audit", Change, "id", sa.Index("ix_audit_dag_id", "dag_id", "id"), sa.Index("ix_audit_form", "form"))

token = _table("token", Token, "name")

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


def at(table: sa.Table, *names: str) -> list[sa.ColumnElement[bool]]:
    """Return conditions on these columns, whose values are the parameters that `address` gives."""
    return [table.c[name] == sa.bindparam(f"at_{name}") for name in names]


def address(record: object, *names: str) -> dict[str, Any]:
    return {f"at_{name}": getattr(record, name) for name in names}


def expect(result: sa.CursorResult[Any], rows: int = 1) -> None:
    if result.rowcount != rows:
        raise Outdated(f"expected to change {counted(rows, 'row')}, but changed {result.rowcount}")


def values(record: Any) -> dict[str, Any]:
    """Return a record's columns, leaving a new row's id to the database."""
    return {name: getattr(record, name) for name in record.__slots__ if name != "id"}


def records(kind: Callable[..., T], result: sa.Result[Any]) -> list[T]:
    names = list(result.keys())
    return [kind(**dict(zip(names, row, strict=True))) for row in result]


def assign(record: object, changes: Mapping[str, object]) -> None:
    for name, value in changes.items():
        setattr(record, name, value)
