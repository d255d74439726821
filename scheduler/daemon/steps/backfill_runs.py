"""Fills a backfill's run slots. Each point is decided, and its run made, only when there is a slot for it."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from scheduler.daemon.steps.run_slots import next_queued, start_run, take_run_slot
from scheduler.daemon.tick import POINTS_IN_A_PASS, RUNS_IN_A_PASS, Tick
from scheduler.model.instants import Window
from scheduler.model.records import Backfill, Run, new_run
from scheduler.model.states import PointOutcome, Reprocess, RunState, RunType
from scheduler.rules.backfill_plan import Decision, decide_point, windows_ahead
from scheduler.rules.clearing import task_ids_of
from scheduler.rules.dag_state import DagState
from scheduler.rules.inputs import Inputs
from scheduler.rules.timetables.points import timetable
from scheduler.store import backfills, runs, snapshots, tasks
from scheduler.store.backfills import Point

_COST_OF_A_WAIT = 10  # looking up a point's inputs takes as long as passing over this many


@dataclass
class _Budget:
    """What is left of this pass for one backfill."""

    runs: int = RUNS_IN_A_PASS
    points: int = POINTS_IN_A_PASS  # that are only passed over


def start_backfill_runs(tick: Tick, dag_state: DagState, backfill: Backfill) -> None:
    budget = _Budget()
    while budget.runs > 0 and budget.points > 0:
        if backfill.id not in dag_state.queues and not _has_room(dag_state, backfill):
            return
        reopened = _reopened_points(tick, dag_state, backfill)
        queued = next_queued(tick, dag_state, backfill.id)
        if queued and not (reopened and reopened[0].logical_date < queued.run.logical_date):
            if not _take_turn(tick, dag_state, backfill, queued.run.logical_date):
                return
            start_run(tick, dag_state, queued.run, queued.inputs)
            budget.runs -= 1
        elif backfill.reached_all or not _has_room(dag_state, backfill):
            return
        else:
            points = reopened[:1] if queued else reopened or _next_points(dag_state, backfill, budget)
            if not _reach_points(tick, dag_state, backfill, points, budget):
                return
    tick.wake_at(dag_state, tick.now)  # there is more to do in the next pass


def _reopened_points(tick: Tick, dag_state: DagState, backfill: Backfill) -> list[Point]:
    """Return the next few points before the cursor that are to be reached again, as far as they are neighbours."""
    if not backfill.retrying:
        return []
    slots = min(max(dag_state.free_run_slots(backfill.id), 1), RUNS_IN_A_PASS)
    found = list(backfills.points(tick.tx, backfill, PointOutcome.NOT_REACHED, slots))
    if not found:
        backfills.change(tick.tx, backfill, retrying=False)
        return []
    first, last = sorted([found[0].logical_date, found[-1].logical_date])
    return found if timetable(backfill.schedule).count(first, last, slots) == len(found) else found[:1]


def _has_room(dag_state: DagState, backfill: Backfill) -> bool:
    own = dag_state.paced(backfill.id)
    if any(active.stuck for active in own):
        # Stop at a run that depends_on_past blocks: later ones would be blocked too. A retry may be what frees it.
        return backfill.goes_back
    return not own or dag_state.free_run_slots(backfill.id) > 0


def _next_points(dag_state: DagState, backfill: Backfill, budget: _Budget) -> list[Point]:
    """Look as far ahead as there are slots, and ever further while points are only passed over."""
    slots = min(dag_state.free_run_slots(backfill.id), budget.runs)
    passed_over = POINTS_IN_A_PASS - budget.points
    count = min(max(slots, 4 * passed_over, 1), budget.points)
    return [Point(window.start, PointOutcome.NOT_REACHED) for window in islice(windows_ahead(backfill), count)]


def _reach_points(tick: Tick, dag_state: DagState, backfill: Backfill, points: list[Point], budget: _Budget) -> bool:
    """Decide the points in turn, and start their runs. Return false if the backfill has to wait."""
    windows = [timetable(backfill.schedule).window(point.logical_date) for point in points]
    history = snapshots.history(tick.tx, dag_state.dag, windows)
    has_inputs = bool(backfill.group_id or tick.in_flight.lineage.into(backfill.dag_id))
    reached: list[Point] = []
    must_wait = False
    for point, window in zip(points, windows, strict=True):
        if budget.runs <= 0 or budget.points <= 0 or (must_wait := not _has_room(dag_state, backfill)):
            break
        # A reopened point that has a state is one whose run failed.
        decision = decide_point(backfill, dag_state.spec, window, history, is_retry=point.state is not None)
        inputs = _inputs(tick, backfill, decision)
        if has_inputs and (held := _held(tick, dag_state, backfill, point, decision, inputs, reached)):
            reached.append(held)
            budget.points -= _COST_OF_A_WAIT
        elif not decision.runs:
            reached.append(_passed_over(decision))
            budget.points -= 1
        elif must_wait := not _may_start(tick, dag_state, backfill, decision):
            break
        else:
            run = _start(tick, dag_state, backfill, decision, inputs)
            reached.append(Point(window.start, decision.outcome, run.run_id, run.state))
            budget.runs -= 1
        if reached[-1].outcome not in (PointOutcome.WAITING, *backfills.RAN):  # no run's end will tell its readers
            tick.note_moved(backfill.dag_id, Window(window.start, window.start))
        if not tick.in_flight.lineage.circular.isdisjoint(tick.in_flight.lineage.into(backfill.dag_id)):
            break  # this point may be an input of the next, which must see it as stored
    backfills.record_points(tick.tx, backfill, reached)
    return not must_wait


def _passed_over(decision: Decision) -> Point:
    date, outcome = decision.window.start, decision.outcome
    if decision.run:
        return Point(date, outcome, decision.run.run_id, decision.run.state)
    is_filled = outcome == PointOutcome.ALREADY_EXISTS  # by an earlier schedule's runs
    return Point(date, outcome, None, RunState.SUCCESS if is_filled else None)


def _inputs(tick: Tick, backfill: Backfill, decision: Decision) -> Inputs:
    """Look up a point's inputs if it is to run, or if what is coming may still make its run stale."""
    may_turn_stale = backfill.group_id or (backfill.reprocess_behavior == Reprocess.STALE and decision.run)
    if not (decision.runs or may_turn_stale):
        return Inputs([])
    inputs = tick.lookup.inputs(backfill.dag_id, decision.window.start, decision.window, backfill)
    return inputs if decision.runs or backfill.group_id else Inputs([lack for lack in inputs.lacks if lack.backfill_id])


def _held(
    tick: Tick,
    dag_state: DagState,
    backfill: Backfill,
    point: Point,
    decision: Decision,
    inputs: Inputs,
    reached: list[Point],
) -> Point | None:
    """Return the record of a point that can't be settled yet. Its run is left as it is, and later points go ahead."""
    blocked = point._replace(outcome=PointOutcome.BLOCKED)
    waiting = point._replace(outcome=PointOutcome.WAITING)
    if backfill.group_id and inputs.not_coming:
        return blocked
    if inputs.lacks:
        return waiting._replace(awaits=inputs.awaited(backwards=backfill.run_backwards))
    if backfill.group_id and decision.run and decision.outcome == PointOutcome.IN_FLIGHT:  # it may have read old data
        if tick.lookup.is_stalled(decision.run, backfill):
            return blocked
        return waiting._replace(awaits=point.logical_date)
    if dag_state.spec.depends_on_past:
        before = reached[-1] if reached else backfills.point_before(tick.tx, backfill, point.logical_date)
        if before and before.outcome == PointOutcome.BLOCKED:
            return blocked
        if before and before.outcome == PointOutcome.WAITING:
            return waiting._replace(awaits=before.logical_date)
    return None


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


def _start(tick: Tick, dag_state: DagState, backfill: Backfill, decision: Decision, inputs: Inputs) -> Run:
    if (run := decision.run) and run.state == RunState.QUEUED:
        runs.change(tick.tx, run, paced_by=backfill.id, awaits=None)  # it is taken over as it is
    elif run:
        tasks.clear(tick.tx, run, decision.clear)
        runs.requeue(
            tick.tx,
            run,
            run_type=RunType.BACKFILL,
            backfill_id=backfill.main_id,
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
        run.backfill_id = backfill.main_id
        run.paced_by = backfill.id
        run.selected = backfill.selected
        run.conf = backfill.conf or {}
    start_run(tick, dag_state, run, inputs)
    return run
