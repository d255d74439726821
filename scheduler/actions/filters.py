"""Refusing a filter that names what has never existed, since an empty list would pass for an answer."""

from scheduler.actions.views import Selection, all_dags
from scheduler.actions.workspace import Workspace
from scheduler.common.errors import NotFound, suggest
from scheduler.store import audit, dags, listing


def check_dag(ws: Workspace, dag_id: str) -> None:
    """A DAG that was renamed or deleted counts if it has left entries in the audit log, or asset events."""
    with ws.db.read() as tx:
        if dags.find(tx, dag_id) or audit.search(tx, dag_id, limit=1):
            return
        if listing.asset_events(tx, _any_with(source_dag_id=dag_id))[0]:
            return
    ws.dag(dag_id)


def check_task(ws: Workspace, dag_id: str | None, task_id: str) -> None:
    """With no DAG, it may be of any. A task that was removed counts if it has left task instances or asset events."""
    specs = [spec for dag, spec in all_dags(ws, with_gone=True) if dag_id in (None, dag.dag_id)]
    declared = {name for spec in specs for name in spec.tasks}
    if task_id in declared:
        return
    with ws.db.read() as tx:
        if listing.tasks(tx, _any_with(dag_id=dag_id, task_id=task_id))[0]:
            return
        if listing.asset_events(tx, _any_with(source_dag_id=dag_id, source_task_id=task_id))[0]:
            return
    absent = f"No DAG has a task {task_id!r}." if dag_id is None else f"DAG {dag_id!r} has no task {task_id!r}."
    raise NotFound(absent + suggest(task_id, declared))


def _any_with(**columns: str | None) -> Selection:
    return Selection([(name, "in", [value]) for name, value in columns.items() if value is not None], limit=1)
