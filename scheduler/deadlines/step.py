"""Step: give deadlines to the windows that have closed with no run, and report the deadlines that were missed."""

from dataclasses import replace

from scheduler.callbacks.step import queue_workload
from scheduler.common.alerts import RunLate
from scheduler.common.messages import See
from scheduler.common.records import Deadline
from scheduler.core.engine.tick import RUNS_IN_A_PASS, Tick
from scheduler.core.model.records import Run, new_run
from scheduler.core.model.states import DagStatus, Event, RunType
from scheduler.core.runs.dag_state import DagState
from scheduler.core.runs.schedule import cursor_after
from scheduler.core.windows import store as windows
from scheduler.core.windows.grid import grid_of
from scheduler.deadlines import store as deadlines
from scheduler.deadlines.rules import is_missed, next_unwatched
from scheduler.store import dags
from scheduler.workload import make_workload


def check_deadlines(tick: Tick, dag_state: DagState) -> None:
    dag, spec = dag_state.dag, dag_state.spec
    if not (spec.deadlines and tick.scope.is_everything) or dag.status == DagStatus.GONE:
        return
    if spec.schedule.repeats and not dag.is_paused:
        _watch_closed_windows(tick, dag_state)
    for deadline in deadlines.coming(tick.tx, dag.dag_id, RUNS_IN_A_PASS):
        tick.wake_at(dag_state, deadline.due)  # if that is past, there may be more for the next pass
        if deadline.due > tick.now:
            return
        found = windows.at(tick.tx, dag.dag_id, deadline.logical_date)
        missed = deadline.position < len(spec.deadlines) and is_missed(deadline, found, is_paused=dag.is_paused)
        deadlines.settle(tick.tx, deadline, missed=missed)
        if missed:
            _report(tick, dag_state, deadline, found.run if found else None)


def _watch_closed_windows(tick: Tick, dag_state: DagState) -> None:
    dag, spec = dag_state.dag, dag_state.spec
    cursor = dag.deadline_cursor
    for _ in range(RUNS_IN_A_PASS):
        if not (found := next_unwatched(dag, spec, cursor, tick.now)):
            break
        tick.wake_at(dag_state, found.due)
        if found.due > tick.now:
            cursor = cursor or found.window.start
            break
        if not windows.at(tick.tx, dag.dag_id, found.window.start):  # a live run got its own when it was made
            queued = None if dag.status == DagStatus.OK else found.due  # but for the file, it would have been
            deadlines.add(tick.tx, spec, found.window.start, found.due, queued)
        cursor = cursor_after(spec, found.window)
    if cursor != dag.deadline_cursor:
        dags.change(tick.tx, dag, deadline_cursor=cursor)


def _report(tick: Tick, dag_state: DagState, deadline: Deadline, run: Run | None) -> None:
    dag, spec, date = dag_state.dag, dag_state.spec, deadline.logical_date
    declared = spec.deadlines[deadline.position]
    details = {"logical_date": date, "run_id": run and run.run_id, "deadline": deadline.due, "name": declared.name}
    tick.log("deadline_missed", "warning", dag_id=dag.dag_id, **details, to_see_why=See("waits", dag.dag_id))
    tick.troubles.append(RunLate(dag.dag_id, date, deadline.due, declared.name))
    if declared.has_callback:
        run = run or new_run(dag.dag_id, RunType.SCHEDULED, grid_of(spec.schedule).window_at(date))
        workload = make_workload(dag.path, spec, run, None, token="")
        missed_one = replace(workload, deadline=(deadline.position, deadline.due), reason=run.state)
        queue_workload(tick, missed_one, Event.DEADLINE, None)
