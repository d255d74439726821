"""Runs, and each change that one can go through."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from itertools import count
from typing import Any

import sqlalchemy as sa

from scheduler.common.instants import Window
from scheduler.core.model.records import Dag, Run, TaskInstance, Terms
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import ENDED_TASK, OPEN_RUN, RAN, RunState, RunType, Stop, TaskState
from scheduler.core.runs import task_store as tasks
from scheduler.core.windows import store as windows
from scheduler.store import dags
from scheduler.store import tables as t
from scheduler.store.bulk import batches

_c = t.run.c
_INSERT = t.run.insert().returning(_c.id)
_UPDATE = t.run.update().where(*t.at(t.run, "id", "state"))
_OF_DAG = t.run.select().where(_c.dag_id == sa.bindparam("dag_id"))
_BY_NUMBER = t.run.select().where(_c.id == sa.bindparam("number"))
_stretch = t.backfill_stretch.c
_RECORD = t.backfill_stretch.update().where(
    *t.at(t.backfill_stretch, "backfill_id", "dag_id", "run_id"),
    _stretch.logical_date.between(sa.bindparam("first"), sa.bindparam("last")),
    sa.or_(*(_stretch.outcome == outcome for outcome in sorted(RAN))),
)
_AWAITS = _c.dag_id == sa.bindparam("of_dag"), _c.awaits >= sa.bindparam("start"), _c.awaits < sa.bindparam("end")
_WAKE = t.run.update().where(_c.state == RunState.QUEUED, *_AWAITS).values(awaits=None)


def _first(tx: sa.Connection, query: sa.Select[Any], **parameters: object) -> Run | None:
    return next(iter(t.records(Run, tx.execute(query, parameters))), None)


def get(tx: sa.Connection, number: int) -> Run:
    (run,) = t.records(Run, tx.execute(_BY_NUMBER, {"number": number}))
    return run


def graphs(tx: sa.Connection, numbers: Collection[int]) -> dict[int, DagSpec]:
    """Return the spec of each of the runs that has one."""
    query = sa.select(_c.id, _c.spec_id).where(_c.spec_id.is_not(None))
    ids = {number: key for batch in batches(numbers) for number, key in tx.execute(query.where(_c.id.in_(batch)))}
    specs = dags.specs(tx, set(ids.values()))
    return {number: specs[key] for number, key in ids.items()}


def ranges_among(tx: sa.Connection, numbers: Collection[int]) -> list[Run]:
    query = t.run.select().where(_c.windows > 1)
    return [run for batch in batches(numbers) for run in t.records(Run, tx.execute(query.where(_c.id.in_(batch))))]


def paced(tx: sa.Connection, dag_id: str, paced_by: int | None) -> list[Run]:
    """Return the open runs under one cap."""
    query = t.run.select().where(_c.state.in_(OPEN_RUN), _c.dag_id == dag_id, _c.paced_by == paced_by)
    return t.records(Run, tx.execute(query))


def at(tx: sa.Connection, dag_id: str, logical_date: datetime) -> Run | None:
    """Return the latest run that covered this date."""
    found = windows.at(tx, dag_id, logical_date)
    return found.run if found else None


def named(tx: sa.Connection, dag_id: str, run_id: str) -> Run | None:
    return _first(tx, _OF_DAG.where(_c.run_id == run_id), dag_id=dag_id)


def _queue(dag_id: str, paced_by: int | None) -> sa.Select[Any]:
    return t.run.select().where(_c.state == RunState.QUEUED, _c.dag_id == dag_id, _c.paced_by == paced_by)


def first_queued(tx: sa.Connection, dag: Dag, paced_by: int | None, now: datetime) -> Run | None:
    """Return the oldest run under this cap that waits for nothing but a run slot."""
    query = _queue(dag.dag_id, paced_by).where(_c.run_after <= now, _c.awaits.is_(None))
    if dag.is_paused and paced_by is None:
        query = query.where(~_c.owed)
    return _first(tx, query.order_by(_c.logical_date).limit(1))


def queue_opens_at(
    tx: sa.Connection, dag_id: str, paced_by: int | None, after: datetime | None = None
) -> datetime | None:
    """Return the earliest instant at which a queued run is due; none if no run is queued."""
    query = _queue(dag_id, paced_by).with_only_columns(sa.func.min(_c.run_after))
    return tx.scalars(query.where(_c.run_after > after) if after else query).first()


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


# Making runs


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
    tasks.insert(tx, [TaskInstance(run=run.id, task_id=name, state=kept[name], reason=reason) for name in kept])


# Transitions. Each finds the run in the state that we know, or else raises.


def _change(tx: sa.Connection, run: Run, recorded_by: int | None = None, **values: Any) -> None:
    """A new state goes into the record of a backfill too: that which paces the run, unless another is named."""
    t.expect(tx.execute(_UPDATE, {"at_id": run.id, "at_state": run.state, **values}))
    if "state" in values and (backfill_id := recorded_by or run.paced_by):
        at = {"at_backfill_id": backfill_id, "at_dag_id": run.dag_id, "at_run_id": run.run_id}
        tx.execute(_RECORD, at | run.dates._asdict() | {"state": values["state"]})
    t.assign(run, values)


def start(tx: sa.Connection, dag: Dag, run: Run, now: datetime, its_windows: Sequence[Window] = ()) -> None:
    """Give a queued run today's code, or store a new one as started."""
    values = {"state": RunState.RUNNING, "spec_id": dag.spec_id, "code_version": dag.code_version, "start_date": now}
    if run.id:
        _change(tx, run, None, **values)
    else:
        t.assign(run, values)
        insert(tx, dag, run, its_windows)


def await_input(tx: sa.Connection, run: Run, upstream_date: datetime) -> None:
    is_unasked = run.run_type in (RunType.SCHEDULED, RunType.ASSET_TRIGGERED) and not run.clear_number
    _change(tx, run, awaits=upstream_date, owed=run.owed or is_unasked)


def wake(tx: sa.Connection, dag_id: str, start: datetime, end: datetime) -> bool:
    """Let the runs that await an upstream window in this time look again, and say whether there were any."""
    return bool(tx.execute(_WAKE, {"of_dag": dag_id, "start": start, "end": end}).rowcount)


def owe(tx: sa.Connection, run: Run) -> None:
    _change(tx, run, owed=True)


def give_up_slot(tx: sa.Connection, run: Run) -> None:
    _change(tx, run, state=RunState.QUEUED)


def take_slot_again(tx: sa.Connection, run: Run) -> None:
    _change(tx, run, state=RunState.RUNNING)


def release(tx: sa.Connection, run: Run) -> None:
    """Hand a backfill's queued run over to the DAG's own cap."""
    _change(tx, run, paced_by=None, awaits=None)


def stop(tx: sa.Connection, run: Run, reason: str) -> None:
    """Have the scheduler stop a run's tasks, run its teardowns, and then fail it with this reason."""
    _change(tx, run, stopping=True, reason=reason)
    teardowns = dags.spec(tx, run.spec_id).teardowns if run.spec_id else set()
    work = [task for task in tasks.of_run(tx, run.id) if task.task_id not in teardowns]
    tasks.ask_to_stop(tx, work, Stop.RUN_STOPPED, reason)


def go_on(tx: sa.Connection, run: Run, selected: list[str] | None, now: datetime) -> None:
    """Tasks of a running run have been cleared. If it was being stopped, its time begins anew."""
    anew = {"stopping": False, "reason": None, "start_date": now} if run.stopping else {}
    _change(tx, run, None, selected=selected, clear_number=run.clear_number + 1, **anew)


def take_todays_code(tx: sa.Connection, run: Run, dag: Dag) -> None:
    _change(tx, run, spec_id=dag.spec_id, code_version=dag.code_version)


def end(tx: sa.Connection, run: Run, state: RunState, reason: str | None, now: datetime) -> None:
    _change(tx, run, state=state, reason=reason, end_date=now, paced_by=None, owed=False, stopping=False, awaits=None)


def end_otherwise(tx: sa.Connection, run: Run, state: RunState, reason: str | None, recorded_by: int | None) -> None:
    """A mark has changed how an ended run counts."""
    _change(tx, run, recorded_by, state=state, reason=reason)


def requeue(tx: sa.Connection, run: Run, terms: Terms, its_windows: Sequence[Window]) -> None:
    """Queue a run again, to start with today's code. One from an earlier schedule takes the windows that are given."""
    values: dict[str, Any] = dict.fromkeys(["spec_id", "code_version", "start_date", "end_date", "reason", "awaits"])
    values |= {"stopping": False, "clear_number": run.clear_number + 1, **terms._asdict()}
    if its_windows:
        values.update(data_interval_start=its_windows[0].start, data_interval_end=its_windows[-1].end, on_point=True)
    _change(tx, run, terms.paced_by, state=RunState.QUEUED, **values)


def fail_queued(tx: sa.Connection, run: Run, reason: str, now: datetime) -> None:
    waiting = t.task.c.run == run.id, t.task.c.state.not_in(ENDED_TASK)
    tx.execute(t.task.update().where(*waiting).values(state=TaskState.FAILED, end_date=now, reason=reason))
    end(tx, run, RunState.FAILED, reason, now)


def let_go(tx: sa.Connection, run: Run, reason: str, now: datetime) -> None:
    """A queued run's backfill is cancelled. If it gave up its slot part way, it fails once its teardowns have run."""
    if run.spec_id and not dags.spec(tx, run.spec_id).teardowns:
        fail_queued(tx, run, reason, now)
        return
    if run.spec_id:
        stop(tx, run, reason)
    release(tx, run)


def withdraw(tx: sa.Connection, run: Run) -> None:
    """Remove a run that has never started."""
    windows.give_back(tx, run)
    t.expect(tx.execute(t.run.delete().where(_c.id == run.id, _c.state == RunState.QUEUED)))


def withdraw_scheduled(tx: sa.Connection, dag: Dag) -> None:
    """Take back the scheduled run that waits for a run slot, and put the schedule back before its window.

    One that the schedule has gone past, as it waited for an input, stays.
    """
    if not (run := queued_by_schedule(tx, dag.dag_id)):
        return
    later = _OF_DAG.where(_c.logical_date > run.logical_date, _c.run_type == RunType.SCHEDULED).limit(1)
    if not _first(tx, later, dag_id=dag.dag_id):
        withdraw(tx, run)
        once = not dags.spec(tx, dag.spec_id).schedule.repeats
        dags.change(tx, dag, cursor=None if once else run.data_interval_start)
