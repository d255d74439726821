"""Step: advance each open backfill: refill its places, pause it if it can't go on, end it when it is done."""

from datetime import datetime
from itertools import islice

from scheduler.daemon.steps.run_slots import next_queued, start_run, step_back, take_run_slot
from scheduler.daemon.tick import POINTS_IN_A_PASS, RUNS_IN_A_PASS, Tick
from scheduler.model.instants import Window
from scheduler.model.records import Backfill, Run, new_run
from scheduler.model.states import OPEN_BACKFILL, BackfillState, PointOutcome, RunState, RunType
from scheduler.rules import blockers
from scheduler.rules.backfill_plan import Step, plan_point, windows_ahead
from scheduler.rules.clearing import task_ids_of
from scheduler.rules.dag_state import DagState
from scheduler.rules.timetables.points import timetable
from scheduler.store import backfills, runs, snapshots, tasks
from scheduler.store.backfills import Point


def advance_backfill(tick: Tick, dag_state: DagState, backfill: Backfill) -> None:
    if backfill.state not in OPEN_BACKFILL:
        if not dag_state.paced(backfill.id):
            del dag_state.backfills[backfill.id]
        return
    if backfill.state == BackfillState.QUEUED:
        backfills.change(tick.tx, backfill, state=BackfillState.RUNNING)
        tick.note("backfill_started", backfill_id=backfill.id, dag_id=backfill.dag_id, points=backfill.total)
    dag_state.held_by.pop(backfill.id, None)
    if backfill.state == BackfillState.RUNNING and dag_state.can_start and not blockers.must_stop(dag_state, backfill):
        _refill(tick, dag_state, backfill)

    if backfill.reached_all and not dag_state.paced(backfill.id) and not _has_queued(tick, dag_state, backfill):
        failed = backfills.tally(tick.tx, backfill.id)[RunState.FAILED]
        state, reason = (BackfillState.FAILED, f"{failed} run(s) failed") if failed else (BackfillState.SUCCESS, None)
        backfills.change(tick.tx, backfill, state=state, reason=reason, ended_at=tick.now)
        tick.note("backfill_ended", backfill_id=backfill.id, dag_id=backfill.dag_id, state=state, reason=reason)
        return
    if backfill.state == BackfillState.RUNNING:
        if reason := blockers.backfill_obstacle(dag_state, backfill):
            backfills.change(tick.tx, backfill, state=BackfillState.PAUSED, reason=reason)
            tick.note("backfill_paused", "warning", backfill_id=backfill.id, dag_id=backfill.dag_id, reason=reason)
        elif (reason := blockers.backfill_wait(dag_state, backfill, tick.pools, tick.workers)) != backfill.reason:
            backfills.change(tick.tx, backfill, reason=reason)
    # These would hold their places for good, and live runs may share those.
    for active in [active for active in dag_state.paced(backfill.id) if dag_state.dead_end(active)]:
        step_back(tick, dag_state, active)
        tick.wake_at(dag_state, tick.now)


def _has_queued(tick: Tick, dag_state: DagState, backfill: Backfill) -> bool:
    return backfill.id in dag_state.queues and bool(runs.queue_opens_at(tick.tx, backfill.dag_id, backfill.id))


def _refill(tick: Tick, dag_state: DagState, backfill: Backfill) -> None:
    runs_left, points_left = RUNS_IN_A_PASS, POINTS_IN_A_PASS
    while runs_left > 0 and points_left > 0:
        again = _point_to_retry(tick, backfill)
        if (run := next_queued(tick, dag_state, backfill.id)) and not (again and again.start < run.logical_date):
            if not _take_turn(tick, dag_state, backfill, run.logical_date):
                return
            start_run(tick, dag_state, run)
            runs_left -= 1
            continue
        if backfill.reached_all or not _may_reach_further(dag_state, backfill):
            return
        # Look as far as there are places, and further for as long as points are only passed over.
        ahead = max(min(dag_state.free_run_slots(backfill.id), runs_left), 1, 4 * (POINTS_IN_A_PASS - points_left))
        windows = [again] if again else list(islice(windows_ahead(backfill), min(ahead, points_left)))
        history = snapshots.history(tick.tx, dag_state.dag, windows)
        points, blocked = [], False
        for window in windows:
            step = plan_point(backfill, dag_state.spec, window, history)
            blocked = not (runs_left and _may_reach_further(dag_state, backfill))
            if step.runs and not blocked:
                blocked = _held_by_past(tick, dag_state, backfill, step) or not _take_turn(
                    tick, dag_state, backfill, window.start
                )
            if blocked:
                break
            run = _start(tick, dag_state, backfill, step) if step.runs else step.run
            found = (run.run_id, run.state) if run else (None, RunState.SUCCESS)
            points.append(Point(window.start, step.outcome, *found))
            runs_left -= step.runs or bool(again)
            points_left -= not step.runs
        backfills.record_points(tick.tx, backfill, points)
        if blocked and runs_left:
            return
    tick.wake_at(dag_state, tick.now)


def _point_to_retry(tick: Tick, backfill: Backfill) -> Window | None:
    if backfill.retrying:
        for point in backfills.points(tick.tx, backfill, PointOutcome.NOT_REACHED, 1):
            return timetable(backfill.schedule).window(point.logical_date)
        backfills.change(tick.tx, backfill, retrying=False)
    return None


def _may_reach_further(dag_state: DagState, backfill: Backfill) -> bool:
    """A point is decided when there is a place for it. Behind a run that waits on its past, the next would too."""
    own = dag_state.paced(backfill.id)
    if any(active.stuck for active in own):
        return backfill.retrying  # which may be what it waits for
    return not own or dag_state.free_run_slots(backfill.id) > 0


def _take_turn(tick: Tick, dag_state: DagState, backfill: Backfill, logical_date: datetime) -> bool:
    """Take a place for one run, if the backfill's rate allows a start now."""
    if backfill.last_start and backfill.last_start > tick.now:
        backfills.change(tick.tx, backfill, last_start=tick.now)  # the clock was set back
    if backfill.next_start and backfill.next_start > tick.now:
        tick.wake_at(dag_state, backfill.next_start)
        return False
    if (taken := take_run_slot(tick, dag_state, backfill.id, logical_date)) and backfill.start_gap:
        backfills.change(tick.tx, backfill, last_start=tick.now)
    return taken


def _held_by_past(tick: Tick, dag_state: DagState, backfill: Backfill, step: Step) -> bool:
    """Say whether the run could only wait. If so it is left as it is, so that a cancel costs no old success."""
    spec = dag_state.spec
    wanted = spec.tasks.keys() & (task_ids_of(step.clear) or backfill.selected or spec.tasks)
    first = [name for name in wanted if wanted.isdisjoint(spec.tasks[name].upstream)]
    if not all(spec.tasks[name].depends_on_past for name in first):
        return False
    tick.save_tasks(*dag_state.runs.values())
    past = snapshots.past(tick.tx, spec, step.window.start, first)
    if past and all(past.holds(spec.past_tasks(name)) for name in first):
        dag_state.held_by[backfill.id] = past.run
    return backfill.id in dag_state.held_by


def _start(tick: Tick, dag_state: DagState, backfill: Backfill, step: Step) -> Run:
    marks = {"run_type": RunType.BACKFILL, "backfill_id": backfill.id, "paced_by": backfill.id}
    if step.outcome == PointOutcome.CREATED:
        run = new_run(backfill.dag_id, RunType.BACKFILL, step.window)
        run.backfill_id = run.paced_by = backfill.id
        run.selected, run.conf = backfill.selected, backfill.conf or {}
    else:
        assert step.run
        run = step.run
        tasks.clear(tick.tx, run, step.clear)
        # A run from an earlier schedule takes today's window, which is the one that was asked for.
        window = {"data_interval_start": step.window.start, "data_interval_end": step.window.end, "on_point": True}
        conf = run.conf if backfill.conf is None else backfill.conf
        runs.requeue(tick.tx, run, conf=conf, selected=backfill.selected, **marks, **window)
        runs.note_window(tick.tx, dag_state.dag, step.window)
    start_run(tick, dag_state, run)
    return run
