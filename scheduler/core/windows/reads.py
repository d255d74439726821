"""What sensors really read, and what markers say reads them. Each row ties one downstream run to one upstream run."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from scheduler.core.model.records import Read, Run, TaskKey
from scheduler.core.model.spans import Spans
from scheduler.core.model.spec import Edge
from scheduler.core.model.states import ENDED_TASK, MID_TRY, OPEN_RUN, TaskState
from scheduler.store import tables as t

_c, _run, _task = t.run_read.c, t.run.c, t.task.c
_PAIRS = sa.select(_c.logical_date, _c.upstream_date)
_HAS_RECORDED = sa.exists().where(*(_c[name] == _task[name] for name in ("run", "task_id", "map_index", "try_number")))


def record(tx: sa.Connection, run: Run, key: TaskKey, try_number: int, reads: Collection[Read]) -> None:
    """Replace what this task has recorded before, in this run or in an earlier one for the same windows."""
    task_id, map_index = key
    same_windows = sa.and_(_c.dag_id == run.dag_id, _c.logical_date.between(*run.dates))
    ours = (_c.run == run.id) | same_windows, _c.task_id == task_id, _c.map_index == map_index
    tx.execute(t.run_read.delete().where(*ours))
    by = {"run": run.id, "task_id": task_id, "map_index": map_index, "try_number": try_number}
    if reads:
        tx.execute(t.run_read.insert(), [by | read._asdict() for read in set(reads)])


def learn_edge(tx: sa.Connection, edge: Edge) -> bool:
    """Keep an edge that a task has shown, and say whether it is new."""
    row = {column.name: getattr(edge, column.name) for column in t.learned_edge.c}
    if is_new := not tx.execute(t.learned_edge.select().filter_by(**row)).first():
        tx.execute(t.learned_edge.insert(), row)
    return is_new


def learned_edges(tx: sa.Connection) -> list[Edge]:
    rows = tx.execute(t.learned_edge.select().order_by(*t.learned_edge.c)).mappings()
    return [Edge(**row, is_learned=True) for row in rows]


def _pairs(tx: sa.Connection, edge: Edge, column: sa.Column[datetime], spans: Spans) -> list[tuple[datetime, datetime]]:
    if not spans:
        return []
    query = _PAIRS.where(_c.dag_id == edge.downstream, _c.upstream_id == edge.upstream)
    return list(tx.execute(query.where(column >= spans.start, column < spans.end)))


def by_readers(tx: sa.Connection, edge: Edge, spans: Spans) -> list[tuple[datetime, datetime]]:
    """Return the logical date of each of these readers that has a record, with an upstream date that it read."""
    return [pair for pair in _pairs(tx, edge, _c.logical_date, spans) if pair[0] in spans]


def readers_of(tx: sa.Connection, edge: Edge, spans: Spans) -> set[datetime]:
    return {date for date, upstream_date in _pairs(tx, edge, _c.upstream_date, spans) if upstream_date in spans}


def dates_recorded(tx: sa.Connection, dag_id: str, task_id: str, spans: Spans) -> list[datetime]:
    near = _c.logical_date >= spans.start, _c.logical_date < spans.end
    return list(tx.scalars(sa.select(_c.logical_date).where(_c.dag_id == dag_id, _c.task_id == task_id, *near)))


def _runs_near(edge: Edge, spans: Spans) -> sa.Select[Any]:
    near = _run.last_date >= spans.start, _run.logical_date < spans.end
    return t.run.select().where(_run.dag_id == edge.downstream, *near)


def yet_to_read(tx: sa.Connection, edge: Edge, task_ids: Collection[str], spans: Spans) -> list[Run]:
    """Return the open runs in which all these tasks still wait. A sensor has read once it has recorded so.

    A run that was cleared and has yet to start is none of them: it still has its old data, and hasn't told its readers.
    """
    its_tasks = _task.run == _run.id, _task.task_id.in_(task_ids)
    is_reading = _task.state.in_([TaskState.RUNNING, *MID_TRY]) & (sa.true() if edge.reads_past else _HAS_RECORDED)
    has_read = sa.exists().where(*its_tasks, _task.state.in_(ENDED_TASK) | is_reading)
    has_started = _run.state.in_(OPEN_RUN), _run.spec_id.is_not(None)
    query = _runs_near(edge, spans).where(*has_started, sa.exists().where(*its_tasks), ~has_read)
    return t.records(Run, tx.execute(query))


def went_ahead(tx: sa.Connection, edge: Edge, spans: Spans) -> list[Run]:
    """Return the runs whose sensor stopped waiting without having seen its input: it gave up softly, or was marked."""
    gave_up = (_task.state == TaskState.SKIPPED) & (_task.try_number > _task.tries_before)
    was_marked = (_task.state == TaskState.SUCCESS) & _task.reason.is_not(None)
    sensor = sa.exists().where(_task.run == _run.id, _task.task_id == edge.task_id)
    unseen = sensor.where(was_marked | (gave_up & ~_HAS_RECORDED))
    return t.records(Run, tx.execute(_runs_near(edge, spans).where(unseen)))
