"""Step: carry each running run forward, and end those whose tasks have all ended."""

from collections.abc import Sequence
from datetime import timedelta

from scheduler.callbacks.step import queue_callback
from scheduler.common.alerts import RunFailed
from scheduler.common.instants import Window
from scheduler.common.messages import ClearRun, SteerDag, counted
from scheduler.core.backfills import store as backfills
from scheduler.core.engine import snapshots
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import Run, Terms
from scheduler.core.model.spans import Spans
from scheduler.core.model.states import BackfillState, DagStatus, Event, RunState, RunType, Stop
from scheduler.core.runs import clearing
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.active_run import CANCELLED_WHILE_STUCK, ActiveRun, Ending
from scheduler.core.runs.dag_state import DagState
from scheduler.core.runs.rerun import rerun
from scheduler.core.windows import changes
from scheduler.core.windows.grid import grid_of
from scheduler.deadlines import store as deadlines
from scheduler.late_data.step import owe_restatement
from scheduler.store import dags
from scheduler.waiting.step import look_at_awaited_runs, place_triggers

_GONE = "its DAG is no longer in the DAG folder"
_NO_RANGES = "it spans several windows, and its DAG no longer has max_windows_per_run"


def advance_runs(tick: Tick, dag_state: DagState) -> None:
    place_triggers(tick, dag_state)
    if dag_state.dag.status == DagStatus.GONE and tick.scope.is_everything:
        _fail_queued_runs(tick, dag_state)
    # Oldest first, so that a run that depends on its past sees what this pass did to it.
    for active in sorted(dag_state.runs.values(), key=lambda active: active.run.logical_date):
        may_change = active.may_change or active.spec.run_timeout
        if may_change and tick.scope.has_run(active.run):
            advance_run(tick, dag_state, active)


def advance_run(tick: Tick, dag_state: DagState, active: ActiveRun) -> None:
    if active.run.windows > 1 and active.spec.max_windows_per_run == 1:
        active.give_up(_NO_RANGES, tick.now)  # Its tasks may now do just one window, and all would count as done.
    _enforce_timeout(tick, dag_state, active)
    _advance_tasks(tick, dag_state, active)
    if active.stuck and dag_state.dag.status == DagStatus.GONE:
        active.give_up(_GONE, tick.now)
    elif failed_past := dag_state.dead_end(active):
        _handle_dead_end(tick, dag_state, active, failed_past)
    if active.added:
        tick.save_tasks(active)  # which numbers the new copies' tries, before any is started
    tick.wake_at(dag_state, active.wake_at)
    if ending := active.ending():
        _end_run(tick, dag_state, active, ending)


def _fail_queued_runs(tick: Tick, dag_state: DagState) -> None:
    runs.withdraw_scheduled(tick.tx, dag_state.dag)
    while dag_state.queues:
        paced_by = dag_state.queues.pop()
        for run in runs.paced(tick.tx, dag_state.dag.dag_id, paced_by):
            if run.state != RunState.QUEUED:
                continue
            runs.fail_queued(tick.tx, run, _GONE, tick.now)
            tick.log_run("run_ended", run, "warning", state=run.state, reason=_GONE)
            tick.note_moved(run.dag_id)
            if not paced_by:
                tick.troubles.append(RunFailed(run.ref, _GONE))


def _enforce_timeout(tick: Tick, dag_state: DagState, active: ActiveRun) -> None:
    run, limit = active.run, active.spec.run_timeout
    if not (limit and run.start_date) or run.stopping or active.ending():
        return
    deadline = run.start_date + timedelta(seconds=limit)
    if deadline > tick.now:
        tick.wake_at(dag_state, deadline)
    else:
        stop_run(tick, dag_state, active, f"timed out: the run went past its dagrun_timeout of {limit:g} seconds")


def stop_run(tick: Tick, dag_state: DagState, active: ActiveRun, reason: str) -> None:
    """Stop a run's tasks, but for its teardowns. It fails when they have all ended."""
    runs.stop(tick.tx, active.run, reason)
    for attempt in dag_state.attempts.values():
        if attempt.run == active.run.id and attempt.task_id not in active.spec.teardowns:
            attempt.stop = Stop.RUN_STOPPED
            attempt.reason = reason
            tick.stops.append(attempt)


def _advance_tasks(tick: Tick, dag_state: DagState, active: ActiveRun) -> None:
    if active.run.stopping:
        active.give_up(active.run.reason, tick.now, spare=active.spec.teardowns)
    snapshots.advance(tick.tx, active, tick.now, lambda: tick.save_tasks(*dag_state.runs.values()))
    if active.to_look:
        look_at_awaited_runs(tick, active)
        snapshots.advance(tick.tx, active, tick.now, lambda: tick.save_tasks(*dag_state.runs.values()))


def _handle_dead_end(tick: Tick, dag_state: DagState, active: ActiveRun, failed_past: Run) -> None:
    """The run waits for an earlier one that has failed. A backfill that is still open pauses itself for that."""
    run = active.run
    if run.paced_by and dag_state.plans[run.paced_by].state == BackfillState.CANCELLED:
        stop_run(tick, dag_state, active, CANCELLED_WHILE_STUCK)
        _advance_tasks(tick, dag_state, active)
    elif not run.paced_by and tick.is_news(run.id, failed_past.id, failed_past.clear_number):
        tick.stalled.add(run.dag_id)
        remedy = ClearRun(run.dag_id, *failed_past.dates, only_failed=True)
        tick.log_run("run_stuck", run, "warning", waits_for=failed_past.run_id, to_mend_it=remedy)


def _end_run(tick: Tick, dag_state: DagState, active: ActiveRun, ending: Ending) -> None:
    run = active.run
    state, reason = ending
    failed = state == RunState.FAILED
    rest_is_owed = run.owed and state == RunState.PARTIAL
    tick.save_tasks(active)
    del dag_state.runs[run.id]
    if state != RunState.PARTIAL:
        queue_callback(tick, dag_state, active, None, Event.FAILURE if failed else Event.SUCCESS, reason)
    plan = dag_state.plans[run.paced_by] if run.paced_by else None
    runs.end(tick.tx, run, state, reason, tick.now)
    tick.log_run("run_ended", run, "warning" if failed else "info", state=state, reason=reason)
    tick.log_stale(run, changes.note_end(tick.lineage, run, active.spec, active.tasks.values()))
    is_read = tick.in_flight.graph.out_of(run.dag_id) or run.dag_id in tick.in_flight.awaited
    if is_read or any(one.waiting for one in dag_state.plans.values()):
        # A run of an earlier schedule may complete a window of today's that begins before it.
        grid = grid_of(dag_state.spec.schedule)
        tick.note_moved(run.dag_id, grid.snap(grid.periods_of(run)) or Spans([grid.period(run.logical_date)]))
    if state == RunState.SUCCESS and dag_state.spec.deadlines:
        deadlines.meet(tick.tx, run, tick.now)
    owe_restatement(tick, dag_state, run)
    if failed and plan:
        backfills.change(tick.tx, plan, failures=plan.failures + 1)
    elif failed:
        tick.troubles.append(RunFailed(run.ref, reason))
        _pause_after_failures(tick, dag_state)
    if rest_is_owed:
        queue_the_rest(tick, dag_state, run)


def _pause_after_failures(tick: Tick, dag_state: DagState) -> None:
    """Enforce `max_consecutive_failed_dag_runs`. A backfill has `max_failures` for this, so its runs don't count."""
    dag, limit = dag_state.dag, dag_state.spec.max_consecutive_failures
    if not limit or dag.is_paused:
        return
    ended = RunState.SUCCESS, RunState.FAILED
    latest = runs.search(tick.tx, dag.dag_id, states=ended, with_backfills=False, limit=limit)
    if sum(run.state == RunState.FAILED for run in latest) == limit:
        runs.withdraw_scheduled(tick.tx, dag)
        dags.change(tick.tx, dag, is_paused=True)
        tick.note_moved(dag.dag_id)
        reason = f"its last {counted(limit, 'run')} failed, which is its max_consecutive_failed_dag_runs"
        tick.log("dag_paused", "warning", dag_id=dag.dag_id, reason=reason, to_go_on=SteerDag("unpause", dag.dag_id))


def queue_the_rest(tick: Tick, dag_state: DagState, run: Run, its_windows: Sequence[Window] = ()) -> None:
    """Have the schedule run the tasks that a partial run left out, for all its windows or for these."""
    spec = dag_state.spec
    rest = clearing.left_out(spec, tasks.states(tick.tx, [run.id]).get(run.id, {}), set(spec.tasks))
    conf = {} if run.run_type == RunType.BACKFILL else run.conf
    rerun(tick.lineage, run.dag_id, run, rest, Terms(RunType.SCHEDULED, conf, owed=True), tick.now, its_windows)
    dag_state.queues.add(None)
