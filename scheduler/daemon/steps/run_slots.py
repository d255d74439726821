"""Step: start queued runs as places under their cap come free."""

from datetime import datetime

from scheduler.daemon.steps.advance_runs import settle
from scheduler.daemon.tick import Tick
from scheduler.model.records import UNMAPPED, Run, TaskInstance
from scheduler.model.spec import DagSpec
from scheduler.model.states import RunState, RunType, TaskState
from scheduler.rules.active_run import ActiveRun
from scheduler.rules.dag_state import DagState
from scheduler.store import dags, runs, tasks


def next_queued(tick: Tick, dag_state: DagState, paced_by: int | None) -> Run | None:
    if paced_by not in dag_state.queues:
        return None
    if run := runs.first_queued(tick.tx, dag_state.dag, paced_by, tick.now):
        return run
    if runs.queue_opens_at(tick.tx, dag_state.dag.dag_id, paced_by):
        tick.wake_at(dag_state, runs.queue_opens_at(tick.tx, dag_state.dag.dag_id, paced_by, after=tick.now))
    else:
        dag_state.queues.remove(paced_by)
    return None


def take_run_slot(tick: Tick, dag_state: DagState, paced_by: int | None, logical_date: datetime) -> bool:
    if dag_state.free_run_slots(paced_by) > 0:
        return True
    if later := dag_state.must_yield(paced_by, logical_date):
        step_back(tick, dag_state, later)
    return later is not None


def step_back(tick: Tick, dag_state: DagState, active: ActiveRun) -> None:
    """Queue a run that only waits on its past. Its tasks keep their states."""
    tick.save_tasks(active)
    del dag_state.runs[active.run.id]
    runs.change(tick.tx, active.run, state=RunState.QUEUED)
    dag_state.queues.add(active.run.paced_by)
    tick.log_run("run_queued", active.run, reason="it waits on its past, so it gave up its place")


def start_run(tick: Tick, dag_state: DagState, run: Run) -> None:
    """Start a queued run, or store a new one as started."""
    if run.spec_id:
        spec, rows = dags.spec(tick.tx, run.spec_id), tasks.of_run(tick.tx, run.id)
        runs.change(tick.tx, run, state=RunState.RUNNING)
    else:
        spec = dag_state.spec
        if run.id:
            runs.change(tick.tx, run, state=RunState.RUNNING, spec_id=dag_state.dag.spec_id, start_date=tick.now)
        else:
            run.state, run.spec_id, run.start_date = RunState.RUNNING, dag_state.dag.spec_id, tick.now
            runs.insert(tick.tx, dag_state.dag, run)
        rows = _lay_out_tasks(tick, spec, run)
    first_start = run.run_type == RunType.SCHEDULED and run.start_date == tick.now and not run.clear_number
    late = round((tick.now - run.data_interval_end).total_seconds(), 3) if first_start else None
    tick.log_run("run_started", run, backfill_id=run.paced_by, late_seconds=late)
    dag_state.runs[run.id] = active = ActiveRun(run, spec, rows)
    settle(tick, dag_state, active)


def _lay_out_tasks(tick: Tick, spec: DagSpec, run: Run) -> list[TaskInstance]:
    """Give the run today's tasks. In a rerun, those that it had before keep their rows."""
    old, tries = (tasks.of_run(tick.tx, run.id), tasks.last_tries(tick.tx, run.id)) if run.clear_number else ([], {})
    tasks.delete(tick.tx, [task for task in old if task.task_id not in spec.tasks])
    kept = [task for task in old if task.task_id in spec.tasks]
    present, selected = {task.task_id for task in kept}, set(spec.tasks if run.selected is None else run.selected)
    new = [TaskInstance(run=run.id, task_id=task_id) for task_id in spec.tasks if task_id not in present]
    for task in new:
        task.try_number = task.tries_before = tries.get((task.task_id, UNMAPPED), 0)
        task.state = TaskState.WAITING if task.task_id in selected else TaskState.EXCLUDED
    tasks.insert(tick.tx, new)
    return kept + new
