"""Storing backfills, and steering them."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from scheduler.actions.backfill_requests import check_count, check_windows_per_run, parse_rate
from scheduler.actions.backfill_status import BackfillStatus, describe, parts_of
from scheduler.actions.drafts import Draft
from scheduler.actions.marking import mark_windows
from scheduler.actions.workspace import Workspace
from scheduler.model.errors import Conflict, Invalid
from scheduler.model.messages import Field, Message, SteerBackfill
from scheduler.model.records import Backfill
from scheduler.model.states import OPEN_BACKFILL, BackfillState, RunState
from scheduler.rules.active_run import CANCELLED_WHILE_STUCK
from scheduler.rules.cascade import whole
from scheduler.store import backfills, dags, runs
from scheduler.store.database import touch

# What makes two requests the same one.
_IDENTITY = (
    *("from_date", "to_date", "reprocess_behavior", "only_failed_tasks"),
    *("max_active_runs", "run_backwards", "selected", "conf", "max_failures", "start_gap"),
    *("cascade", "fill_upstream", "windows_per_run", "mark_success"),
)


def create(ws: Workspace, drafted: Draft, *, attach: bool = False) -> Backfill:
    """Store the backfill. With `attach`, an open one that was asked for in the same words goes on instead."""
    backfill = drafted.backfill
    with ws.change(*(part.dag.dag_id for part in drafted.parts)) as tx:
        if not (attach and (same := _same_request(tx, backfill))):
            for part in drafted.parts:
                _store(tx, part, backfill)
                ws.record(tx, "backfill create", part.dag.dag_id, _target(part.backfill), backfill.note)
            if backfill.mark_success:
                mark_windows(tx, drafted, ws.now())
            return backfill
        _resume_paused(tx, parts := backfills.parts(tx, same))
        _record(ws, tx, "unpause", parts)
    ws.note(f"Going on with backfill {same.id}, which is the same request.")
    return same


def _target(backfill: Backfill) -> str:
    span = f"{backfill.first_point.isoformat()} to {backfill.last_point.isoformat()}"
    how = f"{'marked as done, ' * backfill.mark_success}reprocessing {backfill.reprocess_behavior}"
    return f"backfill {backfill.main_id}: {span}, {how if backfill.id == backfill.main_id else 'as part of a cascade'}"


def _record(ws: Workspace, tx: Connection, command: str, parts: list[Backfill], detail: str = "") -> None:
    for part in parts:
        ws.record(tx, f"backfill {command}", part.dag_id, f"backfill {part.main_id}{detail and ': '}{detail}")


def _store(tx: Connection, part: Draft, first: Backfill) -> None:
    _refuse_overlap(tx, part.backfill)
    backfills.insert(tx, part.backfill)
    if part.points is not None:
        backfills.change(tx, part.backfill, group_id=first.id)
        backfills.plan_points(tx, part.backfill, (window.start for window in part.points.windows()))


def _same_request(tx: Connection, backfill: Backfill) -> Backfill | None:
    for main_id in {other.main_id for other in backfills.search(tx, only_open=True)}:
        other = backfills.get(tx, main_id)
        if other.dag_id == backfill.dag_id and all(
            getattr(other, name) == getattr(backfill, name) for name in _IDENTITY
        ):
            return other
    return None


def _resume_paused(tx: Connection, parts: list[Backfill]) -> None:
    """Let the paused parts go on, and with them any that gave up waiting for those."""
    if any(part.state == BackfillState.PAUSED for part in parts):
        for part in parts:
            if part.state not in (BackfillState.SUCCESS, BackfillState.CANCELLED):
                _refuse_overlap(tx, part)
                backfills.resume(tx, part)
                touch(tx, part.dag_id)


def _refuse_overlap(tx: Connection, backfill: Backfill) -> None:
    if other := backfills.overlapping(tx, backfill):
        raise overlap_error(other)


def overlap_error(other: Backfill) -> Conflict:
    finish: Message = ("Let it end",)
    if other.state == BackfillState.PAUSED:
        finish = "To finish it, ", SteerBackfill("retry", other.main_id)
    return Conflict(
        f"Backfill {other.main_id} of DAG {other.dag_id!r} is {other.state}, and its points, from "
        f"{other.first_point.isoformat()} to {other.last_point.isoformat()}, overlap these. ",
        *finish,
        ", or else ",
        SteerBackfill("cancel", other.main_id),
        ".",
    )


@contextmanager
def _steer(
    ws: Workspace, backfill_id: int, verb: str, *also: BackfillState
) -> Iterator[tuple[Connection, list[Backfill]]]:
    """Open a change to the parts of a backfill that is open, or `also` in one of these states."""
    with ws.change(*(part.dag_id for part in parts_of(ws, backfill_id))) as tx:
        parts = backfills.parts(tx, backfills.get(tx, backfill_id))
        state = whole(parts).state
        if state not in OPEN_BACKFILL and state not in also:
            reopen: Message = " To open it again, ", SteerBackfill("retry", backfill_id), "."
            ended = f"Backfill {backfill_id} has ended as {state}, so it can't be {verb}."
            raise Conflict(ended, *(() if state == BackfillState.SUCCESS else reopen))
        yield tx, parts


def pause(ws: Workspace, backfill_id: int) -> BackfillStatus:
    with _steer(ws, backfill_id, "paused") as (tx, parts):
        _record(ws, tx, "pause", parts)
        for part in parts:
            if part.state in (BackfillState.QUEUED, BackfillState.RUNNING):
                backfills.change(tx, part, state=BackfillState.PAUSED, blocker=None)
    return describe(ws, backfill_id)


def unpause(ws: Workspace, backfill_id: int) -> BackfillStatus:
    with _steer(ws, backfill_id, "unpaused") as (tx, parts):
        _record(ws, tx, "unpause", parts)
        _resume_paused(tx, parts)
    ws.mention_scheduler()
    return describe(ws, backfill_id)


def update(
    ws: Workspace,
    backfill_id: int,
    *,
    max_active_runs: int | None = None,
    max_failures: int | None = None,
    max_rate: str | None = None,
) -> BackfillStatus:
    """Change what is given. A `max_failures` of 0 and a `max_rate` of "none" lift those limits."""
    check_count(Field.MAX_ACTIVE_RUNS, max_active_runs)
    check_count(Field.MAX_FAILURES, max_failures or None)
    changes: dict[str, object] = {}
    if max_active_runs is not None:
        changes |= {"max_active_runs": max_active_runs, "cap_is_default": False}
    if max_failures is not None:
        changes |= {"max_failures": max_failures or None, "failures": 0}
    if max_rate is not None:
        changes |= {"start_gap": parse_rate(max_rate), "max_rate": max_rate}
    if not changes:
        fields = Field.MAX_ACTIVE_RUNS, ", ", Field.MAX_RATE, " or ", Field.MAX_FAILURES
        raise Invalid("There is nothing to change. Give ", *fields, ".")
    with _steer(ws, backfill_id, "changed") as (tx, (first, *others)):
        given = {"max_active_runs": max_active_runs, "max_failures": max_failures, "max_rate": max_rate}
        detail = ", ".join(f"{name}={value}" for name, value in given.items() if value is not None)
        _record(ws, tx, "update", [first, *others], detail)
        backfills.change(tx, first, **changes)
        for part in others:
            if max_active_runs is not None:
                own_cap = dags.spec(tx, dags.get(tx, part.dag_id).spec_id).max_active_runs
                backfills.change(tx, part, max_active_runs=min(max_active_runs, own_cap))
            if max_failures is not None:
                backfills.change(tx, part, max_failures=max_failures or None, failures=0)
    return describe(ws, backfill_id)


def retry(ws: Workspace, backfill_id: int, windows_per_run: int | None = None) -> BackfillStatus:
    """Rerun the failed points, and go on with those that are blocked or not reached."""
    # The files are read, so that one that was just mended is the one that runs.
    specs = {part.dag_id: ws.dag_to_run(part.dag_id)[1] for part in parts_of(ws, backfill_id)}
    check_windows_per_run(list(specs.values()), windows_per_run)
    failed = 0
    with _steer(ws, backfill_id, "retried", BackfillState.FAILED, BackfillState.CANCELLED) as (tx, parts):
        _record(ws, tx, "retry", parts)
        for part in (part for part in parts if part.state != BackfillState.SUCCESS):
            _refuse_overlap(tx, part)
            if windows_per_run:
                backfills.change(tx, part, windows_per_run=min(windows_per_run, specs[part.dag_id].max_windows_per_run))
            # A cancel hands queued runs over to the DAG's own cap, so the record of those is out of date.
            handed_over = [RunState.QUEUED] if part.state == BackfillState.CANCELLED else []
            failed += backfills.reopen_points(tx, part, [RunState.FAILED, *handed_over])
            backfills.resume(tx, part)
        left = sum(part.total - backfills.tally(tx, part.id).total() for part in parts)
    others = f" It goes on with {left - failed:,} point(s) that it had not run." if left > failed else ""
    ws.note(f"{failed} failed point(s) will run again.{others}" if failed or not others else others.strip())
    ws.mention_scheduler()
    return describe(ws, backfill_id)


def cancel(ws: Workspace, backfill_id: int, *, kill: bool = False) -> BackfillStatus:
    with _steer(ws, backfill_id, "cancelled", BackfillState.CANCELLED) as (tx, parts):
        _record(ws, tx, "cancel", parts, "stopping its tasks" * kill)
        now = ws.now()
        for part in parts:
            if part.state in OPEN_BACKFILL:
                backfills.change(tx, part, state=BackfillState.CANCELLED, blocker=None, ended_at=now)
                runs.fail_queued(tx, part.dag_id, part.id, CANCELLED_WHILE_STUCK, now, begun=True)
                runs.release_queued(tx, part.dag_id, part.id)
            for run in runs.search(tx, part.dag_id, states=[RunState.RUNNING]) if kill else ():
                if run.paced_by == part.id:
                    runs.stop(tx, run, f"killed: backfill {part.main_id} was cancelled, and its tasks stopped")
    status = describe(ws, backfill_id)
    if status.running and not kill:
        ws.mention_scheduler(f"its {status.running} running run(s) wait")
    return status
