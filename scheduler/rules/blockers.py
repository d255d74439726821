"""Why work isn't going on, in words that say what would change it."""

import shlex
from collections.abc import Mapping, Sequence

from scheduler.model.records import UNMAPPED, Backfill, Dag, Run, Worker
from scheduler.model.spec import DEFAULT_POOL, DagSpec
from scheduler.model.states import OPEN_RUN, DagStatus
from scheduler.rules.dag_state import DagState
from scheduler.rules.workers import worker_trouble

CANCELLED_WHILE_STUCK = "its backfill was cancelled while it waited on its past"


def log_command(dag_id: str, task_id: str, run_id: str, map_index: int) -> str:
    index = "" if map_index == UNMAPPED else f" --map-index {map_index}"
    return f"minisched tasks logs {dag_id} {task_id} {shlex.quote(run_id)}{index}"


def clear_command(run: Run) -> str:
    at = run.logical_date.isoformat()
    return shlex.join(["minisched", "tasks", "clear", run.dag_id, "-s", at, "-e", at, "--only-failed"])


def backfill_obstacle(dag_state: DagState, backfill: Backfill) -> str | None:
    """Return why the backfill can't go on until a person steps in."""
    unpause = f"`minisched backfill unpause {backfill.id}`"
    for cause in dag_state.awaited(backfill.id):
        if cause.state not in OPEN_RUN:
            mend = f"Mend that with `{clear_command(cause)}` or `minisched tasks mark`, then run {unpause}."
            if cause.backfill_id == backfill.id:
                mend = f"Mend the cause, then run `minisched backfill retry {backfill.id}`."
            return f"depends_on_past: it waits for run {cause.run_id}, where a task failed. {mend}"
    if backfill.reached_all and backfill.id not in dag_state.queues:
        return None
    if dag_state.dag.status == DagStatus.GONE:
        return f"its DAG is gone from the DAG folder. Bring it back, then run {unpause}."
    return must_stop(dag_state, backfill)


def must_stop(dag_state: DagState, backfill: Backfill) -> str | None:
    """Return why no further point is to be run."""
    anew = f"Run `minisched backfill cancel {backfill.id}` and create a new backfill."
    if backfill.reached_all or not dag_state.can_start:
        return None
    if backfill.max_failures and backfill.failures >= backfill.max_failures:
        return (
            f"too many runs failed: --max-failures is {backfill.max_failures}. "
            f"See `minisched backfill show {backfill.id}`, mend the cause, "
            f"then run `minisched backfill retry {backfill.id}`."
        )
    if dag_state.spec.schedule != backfill.schedule:
        return f"its DAG's schedule has changed, so the points that it was to run are no longer the DAG's. {anew}"
    if backfill.selected is not None and dag_state.spec.tasks.keys().isdisjoint(backfill.selected):
        return f"its DAG no longer has any of the tasks that it selects. {anew}"
    return None


def pool_trouble(spec: DagSpec, pools: Mapping[str, int], only: str | None = None) -> str | None:
    """Return why some of the DAG's tasks can never get their pool's slots."""
    for name, need in spec.pool_needs.items():
        if only in (None, name) and 0 <= pools.get(name, -1 if name == DEFAULT_POOL else 0) < need:
            has = f"has {pools[name]} slot(s) and a task needs {need}" if name in pools else "doesn't exist"
            return f"its pool {name!r} {has}. Run `{shlex.join(['minisched', 'pools', 'set', name, str(need)])}`."
    return None


def lacking(dag: Dag, spec: DagSpec, pools: Mapping[str, int], workers: Sequence[Worker] | None) -> str | None:
    """Return which pool or worker some of the DAG's tasks need, and don't have."""
    return pool_trouble(spec, pools) or worker_trouble(spec, dag.path, workers)


def backfill_wait(
    dag_state: DagState, backfill: Backfill, pools: Mapping[str, int], workers: Sequence[Worker] | None
) -> str | None:
    """Return what the backfill waits for, other than its own runs. It goes on by itself afterwards."""
    if dag_state.dag.status != DagStatus.OK:
        trouble = (
            "is broken (import error)" if dag_state.dag.status == DagStatus.BROKEN else "has vanished or lost the DAG"
        )
        return f"waiting: its DAG file {dag_state.dag.path} {trouble}. It goes on when the file is mended."
    if dag_state.dag.settles_at:
        return f"waiting: its DAG file {dag_state.dag.path} has just lost tasks or edges, and may be half written."
    if lack := lacking(dag_state.dag, dag_state.spec, pools, workers):
        return f"waiting: {lack}"
    for cause in dag_state.awaited(backfill.id):
        if cause.paced_by != backfill.id:
            return f"waiting: depends_on_past holds it behind run {cause.run_id}, which is {cause.state}."
    if not dag_state.paced(backfill.id) and (rivals := dag_state.rivals(backfill.id)):
        return f"waiting: its DAG has max_active_runs=1, and run {rivals[0].run.run_id} has that place."
    return None
