"""Why work isn't going on, in words that say what would change it."""

import shlex

from scheduler.model.records import Backfill, Run
from scheduler.model.states import DagStatus
from scheduler.rules.board import DagBoard


def clear_command(run: Run) -> str:
    at = run.logical_date.isoformat()
    return shlex.join(["minisched", "tasks", "clear", run.dag_id, "-s", at, "-e", at, "--only-failed"])


def backfill_obstacle(board: DagBoard, backfill: Backfill) -> str | None:
    """Return why the backfill can't go on until a person steps in."""
    unpause = f"`minisched backfill unpause {backfill.id}`"
    anew = f"Run `minisched backfill cancel {backfill.id}` and create a new backfill."
    for progress in board.paced(backfill.id):
        if cause := board.dead_end(progress):
            return (
                f"depends_on_past: run {progress.run.run_id} waits for run {cause.run_id}, where a task failed. "
                f"Mend that with `{clear_command(cause)}`, then run {unpause}."
            )
    if backfill.reached_all and backfill.id not in board.queues:
        return None
    if board.dag.status == DagStatus.GONE:
        return f"its DAG is gone from the DAG folder. Bring it back, then run {unpause}."
    if backfill.reached_all or not board.can_start:
        return None
    if board.spec.schedule != backfill.schedule:
        return f"its DAG's schedule has changed, so the points that it was to run are no longer the DAG's. {anew}"
    if backfill.selected is not None and board.spec.tasks.keys().isdisjoint(backfill.selected):
        return f"its DAG no longer has any of the tasks that it selects. {anew}"
    return None


def backfill_wait(board: DagBoard, backfill: Backfill) -> str | None:
    """Return what the backfill waits for, other than its own runs. It goes on by itself afterwards."""
    if board.dag.status != DagStatus.OK:
        trouble = "is broken (import error)" if board.dag.status == DagStatus.BROKEN else "has vanished or lost the DAG"
        return f"waiting: its DAG file {board.dag.path} {trouble}. It goes on when the file is mended."
    own = board.paced(backfill.id)
    for progress in own:
        if (cause := board.root_cause(progress)) and cause.paced_by != backfill.id:
            return f"waiting: depends_on_past holds it behind run {cause.run_id}, which is {cause.state}."
    if not own and (rivals := board.rivals(backfill.id)):
        return f"waiting: its DAG has max_active_runs=1, and run {rivals[0].run.run_id} has that place."
    return None
