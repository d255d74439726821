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


def find(
    tx: sa.Connection, dag_id: str, logical_date: datetime, task_ids: Collection[str] | None, key: str, *, earlier: bool
) -> list[tuple[str, int, str]]:
    """Return task id, map index and value, oldest first. With `earlier`, they are of the latest run that has any."""
    wanted = [t.run.c.dag_id == dag_id, _c.key == key, *([] if task_ids is None else [_c.task_id.in_(task_ids)])]
    found = sa.select(_c.task_id, _c.map_index, _c.value).join(t.run).where(*wanted)
    at: object = logical_date
    if earlier:
        latest = found.with_only_columns(t.run.c.logical_date).where(t.run.c.logical_date <= logical_date)
        at = tx.scalar(latest.order_by(t.run.c.logical_date.desc()).limit(1)) or logical_date
    return list(map(tuple, tx.execute(found.where(t.run.c.logical_date == at).order_by(_c.pushed_at))))
