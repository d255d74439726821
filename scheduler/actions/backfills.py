"""Looking at backfills, and steering them."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from scheduler.actions.workspace import Workspace
from scheduler.model.errors import Conflict
from scheduler.model.instants import whole_seconds
from scheduler.model.records import Backfill
from scheduler.model.spec import Json
from scheduler.model.states import (
    BUSY_TASK,
    FAILED_TASK,
    OPEN_BACKFILL,
    BackfillState,
    PointOutcome,
    RunState,
    TaskState,
)
from scheduler.rules.holds import CANCELLED_WHILE_STUCK
from scheduler.rules.plan import windows_ahead
from scheduler.store import backfills, dags, runs

_NAMED_IN_FLIGHT = 10


def _row(tx: Connection, backfill: Backfill) -> Json:
    tally = backfills.tally(tx, backfill.id)
    counts = {
        "succeeded": tally[RunState.SUCCESS] + tally[RunState.PARTIAL],
        "failed": tally[RunState.FAILED],
        "running": tally[RunState.RUNNING],
        "left_alone": tally[PointOutcome.ALREADY_EXISTS] + tally[PointOutcome.IN_FLIGHT],
    }
    reasons = [backfill.reason] if backfill.reason else []
    if in_flight := tally[PointOutcome.IN_FLIGHT]:
        points = backfills.points(tx, backfill, PointOutcome.IN_FLIGHT, _NAMED_IN_FLIGHT)
        more = f" and {in_flight - _NAMED_IN_FLIGHT} more" if in_flight > _NAMED_IN_FLIGHT else ""
        reasons.append(f"passed over as in flight: {', '.join(p.logical_date.isoformat() for p in points)}{more}")
    return {
        "id": backfill.id,
        "dag_id": backfill.dag_id,
        "state": backfill.state,
        "from_date": backfill.from_date,
        "to_date": backfill.to_date,
        "reprocess_behavior": backfill.reprocess_behavior,
        "max_active_runs": backfill.max_active_runs,
        "run_backwards": backfill.run_backwards,
        "tasks": backfill.selected,
        "dag_run_conf": backfill.conf,
        "total": backfill.total,
        **counts,
        "remaining": backfill.total - sum(counts.values()),
        "created_at": whole_seconds(backfill.created_at),
        "ended_at": whole_seconds(backfill.ended_at),
        "reason": "; ".join(reasons) or None,
    }


def describe(ws: Workspace, backfill_id: int) -> Json:
    with ws.db.read() as tx:
        return _row(tx, backfills.get(tx, backfill_id))


def list_backfills(ws: Workspace, dag_id: str | None = None) -> list[Json]:
    if dag_id is not None:
        ws.dag(dag_id)
    with ws.db.read() as tx:
        return [_row(tx, backfill) for backfill in backfills.search(tx, dag_id)]


def points(ws: Workspace, backfill_id: int) -> list[Json]:
    """Return each point's outcome, in the order in which the backfill takes them."""
    with ws.db.read() as tx:
        backfill = backfills.get(tx, backfill_id)
        found = list(backfills.points(tx, backfill))
    if found:  # on Postgres, points may have been reached between the two queries
        backfill.cursor = found[-1].logical_date
    found += [backfills.Point(window.start, PointOutcome.NOT_REACHED) for window in windows_ahead(backfill)]
    return [point._asdict() for point in found]


def progress(ws: Workspace, backfill_id: int) -> Json:
    """Return the backfill's row, with counts of its tasks under `task_counts`."""
    with ws.db.read() as tx:
        backfill = backfills.get(tx, backfill_id)
        row, tally = _row(tx, backfill), backfills.task_tally(tx, backfill)
        each = len(backfill.selected or dags.spec(tx, dags.get(tx, backfill.dag_id).spec_id).tasks)
        unreached = backfill.total - backfills.tally(tx, backfill_id).total()
    counts = {
        "waiting": unreached * each + tally[TaskState.WAITING] + tally[TaskState.UP_FOR_RETRY],
        "succeeded": tally[TaskState.SUCCESS],
        "running": sum(tally[state] for state in BUSY_TASK),
        "failed": sum(tally[state] for state in FAILED_TASK),
    }
    return row | {"task_counts": counts}


@contextmanager
def _steer(ws: Workspace, backfill_id: int, verb: str, *also: BackfillState) -> Iterator[tuple[Connection, Backfill]]:
    with ws.db.read() as tx:
        dag_id = backfills.get(tx, backfill_id).dag_id
    with ws.change(dag_id) as tx:
        backfill = backfills.get(tx, backfill_id)
        if backfill.state not in OPEN_BACKFILL and backfill.state not in also:
            raise Conflict(f"Backfill {backfill_id} has ended as {backfill.state}, so it can't be {verb}.")
        yield tx, backfill


def pause(ws: Workspace, backfill_id: int) -> Json:
    with _steer(ws, backfill_id, "paused") as (tx, backfill):
        if backfill.state != BackfillState.PAUSED:
            backfills.change(tx, backfill, state=BackfillState.PAUSED, reason=None)
    return describe(ws, backfill_id)


def unpause(ws: Workspace, backfill_id: int) -> Json:
    with _steer(ws, backfill_id, "unpaused") as (tx, backfill):
        if backfill.state == BackfillState.PAUSED:
            backfills.resume(tx, backfill)
    ws.mention_scheduler()
    return describe(ws, backfill_id)


def cancel(ws: Workspace, backfill_id: int) -> Json:
    with _steer(ws, backfill_id, "cancelled", BackfillState.CANCELLED) as (tx, backfill):
        if backfill.state != BackfillState.CANCELLED:
            now = ws.now()
            backfills.change(tx, backfill, state=BackfillState.CANCELLED, reason=None, ended_at=now)
            runs.fail_queued(tx, backfill.dag_id, backfill_id, CANCELLED_WHILE_STUCK, now, begun=True)
            runs.release_queued(tx, backfill.dag_id, backfill_id)
    if (row := describe(ws, backfill_id))["running"]:
        ws.mention_scheduler(f"its {row['running']} running run(s) wait")
    return row
