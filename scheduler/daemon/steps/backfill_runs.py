"""Fills a backfill's run slots. Each point is decided, and its run made, only when there is a slot for it."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from scheduler.daemon.steps.run_slots import next_queued, start_run, take_run_slot
from scheduler.daemon.tick import POINTS_IN_A_PASS, RUNS_IN_A_PASS, Tick
from scheduler.model.instants import Window
from scheduler.model.records import Backfill, Run, new_run
from scheduler.model.states import PointOutcome, RunState, RunType
from scheduler.rules.backfill_plan import Decision, decide_point, windows_ahead
from scheduler.rules.clearing import task_ids_of
from scheduler.rules.dag_state import DagState
from scheduler.rules.timetables.points import timetable
from scheduler.store import backfills, runs, snapshots, tasks
from scheduler.store.backfills import Point


@dataclass
class _Budget:
    """What is left of this pass for one backfill."""

    runs: int = RUNS_IN_A_PASS
    points: int = POINTS_IN_A_PASS  # that are only passed over


def start_backfill_runs(tick: Tick, dag_state: DagState, backfill: Backfill) -> None:
    budget = _Budget()
    while budget.runs > 0 and budget.points > 0:
        to_retry = _point_to_retry(tick, backfill)
        queued = next_queued(tick, dag_state, backfill.id)
        if queued and not (to_retry and to_retry.start < queued.logical_date):
            if not _take_turn(tick, dag_state, backfill, queued.logical_date):
                return
            start_run(tick, dag_state, queued)
            budget.runs -= 1
        elif backfill.reached_all or not _has_room(dag_state, backfill):
            return
        else:
            windows = [to_retry] if to_retry else _next_windows(dag_state, backfill, budget)
            if not _reach_points(tick, dag_state, backfill, windows, budget):
                return
    tick.wake_at(dag_state, tick.now)  # there is more to do in the next pass


def _point_to_retry(tick: Tick, backfill: Backfill) -> Window | None:
    if backfill.retrying:
        for point in backfills.points(tick.tx, backfill, PointOutcome.NOT_REACHED, 1):
            return timetable(backfill.schedule).window(point.logical_date)
        backfills.change(tick.tx, backfill, retrying=False)
    return None


def _has_room(dag_state: DagState, backfill: Backfill) -> bool:
    own = dag_state.paced(backfill.id)
    if any(active.stuck for active in own):
        # Stop at a run that depends_on_past blocks: later ones would be blocked too. A retry may be what frees it.
        return backfill.retrying
    return not own or dag_state.free_run_slots(backfill.id) > 0


def _next_windows(dag_state: DagState, backfill: Backfill, budget: _Budget) -> list[Window]:
    """Look as far ahead as there are slots, and ever further while points are only passed over."""
    slots = min(dag_state.free_run_slots(backfill.id), budget.runs)
    passed_over = POINTS_IN_A_PASS - budget.points
    count = min(max(slots, 4 * passed_over, 1), budget.points)
    return list(islice(windows_ahead(backfill), count))


def _reach_points(tick: Tick, dag_state: DagState, backfill: Backfill, windows: list[Window], budget: _Budget) -> bool:
    """Decide the points in turn, and start their runs. Return false if the backfill has to wait."""
    history = snapshots.history(tick.tx, dag_state.dag, windows)
    points: list[Point] = []
    must_wait = False
    for window in windows:
        if budget.runs <= 0:
            break
        decision = decide_point(backfill, dag_state.spec, window, history)
        must_wait = not _has_room(dag_state, backfill) or (
            decision.runs and not _may_start(tick, dag_state, backfill, decision)
        )
        if must_wait:
            break
        run = _start(tick, dag_state, backfill, decision) if decision.runs else decision.run
        if run:
            points.append(Point(window.start, decision.outcome, run.run_id, run.state))
        else:  # an earlier schedule's runs cover it
            points.append(Point(window.start, decision.outcome, None, RunState.SUCCESS))
        if decision.runs or backfill.retrying:
            budget.runs -= 1
        if not decision.runs:
            budget.points -= 1
    backfills.record_points(tick.tx, backfill, points)
    return not must_wait


def _may_start(tick: Tick, dag_state: DagState, backfill: Backfill, decision: Decision) -> bool:
    if _is_blocked_on_past(tick, dag_state, backfill, decision):
        return False
    return _take_turn(tick, dag_state, backfill, decision.window.start)


def _take_turn(tick: Tick, dag_state: DagState, backfill: Backfill, logical_date: datetime) -> bool:
    """Take a slot for one run, if the backfill's rate allows a start now."""
    if backfill.last_start and backfill.last_start > tick.now:
        backfills.change(tick.tx, backfill, last_start=tick.now)  # the clock was set back
    if backfill.next_start and backfill.next_start > tick.now:
        tick.wake_at(dag_state, backfill.next_start)
        return False
    if not take_run_slot(tick, dag_state, backfill.id, logical_date):
        return False
    if backfill.start_gap:
        backfills.change(tick.tx, backfill, last_start=tick.now)
    return True


def _is_blocked_on_past(tick: Tick, dag_state: DagState, backfill: Backfill, decision: Decision) -> bool:
    """Say whether the run could only wait. If so it is left as it is, so that a cancel costs no old success."""
    spec = dag_state.spec
    wanted = spec.tasks.keys() & (task_ids_of(decision.clear) or backfill.selected or spec.tasks)
    first_tasks = [task_id for task_id in wanted if wanted.isdisjoint(spec.tasks[task_id].upstream)]
    if not all(spec.tasks[task_id].depends_on_past for task_id in first_tasks):
        return False
    tick.save_tasks(*dag_state.runs.values())
    past = snapshots.past(tick.tx, spec, decision.window.start, first_tasks)
    if past and all(past.blocks(spec.past_tasks(task_id)) for task_id in first_tasks):
        dag_state.blocked_by[backfill.id] = past.run
        return True
    return False


def _start(tick: Tick, dag_state: DagState, backfill: Backfill, decision: Decision) -> Run:
    if run := decision.run:
        tasks.clear(tick.tx, run, decision.clear)
        runs.requeue(
            tick.tx,
            run,
            run_type=RunType.BACKFILL,
            backfill_id=backfill.id,
            paced_by=backfill.id,
            selected=backfill.selected,
            conf=run.conf if backfill.conf is None else backfill.conf,
            # A run from an earlier schedule takes today's window, which is the one that was asked for.
            data_interval_start=decision.window.start,
            data_interval_end=decision.window.end,
            on_point=True,
        )
        runs.allow_for_window(tick.tx, dag_state.dag, decision.window)
    else:
        run = new_run(backfill.dag_id, RunType.BACKFILL, decision.window)
        run.backfill_id = run.paced_by = backfill.id
        run.selected = backfill.selected
        run.conf = backfill.conf or {}
    start_run(tick, dag_state, run)
    return run
