"""Storing backfills, and steering them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import Connection

from scheduler.actions.backfill.mark import mark_windows
from scheduler.actions.backfill.request import check_count, check_windows_per_run, parse_rate
from scheduler.actions.backfill.status import BackfillStatus, describe, get
from scheduler.actions.workspace import Workspace, check_allowed
from scheduler.common.errors import Conflict, Invalid
from scheduler.common.messages import Field, Message, SteerBackfill, counted
from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.history import windows_to_run
from scheduler.core.model.records import Backfill, Plan
from scheduler.core.model.states import OPEN_BACKFILL, BackfillState, RunState, RunType
from scheduler.core.runs import store as runs
from scheduler.core.runs.active_run import CANCELLED_WHILE_STUCK
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage
from scheduler.store import dags
from scheduler.store.database import touch


def create(ws: Workspace, backfill: Backfill, *, attach: bool = False) -> Backfill:
    """Store a draft. With `attach`, an open backfill that asks for the same work goes on instead, at its own pace."""
    with ws.change(*backfill.dag_ids) as tx:
        others = backfills.search(tx, backfill.dag_id, only_open=True) if attach else []
        if backfill.is_repair:  # Another has other windows, whatever its dates.
            others = [other for other in others if other.id == backfill.id]
        if not (same := next((other for other in others if _work_of(other) == _work_of(backfill)), None)):
            _refuse_overlap(tx, backfill.plans)
            backfills.insert(tx, backfill)
            for plan in backfill.plans:
                ws.record(tx, "backfill create", plan.dag_id, _target(backfill, plan), backfill.note)
            if backfill.mark_success:
                mark_windows(Lineage.load(tx), backfill.plan, backfill.note, ws.now())
            return backfill
        _resume_paused(tx, same)
        _record(ws, tx, "unpause", same)
    ws.note(f"Going on with backfill {same.id}, which is the same request.")
    if _pace_of(same.plan) != _pace_of(backfill.plan):
        ws.note(f"It keeps the pace that it has, with up to {counted(same.plan.max_active_runs, 'run')} in flight.")
    return same


def _work_of(backfill: Backfill) -> tuple[object, ...]:
    plan = backfill.plan
    reach = backfill.dag_id, backfill.from_date, backfill.to_date, backfill.cascade, backfill.fill_upstream
    tasks = plan.only_failed_tasks, plan.selected, plan.map_key, plan.conf
    return *reach, *tasks, backfill.reprocess_behavior, backfill.mark_success, plan.run_backwards


def _pace_of(plan: Plan) -> tuple[object, ...]:
    return plan.max_active_runs, plan.max_failures, plan.start_gap, plan.windows_per_run


def _target(backfill: Backfill, plan: Plan) -> str:
    how = f"reprocessing {backfill.reprocess_behavior}" if plan is backfill.plan else "as part of a cascade"
    if backfill.mark_success:
        how = f"marked as done, {how}"
    return f"backfill {backfill.id}: {plan.first_point.isoformat()} to {plan.last_point.isoformat()}, {how}"


def _record(ws: Workspace, tx: Connection, command: str, backfill: Backfill, detail: str = "") -> None:
    for dag_id in backfill.dag_ids:
        ws.record(tx, f"backfill {command}", dag_id, f"backfill {backfill.id}" + (f": {detail}" if detail else ""))


def _resume_paused(tx: Connection, backfill: Backfill) -> None:
    """Let the paused plans go on, and with them any that gave up waiting for those."""
    if any(plan.state == BackfillState.PAUSED for plan in backfill.plans):
        going = [plan for plan in backfill.plans if plan.state not in (BackfillState.SUCCESS, BackfillState.CANCELLED)]
        _refuse_overlap(tx, going)
        for plan in going:
            backfills.resume(tx, plan)
            touch(tx, plan.dag_id)


def _refuse_overlap(tx: Connection, plans: list[Plan]) -> None:
    if other := backfills.overlapping(tx, plans):
        raise overlap_error(other)


def overlap_error(other: Plan) -> Conflict:
    finish: Message = ("Let it end",)
    if other.state == BackfillState.PAUSED:
        finish = "To finish it, ", SteerBackfill("retry", other.backfill_id)
    span = f"from {other.first_point.isoformat()} to {other.last_point.isoformat()}"
    fact = f"Backfill {other.backfill_id} of DAG {other.dag_id!r} is {other.state}, and its points, {span}, overlap"
    return Conflict(fact, " these. ", *finish, ", or else ", SteerBackfill("cancel", other.backfill_id), ".")


@contextmanager
def _steer(ws: Workspace, backfill_id: int, verb: str, *also: BackfillState) -> Iterator[tuple[Connection, Backfill]]:
    """Open a change to a backfill that is open, or `also` in one of these states."""
    with ws.change(*get(ws, backfill_id).dag_ids) as tx:
        backfill = backfills.get(tx, backfill_id)
        if (state := backfill.state) not in OPEN_BACKFILL and state not in also:
            reopen: Message = " To open it again, ", SteerBackfill("retry", backfill_id), "."
            ended = f"Backfill {backfill_id} has ended as {state}, so it can't be {verb}."
            raise Conflict(ended, *(() if state == BackfillState.SUCCESS else reopen))
        yield tx, backfill


def pause(ws: Workspace, backfill_id: int) -> BackfillStatus:
    with _steer(ws, backfill_id, "paused") as (tx, backfill):
        _record(ws, tx, "pause", backfill)
        for plan in backfill.plans:
            if plan.state in (BackfillState.QUEUED, BackfillState.RUNNING):
                backfills.change(tx, plan, state=BackfillState.PAUSED, blocker=None)
    return describe(ws, backfill_id)


def unpause(ws: Workspace, backfill_id: int) -> BackfillStatus:
    with _steer(ws, backfill_id, "unpaused") as (tx, backfill):
        _record(ws, tx, "unpause", backfill)
        _resume_paused(tx, backfill)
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
    start_gap = parse_rate(max_rate)
    given = {"max_active_runs": max_active_runs, "max_failures": max_failures, "max_rate": max_rate}
    if not (detail := ", ".join(f"{name}={value}" for name, value in given.items() if value is not None)):
        fields = Field.MAX_ACTIVE_RUNS, ", ", Field.MAX_RATE, " or ", Field.MAX_FAILURES
        raise Invalid("There is nothing to change. Give ", *fields, ".")
    with _steer(ws, backfill_id, "changed") as (tx, backfill):
        _record(ws, tx, "update", backfill, detail)
        if max_rate is not None:
            backfills.change(tx, backfill.plan, start_gap=start_gap, max_rate=max_rate)
        if max_active_runs is not None:
            if not backfill.is_repair:  # In that, no DAG was named.
                backfills.change(tx, backfill.plan, max_active_runs=max_active_runs, cap_is_default=False)
            for plan in backfill.plans if backfill.is_repair else backfill.plans[1:]:
                own_cap = dags.spec(tx, dags.get(tx, plan.dag_id).spec_id).max_active_runs
                backfills.change(tx, plan, max_active_runs=min(max_active_runs, own_cap))
        if max_failures is not None:
            for plan in backfill.plans:
                backfills.change(tx, plan, max_failures=max_failures or None, failures=0)
    return describe(ws, backfill_id)


def retry(ws: Workspace, backfill_id: int, windows_per_run: int | None = None) -> BackfillStatus:
    """Rerun the failed points, and go on with those that are blocked or not reached."""
    # The files are read, so that one that was just mended is the one that runs.
    specs = {dag_id: ws.dag_to_run(dag_id)[1] for dag_id in get(ws, backfill_id).dag_ids}
    for spec in specs.values():
        check_allowed(spec, RunType.BACKFILL)
    check_windows_per_run(list(specs.values()), windows_per_run)
    failed = mended = others = 0
    with _steer(ws, backfill_id, "retried", BackfillState.FAILED, BackfillState.CANCELLED) as (tx, backfill):
        lineage = Lineage.load(tx)
        unfinished = [plan for plan in backfill.plans if plan.state != BackfillState.SUCCESS]
        for plan in unfinished:
            again, count = backfills.failed_windows(tx, plan), grid_of(plan.schedule).count
            to_run = windows_to_run(lineage, replace(plan, retried=plan.retried | again), again)
            failed, mended = failed + count(to_run), mended + count(again - to_run)
            others += count(plan.unreached)
        if goes_on := failed or others or not backfill.ended_at:
            _record(ws, tx, "retry", backfill)
            _refuse_overlap(tx, unfinished)
            for plan in unfinished:
                size = min(windows_per_run, specs[plan.dag_id].max_windows_per_run) if windows_per_run else None
                backfills.change(tx, plan, windows_per_run=size or plan.windows_per_run)
                backfills.reopen(tx, plan)
    ws.note(_retry_note(failed, mended, others))
    if goes_on:
        ws.mention_scheduler()
    return describe(ws, backfill_id)


def _retry_note(failed: int, mended: int, others: int) -> str:
    said = []
    if mended:
        said.append(f"{counted(mended, 'failed point has', 'failed points have')} been run again since.")
    if failed:
        said.append(f"{counted(failed, 'failed point')} will run again.")
    if others:
        said.append(f"It goes on with {counted(others, 'point')} that it had not run.")
    return " ".join(said if failed or others else [*said, "There is nothing to run."])


def cancel(ws: Workspace, backfill_id: int, *, kill: bool = False) -> BackfillStatus:
    with _steer(ws, backfill_id, "cancelled", BackfillState.CANCELLED) as (tx, backfill):
        _record(ws, tx, "cancel", backfill, "stopping its tasks" if kill else "")
        now = ws.now()
        for plan in backfill.plans:
            if plan.state in OPEN_BACKFILL:
                backfills.change(tx, plan, state=BackfillState.CANCELLED, blocker=None, ended_at=now)
            for run in runs.paced(tx, plan.dag_id, backfill_id):
                if run.state == RunState.QUEUED:
                    runs.let_go(tx, run, CANCELLED_WHILE_STUCK, now)
                elif kill:
                    runs.stop(tx, run, f"killed: backfill {backfill_id} was cancelled, and its tasks stopped")
    status = describe(ws, backfill_id)
    if status.running and not kill:
        ws.mention_scheduler(f"its {counted(status.running, 'running run waits', 'running runs wait')}")
    return status
