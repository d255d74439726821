"""Fills a backfill's run slots. Each point is decided, and its run made, only when there is a slot for it."""

from dataclasses import dataclass
from datetime import datetime
from itertools import islice, takewhile
from operator import attrgetter

from scheduler.daemon.steps.point_inputs import check_inputs
from scheduler.daemon.steps.run_slots import next_queued, start_run, take_run_slot
from scheduler.daemon.tick import POINTS_IN_A_PASS, RUNS_IN_A_PASS, Tick
from scheduler.model.instants import Window
from scheduler.model.records import Backfill, Run, new_run
from scheduler.model.states import PointOutcome, RunState, RunType
from scheduler.rules.backfill_plan import Decision, conf_for, decide_point, plan_runs, windows_ahead
from scheduler.rules.clearing import task_ids_of
from scheduler.rules.dag_state import DagState
from scheduler.rules.inputs import Inputs
from scheduler.rules.ranges import alike, fits, kept_states
from scheduler.rules.timetables.points import timetable
from scheduler.store import backfills, runs, snapshots, tasks
from scheduler.store import windows as run_windows
from scheduler.store.backfills import Point, passed_over

_COST_OF_A_WAIT = 10  # looking up a point's inputs takes as long as passing over this many
# A run from an earlier schedule takes today's window, which is the one that was asked for.
_SET_BY_A_RERUN = (
    *("run_type", "backfill_id", "paced_by", "selected", "conf"),
    *("data_interval_start", "data_interval_end", "on_point"),
)


@dataclass
class _Budget:
    """What is left of this pass for one backfill."""

    runs: int = RUNS_IN_A_PASS
    points: int = POINTS_IN_A_PASS  # that are only passed over


def start_backfill_runs(tick: Tick, dag_state: DagState, backfill: Backfill) -> None:
    budget = _Budget()
    size = min(backfill.windows_per_run, tick.in_flight.lineage.windows_per_run(dag_state.spec))
    while budget.runs > 0 and budget.points > 0:
        if backfill.id not in dag_state.queues and not _has_room(dag_state, backfill):
            return
        reopened = _reopened_points(tick, dag_state, backfill, size)
        queued = next_queued(tick, dag_state, backfill.id)
        if queued and not (reopened and reopened[0].logical_date < queued.run.logical_date):
            if not _take_turn(tick, dag_state, backfill, queued.run.logical_date):
                return
            start_run(tick, dag_state, queued.run, queued.inputs)
            budget.runs -= 1
        elif backfill.reached_all or not _has_room(dag_state, backfill):
            return
        else:
            points = reopened[:size] if queued else reopened or _next_points(dag_state, backfill, size, budget)
            if not _reach_points(tick, dag_state, backfill, points, size, budget):
                return
    tick.wake_at(dag_state, tick.now)  # there is more to do in the next pass


def _reopened_points(tick: Tick, dag_state: DagState, backfill: Backfill, size: int) -> list[Point]:
    """Return the next few points before the cursor that are to be reached again, as far as they are neighbours."""
    if not backfill.retrying:
        return []
    slots = min(max(dag_state.free_run_slots(backfill.id), 1), RUNS_IN_A_PASS)
    count = min(slots * size, max(POINTS_IN_A_PASS, size))
    found = backfills.points(tick.tx, backfill, PointOutcome.NOT_REACHED, count)
    if not found:
        backfills.change(tick.tx, backfill, retrying=False)
        return []
    points = timetable(backfill.schedule)
    in_turn = (points.backward if backfill.run_backwards else points.forward)(found[0].logical_date)
    return list(takewhile(lambda point: point.logical_date == next(in_turn), found))


def _has_room(dag_state: DagState, backfill: Backfill) -> bool:
    own = dag_state.paced(backfill.id)
    if any(active.stuck for active in own):
        # Stop at a run that depends_on_past blocks: later ones would be blocked too. A retry may be what frees it.
        return backfill.goes_back
    return not own or dag_state.free_run_slots(backfill.id) > 0


def _next_points(dag_state: DagState, backfill: Backfill, size: int, budget: _Budget) -> list[Point]:
    """Look as far ahead as there are slots, and ever further while points are only passed over."""
    slots = min(dag_state.free_run_slots(backfill.id), budget.runs)
    passed = POINTS_IN_A_PASS - budget.points
    count = max(min(max(slots * size, 4 * passed), budget.points), size)
    return [Point(window.start, PointOutcome.NOT_REACHED) for window in islice(windows_ahead(backfill), count)]


def _reach_points(
    tick: Tick, dag_state: DagState, backfill: Backfill, points: list[Point], size: int, budget: _Budget
) -> bool:
    """Settle the points in turn, up to `size` at a time, and start their runs. Return false if it has to wait."""
    windows = [timetable(backfill.schedule).window(point.logical_date) for point in points]
    history = snapshots.history(tick.tx, dag_state.dag, windows)
    decisions = [
        # A reopened point that has a state is one whose run failed.
        decide_point(backfill, dag_state.spec, window, history, is_retry=point.state is not None)
        for point, window in zip(points, windows, strict=True)
    ]
    reached: list[Point] = []
    must_wait = False
    while budget.runs > 0 and budget.points > 0 and not (must_wait := not _has_room(dag_state, backfill)):
        done = len(reached)
        verdict = check_inputs(tick, dag_state, backfill, decisions[done : done + size], reached)
        first = verdict.decisions[0]
        if verdict.held:
            reached += (
                point._replace(**held._asdict()) for point, held in zip(points[done:], verdict.held, strict=False)
            )
            budget.points -= _COST_OF_A_WAIT * len(verdict.held)
        elif not first.runs:
            reached += map(passed_over, alike(verdict.decisions, attrgetter("runs")))
            budget.points -= len(reached) - done
        elif must_wait := not _may_start(tick, dag_state, backfill, first):
            break
        else:
            together = next(plan_runs(backfill, dag_state.spec, verdict.decisions, size))
            run = _start(tick, dag_state, backfill, together, verdict.inputs)
            reached += (Point(one.window.start, one.outcome, run.run_id, run.state) for one in together)
            budget.runs -= 1
        for point in reached[done:]:
            if point.outcome not in (PointOutcome.WAITING, *backfills.RAN):  # no run's end will tell its readers
                tick.note_moved(backfill.dag_id, Window(point.logical_date, point.logical_date))
        if len(reached) + size > len(points):
            break  # the next run may take more points than are at hand
        if not tick.in_flight.lineage.circular.isdisjoint(tick.in_flight.lineage.into(backfill.dag_id)):
            break  # this point may be an input of the next, which must see it as stored
    backfills.record_points(tick.tx, backfill, reached)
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


def _start(tick: Tick, dag_state: DagState, backfill: Backfill, decisions: list[Decision], inputs: Inputs) -> Run:
    windows = sorted(decision.window for decision in decisions)
    earlier = decisions[0].run
    run = new_run(backfill.dag_id, RunType.BACKFILL, *windows)
    run.backfill_id = backfill.main_id
    run.paced_by = backfill.id
    run.selected = backfill.selected
    run.conf = conf_for(backfill, earlier)
    if any(decision.run is not earlier for decision in decisions):
        runs.take_over(tick.tx, dag_state.dag, run, windows, {})
    elif earlier and earlier.state == RunState.QUEUED:
        run = earlier
        runs.change(tick.tx, run, paced_by=backfill.id, awaits=None)  # it is taken over as it is
    elif earlier and fits(earlier, windows):
        tasks.clear(tick.tx, earlier, frozenset().union(*(decision.clear for decision in decisions)))
        runs.requeue(tick.tx, earlier, **{name: getattr(run, name) for name in _SET_BY_A_RERUN})
        run = earlier
        run_windows.take_over(tick.tx, dag_state.dag, run, windows)
    elif earlier:
        states = tasks.states(tick.tx, [earlier.id]).get(earlier.id, {})
        kept = kept_states(dag_state.spec, earlier, states, backfill.selected or dag_state.spec.tasks)
        runs.take_over(tick.tx, dag_state.dag, run, windows, kept)
    start_run(tick, dag_state, run, inputs._replace(stale=inputs.stale & {window.start for window in windows}), windows)
    return run
