"""Step: create the scheduled runs that are due, and start live runs under the DAG's own cap."""

import shlex

from scheduler.daemon.steps.advance_runs import queue_the_rest
from scheduler.daemon.steps.run_slots import next_queued, start_run, take_run_slot
from scheduler.daemon.tick import POINTS_IN_A_PASS, RUNS_IN_A_PASS, Tick
from scheduler.model.instants import TICK, Window
from scheduler.model.records import new_run
from scheduler.model.states import OPEN_RUN, RunState, RunType
from scheduler.rules.dag_state import DagState
from scheduler.rules.schedule import cursor_after, next_window
from scheduler.rules.timetables.points import timetable
from scheduler.store import dags, runs


def start_live_runs(tick: Tick, dag_state: DagState) -> None:
    for _ in range(RUNS_IN_A_PASS):
        if not (dag_state.dag.is_paused or _queue_due_run(tick, dag_state)):
            break
        run = next_queued(tick, dag_state, None)
        if not (run and take_run_slot(tick, dag_state, None, run.logical_date)):
            return
        start_run(tick, dag_state, run)
    tick.wake_at(dag_state, tick.now)


def _queue_due_run(tick: Tick, dag_state: DagState) -> bool:
    """Move the schedule on until one run of its own is queued. Return false if that takes another pass."""
    dag = dag_state.dag
    for _ in range(POINTS_IN_A_PASS // 5):
        found = next_window(dag, dag_state.spec, tick.now)
        if not found or found.window.end > tick.now:
            tick.wake_at(dag_state, found.window.end if found else None)
            return True
        if None in dag_state.queues and runs.queued_by_schedule(tick.tx, dag.dag_id):
            return True
        if found.skipped:
            _tell_skipped(tick, dag_state, found.skipped)
        window, cursor = found.window, cursor_after(dag_state.spec, found.window)
        if not (run := runs.at(tick.tx, dag.dag_id, window.start)):
            runs.insert(tick.tx, dag, new_run(dag.dag_id, RunType.SCHEDULED, window))
            dag_state.queues.add(None)
        else:
            if run.on_point and run.data_interval_end > window.start and dag_state.spec.schedule.span is None:
                cursor = run.data_interval_end  # an earlier schedule's window may end elsewhere than today's
            elif not run.on_point and dag_state.spec.schedule.repeats:
                reason = "the point has a manual run from before it was one, which had another window"
                tick.log_run("window_passed_over", run, "warning", reason=reason)
            if run.state == RunState.PARTIAL:
                queue_the_rest(tick, dag_state, run)
            elif run.state in OPEN_RUN and run.selected is not None:
                runs.change(tick.tx, dag_state.runs[run.id].run if run.id in dag_state.runs else run, owed=True)
        dags.change(tick.tx, dag, cursor=cursor)
    return False


def _tell_skipped(tick: Tick, dag_state: DagState, skipped: Window) -> None:
    points = timetable(dag_state.spec.schedule)
    first, last = points.floor(skipped.start), points.before(skipped.end)
    command = ["minisched", "backfill", "create", "--dag-id", dag_state.dag.dag_id]
    command += ["--from-date", first.isoformat(), "--to-date", last.isoformat()]
    tick.note(
        "windows_skipped",
        "warning",
        dag_id=dag_state.dag.dag_id,
        count=points.count(first, skipped.end - TICK, 10**7),
        reason="they closed before its catchup_window" if dag_state.spec.catchup else "catchup is off",
        to_fill_them=shlex.join(command),
    )
