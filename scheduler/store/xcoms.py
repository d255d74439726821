"""XComs. They come with an attempt's outcome, and are stored in the same transaction."""

from collections.abc import Collection, Iterable
from datetime import datetime

import sqlalchemy as sa

from scheduler.model.records import Attempt, TaskInstance
from scheduler.model.workloads import Outcome
from scheduler.store import tables as t

_c = t.xcom.c
_INSERT = t.xcom.insert()
_FORGET = t.xcom.delete().where(*(_c[name] == sa.bindparam(name) for name in ("run", "task_id", "map_index")))
_DELETE = t.xcom.delete().where(*(column == sa.bindparam(column.name) for column in t.xcom.primary_key))


def store(tx: sa.Connection, pushed: Iterable[tuple[Attempt, Outcome]], now: datetime) -> None:
    rows = [
        {"run": by.run, "task_id": by.task_id, "map_index": by.map_index, "key": key, "value": value, "pushed_at": now}
        for by, outcome in pushed
        for key, value in (outcome.xcoms or {}).items()
    ]
    if rows:
        tx.execute(_DELETE, rows)  # a sensor may push the same key at each poke
        tx.execute(_INSERT, rows)


def forget(tx: sa.Connection, tasks: Collection[TaskInstance]) -> None:
    if tasks:
        tx.execute(_FORGET, [{"run": task.run, "task_id": task.task_id, "map_index": task.map_index} for task in tasks])


def find(tx: sa.Connection, run: int, task_ids: Collection[str] | None, key: str) -> list[tuple[str, int, str]]:
    """Return task id, map index and value, oldest first."""
    query = sa.select(_c.task_id, _c.map_index, _c.value).where(_c.run == run, *_wanted(task_ids, key))
    return list(map(tuple, tx.execute(query.order_by(_c.pushed_at))))


def of_task(tx: sa.Connection, task: TaskInstance) -> dict[str, str]:
    its = _c.run == task.run, _c.task_id == task.task_id, _c.map_index == task.map_index
    return dict(tx.execute(sa.select(_c.key, _c.value).where(*its).order_by(_c.key)).all())


def latest_run(
    tx: sa.Connection, dag_id: str, until: datetime, task_ids: Collection[str] | None, key: str
) -> int | None:
    """Return the latest run up to a logical date that has such an XCom."""
    window = t.run_window.c
    has_any = sa.exists().where(_c.run == window.run, *_wanted(task_ids, key))
    query = sa.select(window.run).where(window.dag_id == dag_id, window.logical_date <= until, has_any)
    found: int | None = tx.scalar(query.order_by(window.logical_date.desc()).limit(1))
    return found


def _wanted(task_ids: Collection[str] | None, key: str) -> list[sa.ColumnElement[bool]]:
    return [_c.key == key, *([] if task_ids is None else [_c.task_id.in_(task_ids)])]
