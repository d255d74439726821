"""Removes the detail of old runs. The runs stay, so that no date ever looks missing."""

from collections import Counter
from datetime import datetime

import sqlalchemy as sa

from scheduler.core.model.states import FAILED_TASK, OPEN_RUN, RunState
from scheduler.store import tables as t


def ended_before(tx: sa.Connection, before: datetime) -> list[int]:
    return list(tx.scalars(sa.select(t.run.c.id).where(t.run.c.end_date < before).order_by(t.run.c.id)))


def _old_and_succeeded(runs: list[int], before: datetime) -> tuple[sa.Select[int], sa.Select[int]]:
    old = sa.select(t.run.c.id).where(t.run.c.id.in_(runs), t.run.c.end_date < before, t.run.c.state.not_in(OPEN_RUN))
    # Where a task failed or was left out, the tasks say what must run, and what holds up depends_on_past.
    other = t.task.alias()
    has_failed_task = sa.exists().where(other.c.run == t.run.c.id, other.c.state.in_(FAILED_TASK))
    return old, old.where(t.run.c.state == RunState.SUCCESS, ~has_failed_task)


def clean(tx: sa.Connection, runs: list[int], before: datetime, *, dry_run: bool) -> Counter[str]:
    """Clean those of the runs that are still old, and count the rows by table."""
    old, succeeded = _old_and_succeeded(runs, before)
    counts: Counter[str] = Counter()
    for table, chosen in ((t.task, succeeded), (t.xcom, succeeded), (t.attempt, old)):
        if dry_run:
            counts[table.name] = tx.execute(sa.select(sa.func.count()).where(table.c.run.in_(chosen))).scalar_one()
        else:
            counts[table.name] = tx.execute(table.delete().where(table.c.run.in_(chosen))).rowcount
    return counts


def standing(tx: sa.Connection, run: int) -> tuple[bool, datetime | None]:
    """Say whether a run is open, and when it ended. One that is gone is not open, and has no end."""
    row = tx.execute(sa.select(t.run.c.state, t.run.c.end_date).where(t.run.c.id == run)).first()
    return (row.state in OPEN_RUN, row.end_date) if row else (False, None)


def lasting_xcoms(tx: sa.Connection, run: int, before: datetime | None) -> list[str] | None:
    """Return those of a run that outlast cleaning before an instant, or none if it is open and may get more."""
    query = sa.select(t.xcom.c.value).where(t.xcom.c.run == run)
    if before:
        query = query.where(t.xcom.c.run.not_in(_old_and_succeeded([run], before)[1]))
    return None if standing(tx, run)[0] else list(tx.scalars(query))


def drop_unused_specs(tx: sa.Connection) -> None:
    used = sa.union(sa.select(t.dag.c.spec_id), sa.select(t.run.c.spec_id).where(t.run.c.spec_id.is_not(None)))
    tx.execute(t.dag_spec.delete().where(t.dag_spec.c.id.not_in(used)))
