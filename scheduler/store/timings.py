"""How long tasks have taken, and which ended last."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from scheduler.common.instants import DateRange
from scheduler.core.model.states import TaskState
from scheduler.store import tables as t

_run, _attempt = t.run.c, t.attempt.c
_MOST_ROWS = 10_000


class Timing(NamedTuple):
    """One success of a task. Of a mapped one, it is that of its slowest copy."""

    start: datetime
    seconds: float  # for each window
    run_id: str
    logical_date: datetime
    code_version: str | None


def of_latest_runs(
    tx: sa.Connection, dag_id: str, runs: int, before: datetime | None = None, task_ids: Collection[str] = ()
) -> dict[str, list[Timing]]:
    """Return them by task, in the order in which they ran."""
    latest = sa.select(_run.id, _run.run_id, _run.logical_date, _run.windows).where(_run.dag_id == dag_id)
    if before:
        latest = latest.where(_run.logical_date < before)
    found = {row.id: row for row in tx.execute(latest.order_by(_run.logical_date.desc()).limit(runs))}
    columns = "task_id", "run", "run_began", "start_date", "end_date", "code_version"
    query = sa.select(*_attempt[columns]).where(_attempt.run.in_(found), _attempt.state == TaskState.SUCCESS)
    if task_ids:
        query = query.where(_attempt.task_id.in_(task_ids))
    slowest: dict[str, dict[object, Timing]] = defaultdict(dict)
    for task_id, number, began, start, end, version in tx.execute(
        query.order_by(_attempt.run.desc()).limit(_MOST_ROWS)
    ):
        run, own = found[number], slowest[task_id]
        timing = Timing(start, (end - start).total_seconds() / run.windows, run.run_id, run.logical_date, version)
        if (number, began) not in own or timing.seconds > own[number, began].seconds:
            own[number, began] = timing
    return {task_id: sorted(own.values(), key=lambda timing: timing.start) for task_id, own in slowest.items()}


def last_to_end(
    tx: sa.Connection, dag_id: str, dates: DateRange, after: datetime, until: datetime, now: datetime
) -> tuple[datetime, int] | None:
    """Return the latest end of an attempt between two instants, and its run. A running one counts as ending now."""
    end = sa.func.coalesce(_attempt.end_date, sa.literal(now, _attempt.end_date.type))
    its = _run.dag_id == dag_id, _run.logical_date <= dates.last, _run.last_date >= dates.first
    runs = sa.select(_run.id).where(*its).order_by(_run.logical_date.desc()).limit(_MOST_ROWS // 10)
    row = tx.execute(
        sa.select(end, _attempt.run)
        .where(_attempt.run.in_(runs), end > after, end <= until)
        .order_by(end.desc())
        .limit(1)
    ).first()
    return (row[0], row[1]) if row else None
