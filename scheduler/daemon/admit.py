"""Step: start queued runs as places under their cap come free."""

from datetime import datetime

from scheduler.daemon.passes import Pass
from scheduler.daemon.settle import settle
from scheduler.model.records import UNMAPPED, Run, Task
from scheduler.model.spec import DagSpec
from scheduler.model.states import RunState, RunType, TaskState
from scheduler.rules.board import DagBoard
from scheduler.rules.progress import Progress
from scheduler.store import dags, runs, tasks


def next_queued(p: Pass, board: DagBoard, paced_by: int | None) -> Run | None:
    if paced_by not in board.queues:
        return None
    if run := runs.first_queued(p.tx, board.dag, paced_by, p.now):
        return run
    if runs.queue_opens_at(p.tx, board.dag.dag_id, paced_by):
        p.wake_at(board, runs.queue_opens_at(p.tx, board.dag.dag_id, paced_by, after=p.now))
    else:
        board.queues.remove(paced_by)
    return None


def take_place(p: Pass, board: DagBoard, paced_by: int | None, logical_date: datetime) -> bool:
    if board.free_places(paced_by) > 0:
        return True
    if later := board.must_yield(paced_by, logical_date):
        step_back(p, board, later)
    return later is not None


def step_back(p: Pass, board: DagBoard, progress: Progress) -> None:
    """Queue a run that only waits on its past. Its tasks keep their states."""
    p.save_tasks(progress)
    del board.runs[progress.run.id]
    runs.change(p.tx, progress.run, state=RunState.QUEUED)
    board.queues.add(progress.run.paced_by)
    p.note_run("run_queued", progress.run, reason="it waits on its past, so it gave up its place")


def start_run(p: Pass, board: DagBoard, run: Run) -> None:
    """Start a queued run, or store a new one as started."""
    if run.spec_id:
        spec, rows = dags.spec(p.tx, run.spec_id), tasks.of_run(p.tx, run.id)
        runs.change(p.tx, run, state=RunState.RUNNING)
    else:
        spec = board.spec
        if run.id:
            runs.change(p.tx, run, state=RunState.RUNNING, spec_id=board.dag.spec_id, start_date=p.now)
        else:
            run.state, run.spec_id, run.start_date = RunState.RUNNING, board.dag.spec_id, p.now
            runs.insert(p.tx, board.dag, run)
        rows = _lay_out_tasks(p, spec, run)
    first_start = run.run_type == RunType.SCHEDULED and run.start_date == p.now and not run.clear_number
    late = round((p.now - run.data_interval_end).total_seconds(), 3) if first_start else None
    p.note_run("run_started", run, backfill_id=run.paced_by, late_seconds=late)
    board.runs[run.id] = progress = Progress(run, spec, rows)
    settle(p, board, progress)


def _lay_out_tasks(p: Pass, spec: DagSpec, run: Run) -> list[Task]:
    """Give the run today's tasks. In a rerun, those that it had before keep their rows."""
    old, tries = (tasks.of_run(p.tx, run.id), tasks.last_tries(p.tx, run.id)) if run.clear_number else ([], {})
    tasks.delete(p.tx, [task for task in old if task.task_id not in spec.tasks])
    kept = [task for task in old if task.task_id in spec.tasks]
    present, selected = {task.task_id for task in kept}, set(spec.tasks if run.selected is None else run.selected)
    new = [Task(run=run.id, task_id=task_id) for task_id in spec.tasks if task_id not in present]
    for task in new:
        task.try_number = task.tries_before = tries.get((task.task_id, UNMAPPED), 0)
        task.state = TaskState.WAITING if task.task_id in selected else TaskState.EXCLUDED
    tasks.insert(p.tx, new)
    return kept + new
