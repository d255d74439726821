"""Looking at backfills, and steering them."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from statistics import fmean

from sqlalchemy import Connection

from scheduler.actions.backfill_requests import check_count, overlap_error, overlapping, parse_rate, runs_at_once
from scheduler.actions.workspace import Workspace
from scheduler.model.errors import Conflict, Invalid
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
from scheduler.rules.backfill_plan import seconds_for, windows_ahead
from scheduler.rules.blockers import CANCELLED_WHILE_STUCK, log_command
from scheduler.store import backfills, dags, runs

_NAMED_IN_FLIGHT = 10
_NAMED_WAITS = 3
_NO_PACE = {"runs_per_hour": None, "seconds_left": None}
_POINT_KEYS = *backfills.Point._fields, "failed_task", "log_command"


def _row(ws: Workspace, tx: Connection, backfill: Backfill) -> Json:
    tally = backfills.tally(tx, backfill.id)
    counts = {
        "succeeded": tally[RunState.SUCCESS] + tally[RunState.PARTIAL],
        "failed": tally[RunState.FAILED],
        "running": tally[RunState.RUNNING],
        "left_alone": tally[PointOutcome.ALREADY_EXISTS] + tally[PointOutcome.IN_FLIGHT],
    }
    remaining = backfill.total - sum(counts.values())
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
        "max_failures": backfill.max_failures,
        "max_rate": backfill.start_gap and f"{3600 / backfill.start_gap:g}/hour",
        "run_backwards": backfill.run_backwards,
        "tasks": backfill.selected,
        "dag_run_conf": backfill.conf,
        "total": backfill.total,
        **counts,
        "remaining": remaining,
        "percent": 100 * (backfill.total - remaining - counts["running"]) // backfill.total,
        **_pace(ws, tx, backfill, counts["succeeded"] + counts["failed"], remaining + counts["running"]),
        "created_at": whole_seconds(backfill.created_at),
        "ended_at": whole_seconds(backfill.ended_at),
        "reason": "; ".join(reasons) or None,
    }


def _pace(ws: Workspace, tx: Connection, backfill: Backfill, ran: int, left: int) -> Json:
    if backfill.state == BackfillState.CANCELLED:
        return _NO_PACE
    if backfill.ended_at:
        took = (backfill.ended_at - backfill.created_at).total_seconds()
        return {"runs_per_hour": round(3600 * ran / took, 1) if ran and took > 0 else None, "seconds_left": None}
    # From how long its runs take, and not from the time since it began, which a pause would spoil.
    own = backfill.cursor and runs.usual_seconds(tx, backfill.dag_id, backfill)
    at_once = backfill.max_active_runs if own else runs_at_once(ws, tx, backfill)  # its own include the wait for slots
    if not (each := own or runs.usual_seconds(tx, backfill.dag_id)):
        return _NO_PACE
    running, now = runs.search(tx, backfill.dag_id, states=[RunState.RUNNING]), ws.now()
    if ages := [
        (now - run.start_date).total_seconds() for run in running if run.paced_by == backfill.id and run.start_date
    ]:
        each = max(each, fmean(ages))  # the runs under way have taken longer than that already
    per_run = max(each / at_once, backfill.start_gap or 0)
    seconds = seconds_for(left, each, at_once, backfill.start_gap)
    return {"runs_per_hour": round(3600 / per_run, 1), "seconds_left": round(seconds)}


def get(ws: Workspace, backfill_id: int) -> Backfill:
    with ws.db.read() as tx:
        return backfills.get(tx, backfill_id)


def describe(ws: Workspace, backfill_id: int) -> Json:
    with ws.db.read() as tx:
        return _row(ws, tx, backfills.get(tx, backfill_id))


def stored(ws: Workspace, dag_id: str | None = None, *, only_open: bool = False) -> list[Backfill]:
    """Return backfills, newest first."""
    if dag_id is not None:
        ws.dag(dag_id)
    with ws.db.read() as tx:
        return backfills.search(tx, dag_id, only_open=only_open)


def list_backfills(ws: Workspace, dag_id: str | None = None, *, only_open: bool = False) -> list[Json]:
    return [describe(ws, backfill.id) for backfill in stored(ws, dag_id, only_open=only_open)]


def points(
    ws: Workspace, backfill_id: int, *, only: RunState | None = None, limit: int | None = None, offset: int = 0
) -> list[Json]:
    """Return each point's outcome, in the order in which the backfill takes them."""
    with ws.db.read() as tx:
        backfill = backfills.get(tx, backfill_id)
        found = list(backfills.points(tx, backfill, only, limit, offset))
        dates = [point.logical_date for point in found if point.state == RunState.FAILED]
        failed = backfills.failed_tasks(tx, backfill, dates) if dates else {}
        skip = 0 if found else max(offset - backfills.count_points(tx, backfill_id), 0)
    if found:  # on Postgres, points may have been reached between the two queries
        backfill.cursor = found[-1].logical_date
    ahead = () if only else islice(windows_ahead(backfill), skip, limit and skip + limit - len(found))
    found += [backfills.Point(window.start, PointOutcome.NOT_REACHED) for window in ahead]
    rows: list[Json] = [dict(zip(_POINT_KEYS, (*point, None, None), strict=True)) for point in found]
    for row in rows:
        if (cause := failed.get(row["run_id"])) and row["state"] == RunState.FAILED:
            task_id, index, tries = cause
            row["failed_task"] = task_id
            row["log_command"] = log_command(backfill.dag_id, task_id, row["run_id"], index) if tries else None
    return rows


def progress(ws: Workspace, backfill_id: int) -> Json:
    """Return the backfill's row, with counts of its tasks under `task_counts`, and some sensors' `waits`."""
    with ws.db.read() as tx:
        backfill = backfills.get(tx, backfill_id)
        row, tally = _row(ws, tx, backfill), backfills.task_tally(tx, backfill)
        each = len(backfill.selected or dags.spec(tx, dags.get(tx, backfill.dag_id).spec_id).tasks)
        unreached = backfill.total - backfills.tally(tx, backfill_id).total()
        waits = backfills.sensor_waits(tx, backfill, _NAMED_WAITS)
    counts = {
        "waiting": unreached * each + tally[TaskState.WAITING] + tally[TaskState.UP_FOR_RETRY],
        "succeeded": tally[TaskState.SUCCESS],
        "running": sum(tally[state] for state in BUSY_TASK),
        "failed": sum(tally[state] for state in FAILED_TASK),
    }
    return row | {"task_counts": counts, "waits": waits}


@contextmanager
def _steer(ws: Workspace, backfill_id: int, verb: str, *also: BackfillState) -> Iterator[tuple[Connection, Backfill]]:
    with ws.change(get(ws, backfill_id).dag_id) as tx:
        backfill = backfills.get(tx, backfill_id)
        if backfill.state not in OPEN_BACKFILL and backfill.state not in also:
            hint = (
                ""
                if backfill.state == BackfillState.SUCCESS
                else f" `minisched backfill retry {backfill_id}` opens it again."
            )
            raise Conflict(f"Backfill {backfill_id} has ended as {backfill.state}, so it can't be {verb}.{hint}")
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


def update(
    ws: Workspace,
    backfill_id: int,
    *,
    max_active_runs: int | None = None,
    max_failures: int | None = None,
    max_rate: str | None = None,
) -> Json:
    """Change what is given. A `max_failures` of 0 and a `max_rate` of "none" lift those limits."""
    check_count("--max-active-runs", max_active_runs)
    check_count("--max-failures", max_failures or None)
    changes: Json = {} if max_active_runs is None else {"max_active_runs": max_active_runs, "cap_is_default": False}
    changes |= {} if max_failures is None else {"max_failures": max_failures or None, "failures": 0}
    changes |= {} if max_rate is None else {"start_gap": parse_rate(max_rate)}
    if not changes:
        raise Invalid("There is nothing to change. Give --max-active-runs, --max-rate or --max-failures.")
    with _steer(ws, backfill_id, "changed") as (tx, backfill):
        backfills.change(tx, backfill, **changes)
    return describe(ws, backfill_id)


def retry(ws: Workspace, backfill_id: int) -> Json:
    """Rerun the failed points, and go on with those not reached."""
    ws.dag_to_run(get(ws, backfill_id).dag_id)  # so that a file that was just mended is the one that runs
    with _steer(ws, backfill_id, "retried", BackfillState.FAILED, BackfillState.CANCELLED) as (tx, backfill):
        if other := overlapping(tx, backfill):
            raise overlap_error(other)
        # A cancel hands queued runs over to the DAG's own cap, so the record of those is out of date.
        stale = [RunState.QUEUED] if backfill.state == BackfillState.CANCELLED else []
        count = backfills.reopen_points(tx, backfill, [RunState.FAILED, *stale])
        backfills.resume(tx, backfill)
    ws.note(f"{count} failed point(s) will run again.")
    ws.mention_scheduler()
    return describe(ws, backfill_id)


def cancel(ws: Workspace, backfill_id: int, *, kill: bool = False) -> Json:
    with _steer(ws, backfill_id, "cancelled", BackfillState.CANCELLED) as (tx, backfill):
        if backfill.state != BackfillState.CANCELLED:
            now = ws.now()
            backfills.change(tx, backfill, state=BackfillState.CANCELLED, reason=None, ended_at=now)
            runs.fail_queued(tx, backfill.dag_id, backfill_id, CANCELLED_WHILE_STUCK, now, begun=True)
            runs.release_queued(tx, backfill.dag_id, backfill_id)
        for run in runs.search(tx, backfill.dag_id, states=[RunState.RUNNING]) if kill else ():
            if run.paced_by == backfill_id:
                runs.stop(tx, run, f"killed: backfill {backfill_id} was cancelled with --kill")
    if (row := describe(ws, backfill_id))["running"] and not kill:
        ws.mention_scheduler(f"its {row['running']} running run(s) wait")
    return row
