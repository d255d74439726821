"""Step: create the scheduled runs that are due, and start live runs under the DAG's own cap."""

from datetime import datetime

from scheduler.common.instants import TICK, DateRange, Window
from scheduler.common.messages import NewBackfill
from scheduler.core.engine.tick import RUNS_IN_A_PASS, Tick
from scheduler.core.model.records import RunWindow, new_run
from scheduler.core.model.spans import Spans
from scheduler.core.model.states import OPEN_RUN, RunState, RunType
from scheduler.core.runs import store as runs
from scheduler.core.runs.advance import queue_the_rest
from scheduler.core.runs.dag_state import DagState
from scheduler.core.runs.ranges import alike, ranges
from scheduler.core.runs.schedule import cursor_after, due_windows, next_window
from scheduler.core.runs.start import next_queued, start_run, take_run_slot
from scheduler.core.windows import store as windows
from scheduler.core.windows.grid import grid_of
from scheduler.deadlines import store as deadlines
from scheduler.store import dags
from scheduler.timetables.points import timetable

_POINTS_IN_A_PASS = 100  # that the schedule passes over. Each costs a few statements.
_MOST_COUNTED = 10**7  # skipped windows, for the log


def start_live_runs(tick: Tick, dag_state: DagState) -> None:
    if not (dag_state.can_start and tick.scope.is_everything):
        return
    for _ in range(RUNS_IN_A_PASS):
        if not dag_state.dag.is_paused and not _queue_due_run(tick, dag_state):
            break
        queued = next_queued(tick, dag_state, None)
        if not queued or not take_run_slot(tick, dag_state, None, queued.logical_date):
            return
        start_run(tick, dag_state, queued)
    tick.wake_at(dag_state, tick.now)  # there is more to do in the next pass


def _queue_due_run(tick: Tick, dag_state: DagState) -> bool:
    """Move the schedule on until one run of its own is queued. Return false if that takes another pass."""
    dag, spec = dag_state.dag, dag_state.spec
    for _ in range(_POINTS_IN_A_PASS):
        found = next_window(dag, spec, tick.now)
        if not found:
            return True
        if found.due > tick.now:
            tick.wake_at(dag_state, found.due)
            return True
        if None in dag_state.queues and runs.queued_by_schedule(tick.tx, dag.dag_id):
            return True
        if found.skipped:
            _log_skipped(tick, dag_state, found.skipped)
        if existing := windows.at(tick.tx, dag.dag_id, found.window.start):
            cursor = _pass_over(tick, dag_state, found.window, existing)
        else:
            its_windows = _next_range(tick, dag_state) if spec.max_windows_per_run > 1 else [found.window]
            run = new_run(dag.dag_id, RunType.SCHEDULED, *its_windows)
            run.run_after = timetable(spec.schedule).due(its_windows[-1]) if spec.schedule.repeats else found.due
            runs.insert(tick.tx, dag, run, its_windows)
            deadlines.add(tick.tx, spec, run.last_date, run.run_after, tick.now)
            dag_state.queues.add(None)
            cursor = cursor_after(spec, its_windows[-1])
        dags.change(tick.tx, dag, cursor=cursor)
    return False


def _next_range(tick: Tick, dag_state: DagState) -> list[Window]:
    """Return the closed windows that catchup puts into its next run."""
    dag, spec = dag_state.dag, dag_state.spec
    size = tick.in_flight.graph.windows_per_run(spec)
    due = next(ranges(due_windows(dag, spec, tick.now), lambda window: window, size))
    stored = windows.between(tick.tx, dag.dag_id, DateRange(due[0].start, due[-1].start))
    taken = {found.logical_date for found in stored}
    grid = grid_of(spec.schedule)
    lacking = tick.gate.held(dag.dag_id, grid.snap(Spans.of(due[0].start, due[-1].start + TICK)), None).for_good

    def standing(window: Window) -> object:
        """A window that lacks an input doesn't hold up those that have theirs."""
        its_tasks = [task.is_within_dates(window.start) for task in spec.tasks.values()]
        return window.start in taken, its_tasks, window.start in lacking

    return alike(due, standing)


def _pass_over(tick: Tick, dag_state: DagState, window: Window, existing: RunWindow) -> datetime:
    """The point has a run already. See that it is completed, and return where the schedule goes on."""
    schedule, run = dag_state.spec.schedule, existing.run
    if not run.on_point and schedule.repeats:
        reason = "the point has a manual run from before it was one, which had another window"
        tick.log_run("window_passed_over", run, "warning", reason=reason)
    if run.state == RunState.PARTIAL:
        is_whole = windows.count_of_run(tick.tx, run) == run.windows  # or else later runs have covered some of it
        queue_the_rest(tick, dag_state, run, [] if is_whole else [existing.window])
    elif run.state in OPEN_RUN and run.selected is not None:
        in_memory = dag_state.runs[run.id].run if run.id in dag_state.runs else run
        runs.owe(tick.tx, in_memory)
    if run.on_point and existing.data_interval_end > window.start and schedule.tiles:
        return existing.data_interval_end  # an earlier schedule's window may end elsewhere than today's
    return cursor_after(dag_state.spec, window)


def _log_skipped(tick: Tick, dag_state: DagState, skipped: Window) -> None:
    points = timetable(dag_state.spec.schedule)
    first = points.floor(skipped.start)
    dag_id, count = dag_state.dag.dag_id, points.count(first, skipped.end - TICK, _MOST_COUNTED)
    reason = "they closed before its catchup_window" if dag_state.spec.catchup else "catchup is off"
    remedy = NewBackfill(dag_id, first, points.before(skipped.end))
    tick.log("windows_skipped", "warning", dag_id=dag_id, count=count, reason=reason, to_fill_them=remedy)
