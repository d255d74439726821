"""What sensors really read, and what markers say reads them. Each row ties one downstream run to one upstream run."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from scheduler.model.instants import Window
from scheduler.model.records import Read, Run, RunWindow, TaskKey
from scheduler.model.spec import Edge
from scheduler.model.states import RunState, TaskState
from scheduler.store import tables as t
from scheduler.store import windows

_c = t.run_read.c


def record(tx: sa.Connection, run: Run, key: TaskKey, try_number: int, reads: Collection[Read]) -> None:
    """Replace what this task has recorded before, in this run or in an earlier one for the same windows."""
    task_id, map_index = key
    same_windows = sa.and_(_c.dag_id == run.dag_id, _c.logical_date.between(*run.dates))
    ours = (_c.run == run.id) | same_windows, _c.task_id == task_id, _c.map_index == map_index
    tx.execute(t.run_read.delete().where(*ours))
    by = {"run": run.id, "task_id": task_id, "map_index": map_index, "try_number": try_number}
    if reads:
        tx.execute(t.run_read.insert(), [by | read._asdict() for read in set(reads)])


def recorded(tx: sa.Connection, edge: Edge, dates: Window) -> dict[datetime, set[datetime]]:
    """Return, for each downstream run in the dates, the upstream dates that it read. Only a function needs this."""
    found: dict[datetime, set[datetime]] = defaultdict(set)
    if edge.is_computed:
        query = sa.select(_c.logical_date, _c.upstream_date).where(
            _c.dag_id == edge.downstream, _c.logical_date.between(*dates), _c.upstream_id == edge.upstream
        )
        for logical_date, upstream_date in tx.execute(query):
            found[logical_date].add(upstream_date)
    return found


def reader_dates(tx: sa.Connection, edge: Edge, upstream_dates: Window) -> set[datetime]:
    """Return the logical dates of the downstream runs that read any of these."""
    ours = _c.upstream_id == edge.upstream, _c.upstream_date.between(*upstream_dates), _c.dag_id == edge.downstream
    return set(tx.scalars(sa.select(_c.logical_date).where(*ours)))


def fresh_readers(tx: sa.Connection, upstream: Run, dates: Window) -> list[RunWindow]:
    """Return the windows that read these of the run, and aren't stale. A sensor that was cleared has yet to read."""
    task, run, window = t.task.c, t.run.c, t.run_window.c
    still_stands = sa.exists().where(
        _c.run == run.id,
        task.run == _c.run,
        task.task_id == _c.task_id,
        task.map_index == _c.map_index,
        task.try_number == _c.try_number,
        task.state.in_([TaskState.RUNNING, TaskState.SUCCESS]),
    )
    query = (
        windows.WITH_RUNS.join(t.run_read, sa.and_(_c.dag_id == window.dag_id, _c.logical_date == window.logical_date))
        .where(_c.upstream_id == upstream.dag_id, _c.upstream_date.between(*dates), ~window.stale)
        .where(run.id != upstream.id, (run.state == RunState.SUCCESS) | still_stands)
    )
    return windows.select(tx, query)
