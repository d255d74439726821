"""Runs, and the changes of state that they go through."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from itertools import count
from typing import Any

import sqlalchemy as sa

from scheduler.model.instants import Window
from scheduler.model.records import Backfill, Dag, Run, TaskInstance
from scheduler.model.states import ENDED_TASK, RunState, RunType, Stop, TaskState
from scheduler.store import dags, tasks, windows
from scheduler.store import tables as t

_c = t.run.c
_INSERT = t.run.insert().returning(_c.id)
_UPDATE = t.run.update().where(_c.id == sa.bindparam("at_id"), _c.state == sa.bindparam("at_state"))
_OF_DAG = t.run.select().where(_c.dag_id == sa.bindparam("dag_id"))
_POINTS = t.backfill_point.update().where(
    t.backfill_point.c.backfill_id == sa.bindparam("at_backfill"),
    t.backfill_point.c.logical_date.between(sa.bindparam("start"), sa.bindparam("end")),
)


def _first(tx: sa.Connection, query: sa.Select[Any], **parameters: object) -> Run | None:
    return next(iter(t.records(Run, tx.execute(query, parameters))), None)


def at(tx: sa.Connection, dag_id: str, logical_date: datetime) -> Run | None:
    """Return the latest run that covered this date."""
    found = windows.at(tx, dag_id, logical_date)
    return found.run if found else None


def named(tx: sa.Connection, dag_id: str, run_id: str) -> Run | None:
    return _first(tx, _OF_DAG.where(_c.run_id == run_id), dag_id=dag_id)


_window = t.run_window.c
_NUMBER_BY_ID = sa.select(_c.id).where(_c.dag_id == sa.bindparam("dag_id"), _c.run_id == sa.bindparam("name"))
_NUMBER_BY_DATE = sa.select(_window.run).where(
    _window.dag_id == sa.bindparam("dag_id"), _window.logical_date == sa.bindparam("name")
)


def number_of(tx: sa.Connection, dag_id: str, name: datetime | str) -> int | None:
    """Return the `id` of the run with this logical date or `run_id`."""
    query = _NUMBER_BY_ID if isinstance(name, str) else _NUMBER_BY_DATE
    found: int | None = tx.scalar(query, {"dag_id": dag_id, "name": name})
    return found


def _queue(dag_id: str, paced_by: int | None) -> sa.Select[Any]:
    return t.run.select().where(_c.state == RunState.QUEUED, _c.dag_id == dag_id, _c.paced_by == paced_by)


def first_queued(tx: sa.Connection, dag: Dag, paced_by: int | None, now: datetime) -> Run | None:
    """Return the oldest run under this cap that waits for nothing but a run slot."""
    query = _queue(dag.dag_id, paced_by).where(_c.run_after <= now, _c.awaits.is_(None))
    if dag.is_paused and paced_by is None:
        query = query.where(~_c.owed)
    return _first(tx, query.order_by(_c.logical_date).limit(1))


def set_aside(tx: sa.Connection, dag_id: str, limit: int) -> tuple[list[Run], int]:
    """Return the oldest queued runs that lack an input, and how many there are in all."""
    query = t.run.select().where(_c.state == RunState.QUEUED, _c.dag_id == dag_id, _c.awaits.is_not(None))
    total = tx.execute(query.with_only_columns(sa.func.count(), maintain_column_froms=True)).scalar_one()
    return t.records(Run, tx.execute(query.order_by(_c.logical_date).limit(limit))), total


def queue_opens_at(
    tx: sa.Connection, dag_id: str, paced_by: int | None, after: datetime | None = None
) -> datetime | None:
    """Return the earliest instant at which a queued run is due; none if no run is queued."""
    query = _queue(dag_id, paced_by).with_only_columns(sa.func.min(_c.run_after))
    found: datetime | None = tx.scalar(query.where(_c.run_after > after) if after else query)
    return found


def queued_by_schedule(tx: sa.Connection, dag_id: str) -> Run | None:
    """Return the schedule's latest run that has never started, and that lacks no input."""
    fresh = _c.run_type == RunType.SCHEDULED, _c.start_date.is_(None), _c.clear_number == 0
    query = _queue(dag_id, None).where(*fresh, _c.awaits.is_(None))
    return _first(tx, query.order_by(_c.logical_date.desc()).limit(1))


def search(
    tx: sa.Connection,
    dag_id: str | None = None,
    *,
    states: Collection[RunState] = (),
    with_backfills: bool = True,
    first: datetime | None = None,
    last: datetime | None = None,
    limit: int | None = None,
) -> list[Run]:
    """Return runs, newest logical date first. A range run is within the dates if any of its windows is."""
    query = t.run.select()
    if dag_id is not None:
        query = query.where(_c.dag_id == dag_id)
    if states:
        query = query.where(_c.state.in_(states))
    if not with_backfills:
        query = query.where(_c.run_type.not_in([RunType.BACKFILL, RunType.MARKED]))
    if first:
        query = query.where(_c.last_date >= first)
    if last:
        query = query.where(_c.logical_date <= last)
    return t.records(Run, tx.execute(query.order_by(_c.logical_date.desc(), _c.dag_id, _c.id.desc()).limit(limit)))


def count_by_state(tx: sa.Connection) -> dict[tuple[str, RunState], int]:
    query = sa.select(_c.state, _c.dag_id, sa.func.count()).group_by(_c.state, _c.dag_id)
    return {(dag_id, state): total for state, dag_id, total in tx.execute(query)}


def latest_dates(tx: sa.Connection) -> dict[str, datetime | None]:
    latest = sa.select(sa.func.max(_c.logical_date)).where(_c.dag_id == t.dag.c.dag_id).scalar_subquery()
    return dict(tx.execute(sa.select(t.dag.c.dag_id, latest)).all())


def first_date(tx: sa.Connection, dag_id: str) -> datetime | None:
    run = _first(tx, _OF_DAG.where(_c.on_point).order_by(_c.logical_date).limit(1), dag_id=dag_id)
    return run.logical_date if run else None


def runtimes(tx: sa.Connection, dag_id: str, limit: int, near: Backfill | None = None) -> list[float]:
    """Return the seconds that the DAG's latest successful runs took: those of a backfill, or any."""
    ran_well = _c.state == RunState.SUCCESS, _c.run_type != RunType.MARKED
    query = _OF_DAG.where(*ran_well).order_by(_c.logical_date.desc()).limit(limit)
    if near and near.cursor:
        first, last = sorted([near.cursor, near.last_point if near.run_backwards else near.first_point])
        query = query.where(_c.logical_date.between(first, last), _c.backfill_id == near.main_id)
    found = t.records(Run, tx.execute(query, {"dag_id": dag_id}))
    return [(run.end_date - run.start_date).total_seconds() for run in found if run.start_date and run.end_date]


def usual_seconds(tx: sa.Connection, dag_id: str, near: Backfill | None = None) -> float | None:
    took = runtimes(tx, dag_id, 50, near)
    return sum(took) / len(took) if took else None


def last_successes(tx: sa.Connection) -> dict[str, datetime]:
    """Return when each DAG last had a live run succeed."""
    live = _c.state == RunState.SUCCESS, _c.run_type.not_in([RunType.BACKFILL, RunType.MARKED])
    query = sa.select(_c.dag_id, sa.func.max(_c.end_date)).where(*live).group_by(_c.dag_id)
    return dict(tx.execute(query).all())


def insert(tx: sa.Connection, dag: Dag, run: Run, its_windows: Sequence[Window] = ()) -> None:
    """Store a run whose windows have never had one. A range run is given them, earliest first."""
    run.id = tx.execute(_INSERT, t.values(run)).scalar_one()
    windows.insert(tx, dag, run, its_windows)


def take_over(
    tx: sa.Connection, dag: Dag, run: Run, its_windows: Sequence[Window], kept: Mapping[str, TaskState]
) -> None:
    """Store a run that replaces ended ones for its windows. It counts as cleared, with the `kept` tasks done."""
    plain_id, repeats = run.run_id, count(2)
    while named(tx, run.dag_id, run.run_id):
        run.run_id = f"{plain_id}__{next(repeats)}"
    run.clear_number = 1
    run.id = tx.execute(_INSERT, t.values(run)).scalar_one()
    windows.take_over(tx, dag, run, its_windows)
    reason = "an earlier run did this, and no XCom is kept"
    tasks.insert(
        tx, [TaskInstance(run=run.id, task_id=name, state=state, reason=reason) for name, state in kept.items()]
    )


def change(tx: sa.Connection, run: Run, **values: object) -> None:
    """Change a run that is still in the state we know, and with it the record of the backfill that paces it."""
    t.expect(tx.execute(_UPDATE, {"at_id": run.id, "at_state": run.state, **values}))
    stays_in_backfill = run.paced_by and values.get("paced_by", run.paced_by) == run.paced_by
    if stays_in_backfill and "state" in values:
        tx.execute(_POINTS, {"at_backfill": run.paced_by, **run.dates._asdict(), "state": values["state"]})
    t.assign(run, values)


def stop(tx: sa.Connection, run: Run, reason: str) -> None:
    """Have the scheduler stop a running run's tasks, run its teardowns, and then fail it with this reason."""
    change(tx, run, stopping=True, reason=reason)
    teardowns = dags.spec(tx, run.spec_id).teardowns if run.spec_id else set()
    work = [task for task in tasks.of_run(tx, run.id) if task.task_id not in teardowns]
    tasks.ask_to_stop(tx, work, Stop.RUN_STOPPED, reason)


def requeue(tx: sa.Connection, run: Run, **values: object) -> None:
    """Queue a run again, to start with today's task graph."""
    fresh = {"spec_id": None, "start_date": None, "end_date": None, "reason": None, "stopping": False, "awaits": None}
    change(tx, run, state=RunState.QUEUED, clear_number=run.clear_number + 1, **fresh, **values)


def withdraw_scheduled(tx: sa.Connection, dag: Dag) -> None:
    """Take back the scheduled run that waits for a run slot, and put the schedule back before its window.

    One that the schedule has gone past, as it waited for an input, stays.
    """
    if not (run := queued_by_schedule(tx, dag.dag_id)):
        return
    later = _OF_DAG.where(_c.logical_date > run.logical_date, _c.run_type == RunType.SCHEDULED).limit(1)
    if not _first(tx, later, dag_id=dag.dag_id):
        windows.give_back(tx, run)
        t.expect(tx.execute(t.run.delete().where(_c.id == run.id, _c.state == RunState.QUEUED)))
        once = not dags.spec(tx, dag.spec_id).schedule.repeats
        dags.change(tx, dag, cursor=None if once else run.data_interval_start)


def fail_queued(
    tx: sa.Connection, dag_id: str, paced_by: int | None, reason: str, now: datetime, *, begun: bool
) -> list[Run]:
    """Fail the queued runs under one cap. With `begun`, only those that gave up their slot part way.

    One of those that has teardowns stays queued, and fails once it has run them.
    """
    query = _queue(dag_id, paced_by)
    found = t.records(Run, tx.execute(query.where(_c.spec_id.is_not(None)) if begun else query))
    for run in found:
        if begun and run.spec_id and dags.spec(tx, run.spec_id).teardowns:
            change(tx, run, stopping=True, reason=reason)
            continue
        waiting = t.task.c.run == run.id, t.task.c.state.not_in(ENDED_TASK)
        tx.execute(t.task.update().where(*waiting).values(state=TaskState.FAILED, end_date=now, reason=reason))
        change(tx, run, state=RunState.FAILED, end_date=now, reason=reason, owed=False, stopping=False)
    return found


def release_queued(tx: sa.Connection, dag_id: str, backfill_id: int) -> None:
    """Hand the runs that a person cleared in this backfill over to the DAG's own cap."""
    queued = _c.state == RunState.QUEUED, _c.dag_id == dag_id, _c.paced_by == backfill_id
    tx.execute(t.run.update().where(*queued).values(paced_by=None, awaits=None))
