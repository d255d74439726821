"""What a page or a route shows of DAGs and runs. None of it costs more as the history grows."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.runs import find_run
from scheduler.actions.workspace import Workspace
from scheduler.common import waits
from scheduler.common.records import Change
from scheduler.core.backfills.blockers import shortage
from scheduler.core.model.records import Attempt, Dag, Run, TaskInstance, TaskStates
from scheduler.core.model.spec import DagSpec, TaskSpec
from scheduler.core.model.states import MID_TRY, DagStatus, TaskState
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.schedule import Next, next_window
from scheduler.store import audit, dags, listing, pools, workers
from scheduler.store.listing import Selection

__all__ = ["Selection"]

# Of a mapped task's copies, the first of these states that any has stands for them all.
_TELLING = [TaskState.FAILED, TaskState.RUNNING, TaskState.RESTARTING, TaskState.UP_FOR_RETRY]
_TELLING += [*sorted(MID_TRY), TaskState.WAITING, TaskState.UPSTREAM_FAILED, TaskState.SUCCESS, *TaskState]


class DagView(NamedTuple):
    dag: Dag
    spec: DagSpec
    warnings: list[waits.Cause]
    coming: Next | None
    recent: list[Run]  # oldest first


class TaskView(NamedTuple):
    run: Run
    task: TaskInstance
    spec: TaskSpec
    attempts: list[Attempt]


def all_dags(ws: Workspace, *, with_gone: bool = False) -> list[tuple[Dag, DagSpec]]:
    ws.refresh()
    with ws.db.read() as tx:
        return declared(tx, with_gone=with_gone)


def declared(tx: Connection, *, with_gone: bool = False) -> list[tuple[Dag, DagSpec]]:
    found = dags.listed(tx, with_gone=with_gone)
    specs = dags.specs(tx, (dag.spec_id for dag in found))
    return [(dag, specs[dag.spec_id]) for dag in found]


def describe_dags(ws: Workspace, found: Sequence[tuple[Dag, DagSpec]], recent: int = 0) -> list[DagView]:
    views = []
    with ws.db.read() as tx:
        pool_sizes = pools.sizes(tx)
        some_workers = workers.in_use(tx) or None  # that there is no worker at all is not one DAG's trouble
        for dag, spec in found:
            coming = next_window(dag, spec, ws.now())
            latest = runs.search(tx, dag.dag_id, limit=recent)[::-1] if recent else []
            warnings: list[waits.Cause] = [waits.Noted(text) for text in spec.warnings]
            if dag.start_date_moves:
                warnings.append(waits.MovingStart())
            if lack := shortage(dag, spec, pool_sizes, some_workers):
                warnings.append(lack)
            if dag.status == DagStatus.GONE:
                warnings.append(waits.DagGone(dag.path))
            elif dag.status != DagStatus.OK:
                warnings.append(waits.FileUnusable(dag.path, is_broken=dag.status == DagStatus.BROKEN))
            views.append(DagView(dag, spec, warnings, coming, latest))
    return views


def latest_dates(ws: Workspace) -> dict[str, datetime | None]:
    """Return the logical date of each DAG's latest run."""
    with ws.db.read() as tx:
        return listing.latest_dates(tx)


def latest_runs(ws: Workspace, dag_id: str, until: datetime | None, count: int) -> list[Run]:
    """Return the latest runs up to a logical date, oldest first."""
    with ws.db.read() as tx:
        return runs.search(tx, dag_id, last=until, limit=count)[::-1]


def grid(ws: Workspace, found: Sequence[Run], task_ids: Sequence[str]) -> list[tuple[Run, dict[str, TaskState]]]:
    """Return each run with the states of the given tasks."""
    with ws.db.read() as tx:
        states = tasks.states(tx, [run.id for run in found], task_ids)
    return [(run, _one_state_a_task(states.get(run.id, {}))) for run in found]


def _one_state_a_task(states: TaskStates) -> dict[str, TaskState]:
    most_telling_last = sorted(states.items(), key=lambda pair: -_TELLING.index(pair[1]))
    return {task_id: state for (task_id, _), state in most_telling_last}


def one_run(ws: Workspace, dag_id: str, name: str) -> Run:
    _, spec = ws.dag(dag_id)
    with ws.db.read() as tx:
        return find_run(tx, spec, name)


def tasks_of_run(ws: Workspace, run: Run) -> list[TaskView]:
    """Return the run's tasks, upstream ones first."""
    with ws.db.read() as tx:
        position = dags.spec(tx, run.spec_id or dags.get(tx, run.dag_id).spec_id).position
        rows = sorted(tasks.of_run(tx, run.id), key=lambda task: (position.get(task.task_id, -1), task.map_index))
        return _task_views(tx, [(run, task) for task in rows])


def former_attempts(ws: Workspace, run: Run) -> list[Attempt]:
    """Return those of the tasks that the run no longer has."""
    with ws.db.read() as tx:
        present = {task_id for task_id, _ in tasks.states(tx, [run.id]).get(run.id, {})}
        return [attempt for attempt in tasks.attempts(tx, run.id) if attempt.task_id not in present]


def attempts_of(ws: Workspace, task: TaskInstance) -> list[Attempt]:
    with ws.db.read() as tx:
        return tasks.attempts(tx, task.run, task.key)


def changes(
    ws: Workspace, dag_id: str | None, *, since: datetime | None = None, limit: int | None = None, naming: str = ""
) -> list[Change]:
    with ws.db.read() as tx:
        return audit.search(tx, dag_id, since=since, limit=limit, naming=naming)


def select_runs(ws: Workspace, wanted: Selection) -> tuple[list[Run], int]:
    with ws.db.read() as tx:
        return listing.runs(tx, wanted)


def select_tasks(ws: Workspace, wanted: Selection) -> tuple[list[TaskView], int]:
    with ws.db.read() as tx:
        found, total = listing.tasks(tx, wanted)
        return _task_views(tx, found), total


def _task_views(tx: Connection, found: list[tuple[Run, TaskInstance]]) -> list[TaskView]:
    specs, attempts = {}, defaultdict(list)
    for run in {run.id: run for run, _ in found}.values():
        specs[run.id] = dags.spec(tx, run.spec_id or dags.get(tx, run.dag_id).spec_id).tasks
        for attempt in tasks.attempts(tx, run.id):
            attempts[run.id, attempt.task_id, attempt.map_index].append(attempt)
    return [
        TaskView(run, task, specs[run.id].get(task.task_id) or TaskSpec(task.task_id), attempts[run.id, *task.key])
        for run, task in found
    ]
