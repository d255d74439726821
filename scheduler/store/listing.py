"""Runs, tasks and asset events as people list and count them."""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from scheduler.common.assets import AssetEvent
from scheduler.common.instants import DateRange
from scheduler.core.model.records import Run, TaskInstance
from scheduler.core.model.spec import Json
from scheduler.core.model.states import RunState, RunType, TaskState
from scheduler.store import tables as t

_run, _window = t.run.c, t.run_window.c
RUNNING_ATTEMPTS = t.attempt.select().join(t.run).where(_run.state == RunState.RUNNING, t.attempt.c.end_date.is_(None))
_TESTS: dict[str, Callable[[Any, Any], Any]] = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt}
_TESTS |= {"lte": operator.le, "in": lambda column, values: column.in_(values), "like": lambda c, text: c.ilike(text)}


@dataclass(frozen=True)
class Selection:
    tests: Sequence[tuple[str, str, Any]] = ()  # a column, a key of `_TESTS`, and a value
    order_by: Sequence[str] = ()  # columns, each with a minus in front for descending
    limit: int = 50
    offset: int = 0


def _page(tx: sa.Connection, source: sa.FromClause, tables: list[sa.Table], wanted: Selection) -> tuple[list[Any], int]:
    columns = {column.name: column for table in tables for column in table.c}  # the last table's names win
    where = [_TESTS[test](columns[name], value) for name, test, value in wanted.tests]
    order = [(sa.desc if n[0] == "-" else sa.asc)(columns[n.lstrip("-")]).nulls_last() for n in wanted.order_by]
    query = sa.select(*tables).select_from(source).where(*where).order_by(*order, *tables[-1].primary_key)
    total = tx.execute(sa.select(sa.func.count()).select_from(source).where(*where)).scalar_one()
    return [row._mapping for row in tx.execute(query.limit(wanted.limit).offset(wanted.offset))], total


def _of(table: sa.Table, row: Any) -> dict[str, Any]:
    return {column.name: row[column] for column in table.c}


def runs(tx: sa.Connection, wanted: Selection) -> tuple[list[Run], int]:
    rows, total = _page(tx, t.run, [t.run], wanted)
    return [Run(**_of(t.run, row)) for row in rows], total


def tasks(tx: sa.Connection, wanted: Selection) -> tuple[list[tuple[Run, TaskInstance]], int]:
    rows, total = _page(tx, t.run.join(t.task), [t.run, t.task], wanted)
    return [(Run(**_of(t.run, row)), TaskInstance(**_of(t.task, row))) for row in rows], total


def asset_events(tx: sa.Connection, wanted: Selection) -> tuple[list[AssetEvent], int]:
    rows, total = _page(tx, t.asset_event, [t.asset_event], wanted)
    return [AssetEvent(**_of(t.asset_event, row)) for row in rows], total


def windows_in_runs(tx: sa.Connection, dag_id: str, dates: DateRange) -> dict[datetime, tuple[int, str | None]]:
    """Return the windows that have a run, each with the number of windows that ran together in it, and its version."""
    together = sa.case((_run.run_type == RunType.MARKED, 1), else_=_run.windows)
    query = sa.select(_window.logical_date, together, _run.code_version).join_from(t.run_window, t.run)
    rows = tx.execute(query.where(_window.dag_id == dag_id, _window.logical_date.between(*dates)))
    return {date: (count, version) for date, count, version in rows}


def failed_windows(tx: sa.Connection, dag_id: str | None) -> dict[str, list[tuple[datetime, datetime, bool]]]:
    """Return, by DAG, the start and end of each window whose latest run has failed, and whether it is on a point."""
    query = sa.select(_run.dag_id, _window.logical_date, _window.data_interval_end, _run.on_point)
    query = query.join_from(t.run_window, t.run).where(_run.state == RunState.FAILED)
    found = defaultdict(list)
    for name, start, end, on_point in tx.execute(query if dag_id is None else query.where(_run.dag_id == dag_id)):
        found[name].append((start, end, on_point))
    return found


def count_filled(tx: sa.Connection, dag_id: str, first: datetime, last: datetime) -> int:
    """Count the points in the range that the schedule will pass over."""
    filled = _run.on_point, _run.state != RunState.PARTIAL, _run.run_type != RunType.SCHEDULED
    query = sa.select(sa.func.count()).select_from(t.run_window.join(t.run)).where(_window.dag_id == dag_id, *filled)
    return int(tx.execute(query.where(_window.logical_date.between(first, last))).scalar_one())


def confs(tx: sa.Connection, dag_id: str, first: datetime, last: datetime) -> dict[datetime, Json]:
    """Return the conf of each window in the dates whose run has any."""
    near = _run.dag_id == dag_id, _run.last_date >= first, _run.logical_date <= last
    query = sa.select(t.run_window.c.logical_date, _run.conf).join_from(t.run, t.run_window)
    return dict(tx.execute(query.where(*near, sa.cast(_run.conf, sa.Text) != "{}")).all())


def set_aside(tx: sa.Connection, dag_id: str, limit: int) -> tuple[list[Run], int]:
    """Return the oldest queued runs that lack an input, and how many there are in all."""
    query = t.run.select().where(_run.state == RunState.QUEUED, _run.dag_id == dag_id, _run.awaits.is_not(None))
    total = tx.execute(query.with_only_columns(sa.func.count(), maintain_column_froms=True)).scalar_one()
    return t.records(Run, tx.execute(query.order_by(_run.logical_date).limit(limit))), total


def count_by_state(tx: sa.Connection) -> dict[tuple[str, RunState], int]:
    query = sa.select(_run.state, _run.dag_id, sa.func.count()).group_by(_run.state, _run.dag_id)
    return {(dag_id, state): total for state, dag_id, total in tx.execute(query)}


def latest_dates(tx: sa.Connection) -> dict[str, datetime | None]:
    latest = sa.select(sa.func.max(_run.logical_date)).where(_run.dag_id == t.dag.c.dag_id).scalar_subquery()
    return dict(tx.execute(sa.select(t.dag.c.dag_id, latest)).all())


def first_date(tx: sa.Connection, dag_id: str) -> datetime | None:
    query = sa.select(_run.logical_date).where(_run.dag_id == dag_id, _run.on_point)
    return tx.scalars(query.order_by(_run.logical_date).limit(1)).first()


def last_successes(tx: sa.Connection) -> dict[str, datetime]:
    """Return when each DAG last had a live run succeed."""
    live = _run.state == RunState.SUCCESS, _run.run_type.not_in([RunType.BACKFILL, RunType.MARKED])
    query = sa.select(_run.dag_id, sa.func.max(_run.end_date)).where(*live).group_by(_run.dag_id)
    return dict(tx.execute(query).all())


def count_running(tx: sa.Connection) -> Counter[str]:
    """Count the running attempts, by host."""
    return Counter(tx.scalars(RUNNING_ATTEMPTS.with_only_columns(t.attempt.c.host)))


def count_in_flight(tx: sa.Connection) -> dict[tuple[str, TaskState], int]:
    """Count the tasks of running runs, by DAG and state."""
    query = sa.select(_run.dag_id, t.task.c.state, sa.func.count()).join(t.run).where(_run.state == RunState.RUNNING)
    return {(dag_id, state): n for dag_id, state, n in tx.execute(query.group_by(_run.dag_id, t.task.c.state))}


def runtimes(tx: sa.Connection, dag_id: str, limit: int) -> list[float]:
    """Return the seconds that the DAG's latest successful runs took."""
    ran_well = _run.dag_id == dag_id, _run.state == RunState.SUCCESS, _run.run_type != RunType.MARKED
    query = sa.select(_run.start_date, _run.end_date).where(*ran_well).order_by(_run.logical_date.desc()).limit(limit)
    return [(end - start).total_seconds() for start, end in tx.execute(query) if start and end]
