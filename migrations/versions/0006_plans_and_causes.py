"""A backfill gets a plan for each DAG, stale windows get causes, and the schema forbids runs that make no sense."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
Instant = sa.DateTime(timezone=True)
Json = sa.JSON(none_as_null=True)
TICK = timedelta(microseconds=1)
OPEN = "('queued', 'running', 'paused')"
UNREACHED = {"not reached": "todo", "waiting": "waiting", "blocked": "blocked"}

# These move from a backfill to its plans as they are.
MOVED: dict[str, tuple[Any, bool]] = {
    "state": (sa.Text, False),
    "blocker": (Json, True),
    "ended_at": (Instant, True),
    "schedule": (Json, False),
    "first_point": (Instant, False),
    "last_point": (Instant, False),
    "total": (sa.Integer, False),
    "only_failed_tasks": (sa.Boolean, False),
    "selected": (Json, True),
    "conf": (Json, True),
    "run_backwards": (sa.Boolean, False),
    "windows_per_run": (sa.Integer, False),
    "max_active_runs": (sa.Integer, False),
    "cap_is_default": (sa.Boolean, False),
    "max_failures": (sa.Integer, True),
    "failures": (sa.Integer, False),
    "start_gap": (sa.Double, True),
    "max_rate": (sa.Text, True),
    "last_start": (Instant, True),
}
RUN_CHECKS = {
    "state": "state IN ('queued', 'running', 'success', 'failed', 'partial')",
    "running": "state != 'running' OR (spec_id IS NOT NULL AND start_date IS NOT NULL)",
    "open": "state NOT IN ('queued', 'running') OR end_date IS NULL",
    "ended": "state IN ('queued', 'running') OR NOT (paced_by IS NOT NULL OR owed OR stopping)",
    "paced": "paced_by IS NULL OR (backfill_id IS NOT NULL AND paced_by = backfill_id)",
    "awaits": "awaits IS NULL OR state = 'queued'",
    "marked": "run_type != 'marked' OR state = 'success'",
    "windows": "windows >= 1 AND (windows = 1) = (last_date = logical_date)",
}


def upgrade() -> None:
    specs = _tidy_specs()
    _make_plans()
    _tidy_runs()
    _drop_parts()
    _make_causes(specs)
    _learn_edges()


def _table(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind(), resolve_fks=False)


def _utc(at: datetime) -> datetime:
    return at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)


def _tidy_specs() -> dict[str, Any]:
    """The first format held three fields as the DAG file had set them, of whatever type."""
    table, found = _table("dag_spec"), {}
    for key, body in op.get_bind().execute(sa.select(table.c.id, table.c.body)).all():
        tasks = [
            task | {"fails_run": bool(task["fails_run"])} if "fails_run" in task else task for task in body["tasks"]
        ]
        kinds = {"is_paused_upon_creation": bool, "description": str}
        tidy = found[key] = (
            body | {name: kind(body[name]) for name, kind in kinds.items() if name in body} | {"tasks": tasks}
        )
        if repr(tidy) != repr(body):
            op.execute(table.update().where(table.c.id == key).values(body=tidy))
    return found


def _make_plans() -> None:
    """A cascade was one backfill for each DAG, each with a row for every point. A plain one had a cursor."""
    plan = op.create_table(
        "backfill_plan",
        sa.Column("backfill_id", Id, sa.ForeignKey("backfill.id", name="fk_backfill_plan_backfill_id"), nullable=False),
        sa.Column("dag_id", sa.Text, sa.ForeignKey("dag.dag_id", name="fk_backfill_plan_dag_id"), nullable=False),
        sa.Column("position", sa.Integer, nullable=False),
        *(sa.Column(name, Json, nullable=False) for name in ("todo", "waiting", "blocked", "retried")),
        sa.Column("policy", sa.Text, nullable=False),
        sa.Column("in_cascade", sa.Boolean, nullable=False),
        *(sa.Column(name, kind, nullable=nullable) for name, (kind, nullable) in MOVED.items()),
        sa.PrimaryKeyConstraint("backfill_id", "dag_id", name="pk_backfill_plan"),
        sa.CheckConstraint(f"(state IN {OPEN}) = (ended_at IS NULL)", op.f("ck_backfill_plan_ended")),
    )
    op.create_index("ix_backfill_plan_state", "backfill_plan", ["state", "dag_id"])
    op.create_table(
        "backfill_stretch",
        sa.Column(
            "backfill_id", Id, sa.ForeignKey("backfill.id", name="fk_backfill_stretch_backfill_id"), nullable=False
        ),
        sa.Column("dag_id", sa.Text, nullable=False),
        sa.Column("logical_date", Instant, nullable=False),
        sa.Column("windows", sa.Integer, nullable=False),
        sa.Column("outcome", sa.Text, nullable=False),
        sa.Column("run_id", sa.Text),
        sa.Column("state", sa.Text),
        sa.PrimaryKeyConstraint("backfill_id", "dag_id", "logical_date", name="pk_backfill_stretch"),
    )
    op.create_index(
        "ix_backfill_stretch_outcome", "backfill_stretch", ["backfill_id", "dag_id", "outcome", "state", "windows"]
    )
    op.execute(
        "INSERT INTO backfill_stretch (backfill_id, dag_id, logical_date, windows, outcome, run_id, state)"
        " SELECT coalesce(b.group_id, b.id), b.dag_id, p.logical_date, p.windows, p.outcome, p.run_id, p.state"
        " FROM backfill_point p JOIN backfill b ON b.id = p.backfill_id"
        " WHERE p.outcome NOT IN ('not reached', 'waiting', 'blocked')"
    )
    point = _table("backfill_point")
    for old in op.get_bind().execute(_table("backfill").select()).mappings().all():
        main_id, in_cascade = old["group_id"] or old["id"], old["group_id"] is not None
        policy = "gaps" if in_cascade and old["reprocess_behavior"] != "completed" else old["reprocess_behavior"]
        row = {name: old[name] for name in MOVED} | _unreached(point, old)
        row |= {"backfill_id": main_id, "dag_id": old["dag_id"], "position": old["id"] - main_id}
        op.execute(plan.insert().values(row | {"policy": policy, "in_cascade": in_cascade}))


def _unreached(point: sa.Table, old: Any) -> dict[str, list[list[str]]]:
    """Return a plan's sets, each as pairs of a first and a last date."""
    sets: dict[str, list[tuple[datetime, datetime]]] = {name: [] for name in (*UNREACHED.values(), "retried")}
    its = point.c.backfill_id == old["id"], point.c.outcome.in_(UNREACHED)
    for date, outcome, state in op.get_bind().execute(
        sa.select(point.c.logical_date, point.c.outcome, point.c.state).where(*its)
    ):
        sets[UNREACHED[outcome]].append((date, date))
        if state:
            sets["retried"].append((date, date))
    first, last, cursor = old["first_point"], old["last_point"], old["cursor"]
    if not cursor:
        sets["todo"].append((first, last))
    elif not old["group_id"]:
        sets["todo"].append((first, cursor - TICK) if old["run_backwards"] else (cursor + TICK, last))
    return {
        name: [[_utc(date).isoformat() for date in pair] for pair in pairs if pair[0] <= pair[1]]
        for name, pairs in sets.items()
    }


def _tidy_runs() -> None:
    """Only an open run has a cap. One that was left queued under an ended backfill's would never start."""
    op.execute(
        "UPDATE run SET paced_by = NULL, owed = false, stopping = false"
        " WHERE state NOT IN ('queued', 'running') AND (paced_by IS NOT NULL OR owed OR stopping)"
    )
    op.execute(
        f"UPDATE run SET paced_by = NULL, awaits = NULL"
        f" WHERE state = 'queued' AND paced_by IN (SELECT id FROM backfill WHERE state NOT IN {OPEN})"
    )
    op.execute("UPDATE run SET awaits = NULL WHERE state != 'queued' AND awaits IS NOT NULL")
    main_id = "(SELECT coalesce(group_id, id) FROM backfill WHERE id = {})"
    paced_by = main_id.format("run.paced_by")
    op.execute(f"UPDATE run SET paced_by = {paced_by}, backfill_id = {paced_by} WHERE paced_by IS NOT NULL")
    op.execute(
        f"UPDATE callback SET backfill_id = {main_id.format('callback.backfill_id')} WHERE backfill_id IS NOT NULL"
    )
    with op.batch_alter_table("run") as run:
        for name, condition in RUN_CHECKS.items():
            run.create_check_constraint(op.f(f"ck_run_{name}"), condition)


def _drop_parts() -> None:
    op.drop_table("backfill_point")
    op.execute("DELETE FROM backfill WHERE group_id != id")
    op.drop_index("ix_backfill_state", "backfill")
    with op.batch_alter_table("backfill") as backfill:
        for name in (*MOVED, "cursor", "retrying", "group_id"):
            backfill.drop_column(name)


def _make_causes(specs: dict[str, Any]) -> None:
    table = op.create_table(
        "stale_cause",
        sa.Column("id", Id, nullable=False),
        sa.Column("dag_id", sa.Text, sa.ForeignKey("dag.dag_id", name="fk_stale_cause_dag_id"), nullable=False),
        sa.Column("start", Instant, nullable=False),
        sa.Column("end", Instant, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("tasks", Json),
        sa.Column("changed_start", Instant),
        sa.Column("changed_end", Instant),
        sa.PrimaryKeyConstraint("id", name="pk_stale_cause"),
        sa.CheckConstraint('start < "end"', op.f("ck_stale_cause_span")),
    )
    op.create_index("ix_stale_cause_span", "stale_cause", ["dag_id", "end"])
    today = {dag_id: specs[key] for dag_id, key in op.get_bind().execute(sa.text("SELECT dag_id, spec_id FROM dag"))}
    if causes := [*_stale_flags(today), *_hidden_failures(today, specs)]:
        op.bulk_insert(table, causes)
    op.drop_index("ix_run_window_stale", "run_window")
    op.drop_column("run_window", "stale")


def _periods(spec: Any, windows: list[Any]) -> list[tuple[datetime, datetime]]:
    """Return the windows' periods, with neighbours joined. A run between a schedule's points has none."""
    schedule = spec["schedule"]
    repeats = schedule.get("kind", "none") not in ("none", "once")
    tiles = repeats and "span" not in schedule and "listed" not in schedule
    found: list[tuple[datetime, datetime]] = []
    for start, end in sorted(
        (row.logical_date, row.data_interval_end) for row in windows if row.on_point or not repeats
    ):
        end = max(end, start + TICK) if tiles else start + TICK
        if found and found[-1][1] >= start:
            start, end = found[-1][0], max(end, found.pop()[1])
        found.append((start, end))
    return found


def _windows(*columns: sa.ColumnElement[Any]) -> tuple[sa.Select[Any], sa.Table, sa.Table]:
    window, run = _table("run_window"), _table("run")
    query = sa.select(window.c.dag_id, window.c.logical_date, window.c.data_interval_end, run.c.on_point, *columns)
    return query.select_from(window.join(run, run.c.id == window.c.run)).order_by(window.c.dag_id), window, run


def _stale_flags(today: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A flag didn't say what had changed, so its cause names all that the DAG reads."""
    sources = defaultdict(set)
    for edge in (edge for spec in today.values() for edge in spec.get("edges", ())):
        sources[edge["downstream"]].add(edge["upstream"])
    for dag_id, upstream in op.get_bind().execute(sa.text("SELECT DISTINCT dag_id, upstream_id FROM run_read")):
        sources[dag_id].add(upstream)
    query, window, _ = _windows()
    for dag_id, rows in groupby(op.get_bind().execute(query.where(window.c.stale)).all(), lambda row: row.dag_id):
        source = " or ".join(sorted(sources[dag_id])) or "an input"
        for start, end in _periods(today[dag_id], list(rows)):
            yield {"dag_id": dag_id, "start": start, "end": end, "kind": "upstream", "source": source, "tasks": None}


def _hidden_failures(today: dict[str, Any], specs: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Nothing showed a failed task in a run that counts as a success."""
    task = _table("task")
    query, _, run = _windows(task.c.task_id)
    query = query.add_columns(run.c.spec_id).join(task, task.c.run == run.c.id).order_by(task.c.task_id)
    failed = op.get_bind().execute(query.where(run.c.state == "success", task.c.state == "failed")).all()
    teardowns = {
        key: {task["task_id"] for task in spec["tasks"] if task.get("is_teardown")} for key, spec in specs.items()
    }
    failed = [row for row in failed if row.task_id not in teardowns.get(row.spec_id, ())]
    for (dag_id, task_id), rows in groupby(failed, lambda row: (row.dag_id, row.task_id)):
        for start, end in _periods(today[dag_id], list(rows)):
            yield {
                "dag_id": dag_id,
                "start": start,
                "end": end,
                "kind": "failed_task",
                "source": task_id,
                "tasks": [task_id],
            }


def _learn_edges() -> None:
    names = "upstream", "downstream", "kind", "task_id"
    columns = [sa.Column(name, sa.Text, nullable=False) for name in names]
    op.create_table("learned_edge", *columns, sa.PrimaryKeyConstraint(*names, name="pk_learned_edge"))
    op.execute(
        "INSERT INTO learned_edge (upstream, downstream, kind, task_id) SELECT DISTINCT r.upstream_id, r.dag_id,"
        " CASE WHEN run.dag_id = r.dag_id THEN 'sensor' ELSE 'marker' END, r.task_id"
        " FROM run_read r JOIN run ON run.id = r.run"
    )
