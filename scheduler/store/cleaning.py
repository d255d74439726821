"""Removes the detail of old runs. The runs stay, so that no date ever looks missing."""

from collections import Counter
from datetime import datetime

import sqlalchemy as sa

from scheduler.core.model.states import FAILED_TASK, OPEN_RUN, RunState
from scheduler.store import tables as t


def ended_before(tx: sa.Connection, before: datetime) -> list[int]:
    return list(tx.scalars(sa.select(t.run.c.id).where(t.run.c.end_date < before).order_by(t.run.c.id)))


def clean(tx: sa.Connection, runs: list[int], before: datetime, *, dry_run: bool) -> Counter[str]:
    """Clean those of the runs that are still old, and count the rows by table."""
    old = sa.select(t.run.c.id).where(t.run.c.id.in_(runs), t.run.c.end_date < before, t.run.c.state.not_in(OPEN_RUN))
    # Where a task failed or was left out, the tasks say what must run, and what holds up depends_on_past.
    other = t.task.alias()
    has_failed_task = sa.exists().where(other.c.run == t.run.c.id, other.c.state.in_(FAILED_TASK))
    succeeded = old.where(t.run.c.state == RunState.SUCCESS, ~has_failed_task)
    counts: Counter[str] = Counter()
    for table, chosen in ((t.task, succeeded), (t.xcom, succeeded), (t.attempt, old)):
        if dry_run:
            counts[table.name] = tx.execute(sa.select(sa.func.count()).where(table.c.run.in_(chosen))).scalar_one()
        else:
            counts[table.name] = tx.execute(table.delete().where(table.c.run.in_(chosen))).rowcount
    return counts


def drop_unused_specs(tx: sa.Connection) -> None:
    used = sa.union(sa.select(t.dag.c.spec_id), sa.select(t.run.c.spec_id).where(t.run.c.spec_id.is_not(None)))
    tx.execute(t.dag_spec.delete().where(t.dag_spec.c.id.not_in(used)))
