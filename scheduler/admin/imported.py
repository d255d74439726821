"""Stores ended runs that were made elsewhere, many at a time."""

from collections.abc import Collection, Sequence
from datetime import datetime

import sqlalchemy as sa

from scheduler.core.model.records import Dag, Run, TaskInstance
from scheduler.core.model.spans import Spans
from scheduler.core.model.states import OUTDATED
from scheduler.core.runs import task_store as tasks
from scheduler.core.windows import changes
from scheduler.core.windows import store as windows
from scheduler.core.windows.graph import Graph
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage
from scheduler.store import bulk, dags
from scheduler.store import tables as t

_c = t.run.c


def runs_at(tx: sa.Connection, dag_id: str, dates: Collection[datetime]) -> dict[datetime, Run]:
    query = windows.WITH_RUNS.where(t.run_window.c.dag_id == dag_id, t.run_window.c.logical_date.in_(dates))
    return {found.logical_date: found.run for found in windows.select(tx, query)}


def ids_of(tx: sa.Connection, dag_id: str, run_ids: Collection[str]) -> dict[str, int]:
    query = sa.select(_c.run_id, _c.id).where(_c.dag_id == dag_id, _c.run_id.in_(run_ids))
    return dict(tx.execute(query).all())


def is_untouched(tx: sa.Connection, run: Run) -> bool:
    """Say whether a run stands as an import left it: nothing has run here, and no one has marked or cleared it."""
    its = t.task.c.run == run.id
    has_imported_task = sa.exists().where(its, t.task.c.tries_before > 0)
    has_other = sa.exists().where(its, t.task.c.reason.is_not(None)) | sa.exists().where(t.attempt.c.run == run.id)
    return not run.clear_number and bool(tx.scalar(sa.select(has_imported_task & ~has_other)))


def replace(tx: sa.Connection, stored: Run, run: Run, its_tasks: Sequence[TaskInstance]) -> None:
    values = {name: getattr(run, name) for name in ("state", "start_date", "end_date", "conf", "reason")}
    tx.execute(t.run.update().where(_c.id == stored.id).values(values))
    tx.execute(t.task.delete().where(t.task.c.run == stored.id))
    for task in its_tasks:
        task.run = stored.id
    tasks.insert(tx, its_tasks)


def insert(tx: sa.Connection, dag: Dag, new: Sequence[tuple[Run, Sequence[TaskInstance]]]) -> None:
    if not new:
        return
    bulk.insert(tx, t.run, [t.values(run) for run, _ in new])
    ids = ids_of(tx, dag.dag_id, [run.run_id for run, _ in new])
    for run, its_tasks in new:
        run.id = ids[run.run_id]
        for task in its_tasks:
            task.run = run.id
    windows.insert_each(tx, dag, [run for run, _ in new])
    grid = grid_of(dags.spec(tx, dag.spec_id).schedule)
    periods = Spans.union(grid.periods_of(run) for run, _ in new)
    changes.remove(Lineage(tx, Graph(), {}), dag.dag_id, periods, OUTDATED)  # They count as made by today's code.
    bulk.insert(tx, t.task, [t.values(task) for _, its_tasks in new for task in its_tasks])


def update_statistics(tx: sa.Connection) -> None:
    """Until Postgres knows that a DAG has many runs, it reads them all to find a few."""
    if tx.dialect.name == "postgresql":
        tx.execute(sa.text("ANALYZE (SKIP_LOCKED) run, run_window"))
