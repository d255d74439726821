"""Deadlines that are still to come, and those that were missed. One that is met leaves no row."""

from collections.abc import Collection
from datetime import datetime
from functools import partial

import sqlalchemy as sa

from scheduler.common.records import Deadline
from scheduler.core.model.records import Dag, Run
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import RunState
from scheduler.deadlines.rules import deadlines_of
from scheduler.store import dags, listing
from scheduler.store import tables as t

_c = t.deadline.c
_IS_ITS_WINDOW = t.run_window.c.dag_id == _c.dag_id, t.run_window.c.logical_date == _c.logical_date


def add(tx: sa.Connection, spec: DagSpec, logical_date: datetime, closed: datetime, queued: datetime | None) -> None:
    """Give a date those of the DAG's deadlines that it doesn't have yet."""
    if not spec.deadlines:
        return
    has = set(tx.scalars(sa.select(_c.position).where(_c.dag_id == spec.dag_id, _c.logical_date == logical_date)))
    for deadline in deadlines_of(spec, logical_date, closed, queued, partial(listing.runtimes, tx, spec.dag_id)):
        if deadline.position not in has:
            tx.execute(t.deadline.insert(), t.values(deadline))


def forget(tx: sa.Connection, run: Run) -> None:
    tx.execute(t.deadline.delete().where(_c.dag_id == run.dag_id, _c.logical_date == run.logical_date))


def coming(tx: sa.Connection, dag_id: str, limit: int) -> list[Deadline]:
    """Return the earliest that have yet to be judged."""
    query = t.deadline.select().where(_c.dag_id == dag_id, ~_c.missed).order_by(_c.due).limit(limit)
    return t.records(Deadline, tx.execute(query))


def settle(tx: sa.Connection, deadline: Deadline, *, missed: bool) -> None:
    this = _c.dag_id == deadline.dag_id, _c.logical_date == deadline.logical_date, _c.position == deadline.position
    tx.execute(t.deadline.update().where(*this).values(missed=True) if missed else t.deadline.delete().where(*this))


def meet(tx: sa.Connection, run: Run, now: datetime) -> None:
    """The run has succeeded, and clearing it later doesn't bring its deadlines back."""
    its = _c.dag_id == run.dag_id, _c.logical_date.between(*run.dates)
    tx.execute(t.deadline.delete().where(*its, ~_c.missed, _c.due >= now))


def start_anew(tx: sa.Connection, dag: Dag) -> None:
    """Forget the windows that have no run, so that only those count which the schedule still owes."""
    tx.execute(t.deadline.delete().where(_c.dag_id == dag.dag_id, ~_c.missed, ~sa.exists().where(*_IS_ITS_WINDOW)))
    dags.change(tx, dag, deadline_cursor=None)


def late(tx: sa.Connection, dag_ids: Collection[str] | None = None) -> list[tuple[str, datetime, int]]:
    """Return the DAGs with windows that missed a deadline and still haven't succeeded: the latest, and how many."""
    succeeded = sa.exists().where(*_IS_ITS_WINDOW, t.run.c.id == t.run_window.c.run, t.run.c.state == RunState.SUCCESS)
    query = sa.select(_c.dag_id, sa.func.max(_c.logical_date), sa.func.count(_c.logical_date.distinct()))
    query = query.where(_c.missed, ~succeeded).group_by(_c.dag_id)
    return list(tx.execute(query if dag_ids is None else query.where(_c.dag_id.in_(dag_ids))))


def missed_at(tx: sa.Connection, run: Run) -> datetime | None:
    its = _c.dag_id == run.dag_id, _c.logical_date.between(*run.dates)
    return tx.scalars(sa.select(sa.func.min(_c.due)).where(*its, _c.missed)).first()


def count_missed(tx: sa.Connection) -> dict[str, int]:
    return dict(tx.execute(sa.select(_c.dag_id, sa.func.count()).where(_c.missed).group_by(_c.dag_id)).all())
