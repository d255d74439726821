"""XComs. They come with an attempt's outcome, and are stored in the same transaction."""

from collections.abc import Collection, Iterable
from datetime import datetime

import sqlalchemy as sa

from scheduler.common.workloads import Outcome
from scheduler.core.model.records import UNMAPPED, Attempt, TaskInstance
from scheduler.store import tables as t

_c = t.xcom.c
_INSERT = t.xcom.insert()
_FORGET = t.xcom.delete().where(*(_c[name] == sa.bindparam(name) for name in ("run", "task_id", "map_index")))
_ONE = [column == sa.bindparam(column.name) for column in t.xcom.primary_key]
_DELETE = t.xcom.delete().where(*_ONE)
_VALUE = sa.select(_c.value).where(*_ONE)
_ITS_TASK = [t.task.c[name] == _c[name] for name in ("run", "task_id", "map_index")]
_VERSION = sa.select(_c.pushed_at, t.task.c.try_number).where(*_ONE, *_ITS_TASK)
_OF_COPIES = [_c[name] == sa.bindparam(name) for name in ("run", "task_id", "key")]
_COPIES = sa.select(sa.func.count(), sa.func.min(_c.map_index), sa.func.max(_c.map_index)).where(*_OF_COPIES)
_NTH_INDEX = sa.select(_c.map_index).where(*_OF_COPIES).order_by(_c.map_index).limit(1).offset(sa.bindparam("position"))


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
    tx: sa.Connection,
    run: int,
    task_ids: Collection[str] | None,
    key: str,
    map_index: int | None = None,
    most_bytes: int | None = None,
) -> list[tuple[str, int, str]]:
    """Return task id, map index and value, oldest first. Raise `OverflowError` if that is over `most_bytes`."""
    if task_ids and len(task_ids) == 1 and map_index is not None:  # the usual case, which is one row at most
        (task_id,) = task_ids
        value = tx.scalar(_VALUE, {"run": run, "task_id": task_id, "map_index": map_index, "key": key})
        return [] if value is None else [(task_id, map_index, value)]
    wanted = [_c.run == run, *_wanted(task_ids, key, map_index)]
    if most_bytes and (tx.scalar(sa.select(sa.func.sum(sa.func.length(_c.value))).where(*wanted)) or 0) > most_bytes:
        raise OverflowError
    query = sa.select(_c.task_id, _c.map_index, _c.value).where(*wanted).order_by(_c.pushed_at)
    return list(map(tuple, tx.execute(query)))


def version(tx: sa.Connection, run: int, task_id: str, key: str) -> tuple[object, ...]:
    """Return what changes whenever an unmapped task's XCom does. It is empty if there is no such XCom."""
    names = {"run": run, "task_id": task_id, "map_index": UNMAPPED, "key": key}
    return tuple(tx.execute(_VERSION, names).first() or ())


def of_nth_copy(tx: sa.Connection, run: int, task_id: str, key: str, position: int) -> tuple[int, str] | None:
    """Return how many copies of a mapped task have this XCom, and one's value. `position` counts round and round."""
    names = {"run": run, "task_id": task_id, "key": key}
    count, first, last = tx.execute(_COPIES, names).one()
    if not count or first == UNMAPPED:
        return None
    position %= count
    has_gaps = last >= count
    map_index = tx.scalar(_NTH_INDEX, names | {"position": position}) if has_gaps else position
    value = tx.scalar(_VALUE, names | {"map_index": map_index})
    return None if value is None else (count, value)


def of_task(tx: sa.Connection, task: TaskInstance) -> dict[str, str]:
    its = _c.run == task.run, _c.task_id == task.task_id, _c.map_index == task.map_index
    return dict(tx.execute(sa.select(_c.key, _c.value).where(*its).order_by(_c.key)).all())


def latest_run(
    tx: sa.Connection, dag_id: str, until: datetime, task_ids: Collection[str] | None, key: str, map_index: int | None
) -> int | None:
    """Return the latest run up to a logical date that has such an XCom."""
    window = t.run_window.c
    has_any = sa.exists().where(_c.run == window.run, *_wanted(task_ids, key, map_index))
    query = sa.select(window.run).where(window.dag_id == dag_id, window.logical_date <= until, has_any)
    return tx.scalars(query.order_by(window.logical_date.desc()).limit(1)).first()


def _wanted(task_ids: Collection[str] | None, key: str, map_index: int | None) -> list[sa.ColumnElement[bool]]:
    wanted = [_c.key == key]
    if task_ids is not None:
        wanted.append(_c.task_id.in_(task_ids))
    if map_index is not None:
        wanted.append(_c.map_index == map_index)
    return wanted
