"""Settling a task by hand."""

from datetime import datetime

from sqlalchemy import Connection

from scheduler.actions.assets import emit_for_marked
from scheduler.actions.runs import find_run
from scheduler.actions.tasks import check_task
from scheduler.actions.workspace import Workspace, check_note
from scheduler.common.errors import Conflict, NotFound
from scheduler.common.messages import ClearRun
from scheduler.core.backfills import store as backfills
from scheduler.core.model.records import UNMAPPED, Run, TaskInstance, TaskKey
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import OPEN_RUN, RunState, RunType, Stop, TaskState
from scheduler.core.runs import clearing
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.active_run import ActiveRun
from scheduler.core.runs.rerun import rerun
from scheduler.core.windows import changes
from scheduler.core.windows import store as windows
from scheduler.core.windows.lineage import Lineage
from scheduler.store import dags


def mark(
    ws: Workspace,
    dag_id: str,
    task_id: str,
    run_name: str,
    state: TaskState,
    note: str | None = None,
    map_index: int = UNMAPPED,
) -> None:
    """Without a map index, all copies of a mapped task are marked."""
    _, spec = ws.dag(dag_id)
    with ws.change(dag_id) as tx:
        run = _markable_run(tx, spec, run_name)
        spec = dags.spec(tx, run.spec_id) if run.spec_id else spec
        check_task(spec, task_id)
        rows = tasks.restored(tx, run)
        chosen = _chosen(run, rows, task_id, map_index)
        name = task_id if map_index == UNMAPPED else chosen[0].name
        ws.record(tx, "tasks mark", dag_id, f"{name} as {state} in {run.run_id}", note)
        changed = [task for task in chosen if task.state != state]
        reason = f"marked as {state} by hand" + (f": {why}" if (why := check_note(note)) else "")
        _store_state(ws, tx, spec, run, chosen, state, reason)
        goes_on = state == TaskState.SUCCESS and not run.stopping
        freed = clearing.freed(spec, {task.key: task.state for task in rows}, [task_id]) if goes_on else set()
        lineage = Lineage.load(tx)
        _settle_run(lineage, run, spec, rows, freed, task_id, ws.now())
        if changed:
            changes.note_marked_tasks(lineage, run, spec, tasks.of_run(tx, run.id), {task.key for task in changed})
    _tell(ws, run, state, chosen, freed)


def _markable_run(tx: Connection, spec: DagSpec, run_name: str) -> Run:
    run = find_run(tx, spec, run_name)
    if run.run_type == RunType.MARKED:
        again = ClearRun(run.dag_id, *run.dates)
        raise Conflict(f"Run {run.run_id} was marked as done, and has no tasks. To run them, ", again, ".")
    if windows.count_of_run(tx, run) < run.windows:
        raise Conflict(f"Later runs have covered windows of run {run.run_id}, so it can no longer be changed.")
    return run


def _chosen(run: Run, rows: list[TaskInstance], task_id: str, map_index: int) -> list[TaskInstance]:
    if not (chosen := [task for task in rows if task.task_id == task_id]):
        raise Conflict(f"Run {run.run_id} has not started, so it has no task {task_id!r} to mark yet.")
    if map_index != UNMAPPED and not (chosen := [task for task in chosen if task.map_index == map_index]):
        raise NotFound(f"Task {task_id!r} has no map index {map_index} in run {run.run_id}.")
    return chosen


def _store_state(
    ws: Workspace, tx: Connection, spec: DagSpec, run: Run, chosen: list[TaskInstance], state: TaskState, reason: str
) -> None:
    """A task that is running gets the state once it has been stopped."""
    stored = [(task, task.state, task.try_number) for task in chosen]
    for task in chosen:
        if task.is_busy:
            task.state = TaskState.DEFERRED if task.has_trigger else TaskState.RUNNING  # and no longer restarting
            continue
        if state == TaskState.SUCCESS and task.state != state:
            emit_for_marked(tx, spec, run, task, ws.now())
        task.state, task.reason = state, reason
        task.end_date = task.end_date or ws.now()
        task.not_before = task.wait = None
    tasks.save(tx, stored)
    tasks.ask_to_stop(tx, chosen, Stop.MARKED_SUCCESS if state == TaskState.SUCCESS else Stop.MARKED_FAILED, reason)


def _settle_run(
    lineage: Lineage, run: Run, spec: DagSpec, rows: list[TaskInstance], freed: set[TaskKey], marked: str, now: datetime
) -> None:
    """The run goes on with the tasks that the mark has freed. With none, an ended run may count otherwise."""
    if run.state in OPEN_RUN and not freed:
        return
    # An ended backfill's record stays as it is.
    is_open = any(plan.backfill_id == run.backfill_id for plan in backfills.open_plans(lineage.tx, run.dag_id))
    backfill_id = run.backfill_id if is_open else None
    if not freed and (ending := ActiveRun(run, spec, rows).ending()):
        runs.end_otherwise(lineage.tx, run, *ending, backfill_id)
    else:
        rerun(lineage, run.dag_id, run, freed, run.terms._replace(paced_by=backfill_id), now, keep=marked)


def _tell(ws: Workspace, run: Run, state: TaskState, chosen: list[TaskInstance], freed: set[TaskKey]) -> None:
    if run.windows > 1:
        fact = f"Run {run.run_id} covers {run.windows} windows, and the mark holds for all of them."
        ws.note(fact, " To run them again, ", ClearRun(run.dag_id, *run.dates), ".")
    if freed:
        ws.note(f"The tasks that it blocked now run: {', '.join(sorted(clearing.task_ids_of(freed)))}.")
    if any(task.is_busy for task in chosen):
        ws.note(f"The task is being stopped, and then counts as {state}.")
    if run.state == RunState.SUCCESS and state == TaskState.FAILED:
        ws.note("The run still counts as a success, since only its last tasks decide that. Its window is stale.")
    if run.state in OPEN_RUN:
        ws.mention_scheduler("the run waits")
