"""What a running task asks about runs and tasks, and tells of itself."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from scheduler.common.task_waits import TaskWait
from scheduler.core.model.records import UNMAPPED, TaskKey
from scheduler.core.model.states import TaskState
from scheduler.store import tables as t
from scheduler.store.bulk import batches

_run, _window, _task = t.run.c, t.run_window.c, t.task.c
_NUMBER_BY_ID = sa.select(_run.id).where(_run.dag_id == sa.bindparam("dag_id"), _run.run_id == sa.bindparam("name"))
_OF_DAG = sa.select(_window.run).where(_window.dag_id == sa.bindparam("dag_id"))
_NUMBER_BY_DATE = _OF_DAG.where(_window.logical_date == sa.bindparam("name"))


def number_of(tx: sa.Connection, dag_id: str, name: datetime | str) -> int | None:
    """Return the `id` of the run with this logical date or `run_id`."""
    query = _NUMBER_BY_ID if isinstance(name, str) else _NUMBER_BY_DATE
    return tx.scalars(query, {"dag_id": dag_id, "name": name}).first()


def without_xcoms(
    tx: sa.Connection, runs: Collection[int], task_ids: Collection[str], map_index: int | None = None
) -> dict[int, set[str]]:
    """Return, by run, those of the tasks that were put back after `db clean`, kept from an earlier run, or imported."""
    has_run_here = sa.exists().where(t.attempt.c.run == _task.run, t.attempt.c.task_id == _task.task_id)
    was_imported = (_task.tries_before > 0) & (_task.tries_before == _task.try_number) & ~has_run_here
    chosen = [_task.task_id.in_(task_ids), _task.state == TaskState.SUCCESS, _task.end_date.is_(None) | was_imported]
    if map_index not in (None, UNMAPPED):
        chosen.append(_task.map_index.in_([UNMAPPED, map_index]))
    found: dict[int, set[str]] = {}
    for batch in batches(runs):
        for run, task_id in tx.execute(sa.select(_task.run, _task.task_id).where(_task.run.in_(batch), *chosen)):
            found.setdefault(run, set()).add(task_id)
    return found


def set_wait(tx: sa.Connection, run: int, key: TaskKey, began: datetime, wait: TaskWait | None) -> None:
    """Store what the try that began then is waiting for, if it is still running."""
    this_try = _task.run == run, _task.task_id == key[0], _task.map_index == key[1], _task.start_date == began
    tx.execute(t.task.update().where(*this_try, _task.state == TaskState.RUNNING).values(wait=wait))
