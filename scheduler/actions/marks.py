"""Settling a task by hand."""

from sqlalchemy import Connection

from scheduler.actions.assets import emit_for_marked
from scheduler.actions.runs import find_run
from scheduler.actions.tasks import check_task
from scheduler.actions.workspace import Workspace, check_note
from scheduler.model.errors import Conflict, NotFound
from scheduler.model.messages import ClearRun
from scheduler.model.records import UNMAPPED, Run, TaskInstance
from scheduler.model.spec import DagSpec
from scheduler.model.states import BUSY_TASK, OPEN_RUN, RunState, RunType, Stop, TaskState
from scheduler.rules import clearing
from scheduler.rules.active_run import ActiveRun
from scheduler.store import backfills, dags, runs, tasks, windows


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
        run = find_run(tx, spec, run_name)
        if run.run_type == RunType.MARKED:
            again = ClearRun(dag_id, *run.dates)
            raise Conflict(f"Run {run.run_id} was marked as done, and has no tasks. To run them, ", again, ".")
        if windows.count_of_run(tx, run) < run.windows:
            raise Conflict(f"Later runs have covered windows of run {run.run_id}, so it can no longer be changed.")
        spec = dags.spec(tx, run.spec_id) if run.spec_id else spec
        check_task(spec, task_id)
        rows = tasks.restored(tx, run)
        if not (chosen := [task for task in rows if task.task_id == task_id]):
            raise Conflict(f"Run {run.run_id} has not started, so it has no task {task_id!r} to mark yet.")
        if map_index != UNMAPPED and not (chosen := [task for task in chosen if task.map_index == map_index]):
            raise NotFound(f"Task {task_id!r} has no map index {map_index} in run {run.run_id}.")
        name = task_id if map_index == UNMAPPED else chosen[0].name
        ws.record(tx, "tasks mark", dag_id, f"{name} as {state} in {run.run_id}", note)
        reason, changes = f"marked as {state} by hand" + (f": {why}" if (why := check_note(note)) else ""), []
        for task in chosen:
            changes.append((task, task.state, task.try_number))
            if task.state in BUSY_TASK:
                task.state = TaskState.RUNNING  # and no longer restarting
            else:
                if state == TaskState.SUCCESS and task.state != state:
                    emit_for_marked(tx, spec, run, task, ws.now())
                task.state = state
                task.reason = reason
                task.end_date = task.end_date or ws.now()
                task.not_before = task.waits_for = None
        tasks.save(tx, changes)
        tasks.ask_to_stop(tx, chosen, Stop.MARKED_SUCCESS if state == TaskState.SUCCESS else Stop.MARKED_FAILED, reason)
        states = {task.key: task.state for task in rows}
        after = spec.with_downstream([task_id]) if state == TaskState.SUCCESS else set()
        freed = clearing.in_states(states, after, [TaskState.UPSTREAM_FAILED])
        tasks.clear(tx, run, {key for key in clearing.widen(spec, states, freed) if key[0] != task_id})
        if run.state not in OPEN_RUN:
            _settle_anew(tx, run, spec, rows, reopen=bool(freed))
    if run.windows > 1:
        ws.note(
            f"Run {run.run_id} covers {run.windows} windows, and the mark holds for all of them. To run them again, ",
            ClearRun(dag_id, *run.dates),
            ".",
        )
    if freed:
        ws.note(f"The tasks that it blocked now run: {', '.join(sorted(clearing.task_ids_of(freed)))}.")
    if any(task.state in BUSY_TASK for task in chosen):
        ws.note(f"The task is being stopped, and then counts as {state}.")
    if run.state == RunState.SUCCESS and state == TaskState.FAILED:
        ws.note("The run still counts as a success, since only its last tasks decide that.")
    if run.state in OPEN_RUN:
        ws.mention_scheduler("the run waits")


def _settle_anew(tx: Connection, run: Run, spec: DagSpec, rows: list[TaskInstance], *, reopen: bool) -> None:
    # An ended backfill's record stays as it is.
    still_open = any(other.id == run.paced_by for other in backfills.search(tx, run.dag_id, only_open=True))
    paced_by = run.paced_by if still_open else None
    if not reopen and (ending := ActiveRun(run, spec, rows).ending()):
        runs.change(tx, run, state=ending.state, reason=ending.reason, paced_by=paced_by)
    else:
        runs.requeue(tx, run, paced_by=paced_by)
