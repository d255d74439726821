"""Step: create the scheduled runs that are due, and start live runs under the DAG's own cap."""

from datetime import datetime

from scheduler.daemon.steps.advance_runs import queue_the_rest
from scheduler.daemon.steps.run_slots import next_queued, start_run, take_run_slot
from scheduler.daemon.tick import POINTS_IN_A_PASS, RUNS_IN_A_PASS, Tick
from scheduler.model.instants import TICK, Window
from scheduler.model.messages import NewBackfill
from scheduler.model.records import Run, new_run
from scheduler.model.states import OPEN_RUN, RunState, RunType
from scheduler.rules.dag_state import DagState
from scheduler.rules.schedule import cursor_after, next_window
from scheduler.rules.timetables.points import timetable
from scheduler.store import dags, runs

_MOST_COUNTED = 10**7  # skipped windows, for the log


def start_live_runs(tick: Tick, dag_state: DagState) -> None:
    if not (dag_state.can_start and tick.scope.is_everything):
        return
    for _ in range(RUNS_IN_A_PASS):
        if not dag_state.dag.is_paused and not _queue_due_run(tick, dag_state):
            break
        queued = next_queued(tick, dag_state, None)
        if not queued or not take_run_slot(tick, dag_state, None, queued.run.logical_date):
            return
        start_run(tick, dag_state, queued.run, queued.inputs)
    tick.wake_at(dag_state, tick.now)  # there is more to do in the next pass


def _queue_due_run(tick: Tick, dag_state: DagState) -> bool:
    """Move the schedule on until one run of its own is queued. Return false if that takes another pass."""
    dag = dag_state.dag
    for _ in range(POINTS_IN_A_PASS // 5):  # each point costs a few statements
        found = next_window(dag, dag_state.spec, tick.now)
        if not found:
            return True
        if found.window.end > tick.now:
            tick.wake_at(dag_state, found.window.end)
            return True
        if None in dag_state.queues and runs.queued_by_schedule(tick.tx, dag.dag_id):
            return True
        if found.skipped:
            _log_skipped(tick, dag_state, found.skipped)
        if existing := runs.at(tick.tx, dag.dag_id, found.window.start):
            cursor = _pass_over(tick, dag_state, found.window, existing)
        else:
            runs.insert(tick.tx, dag, new_run(dag.dag_id, RunType.SCHEDULED, found.window))
            dag_state.queues.add(None)
            cursor = cursor_after(dag_state.spec, found.window)
        dags.change(tick.tx, dag, cursor=cursor)
    return False


def _pass_over(tick: Tick, dag_state: DagState, window: Window, run: Run) -> datetime:
    """The point has a run already. See that it is completed, and return where the schedule goes on."""
    schedule = dag_state.spec.schedule
    if not run.on_point and schedule.repeats:
        reason = "the point has a manual run from before it was one, which had another window"
        tick.log_run("window_passed_over", run, "warning", reason=reason)
    if run.state == RunState.PARTIAL:
        queue_the_rest(tick, dag_state, run)
    elif run.state in OPEN_RUN and run.selected is not None:
        in_memory = dag_state.runs[run.id].run if run.id in dag_state.runs else run
        runs.change(tick.tx, in_memory, owed=True)
    if run.on_point and run.data_interval_end > window.start and schedule.span is None:
        return run.data_interval_end  # an earlier schedule's window may end elsewhere than today's
    return cursor_after(dag_state.spec, window)


def _log_skipped(tick: Tick, dag_state: DagState, skipped: Window) -> None:
    points = timetable(dag_state.spec.schedule)
    first = points.floor(skipped.start)
    tick.log(
        "windows_skipped",
        "warning",
        dag_id=dag_state.dag.dag_id,
        count=points.count(first, skipped.end - TICK, _MOST_COUNTED),
        reason="they closed before its catchup_window" if dag_state.spec.catchup else "catchup is off",
        to_fill_them=NewBackfill(dag_state.dag.dag_id, first, points.before(skipped.end)),
    )
