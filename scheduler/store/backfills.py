"""Backfill requests, and their record of each point."""

from collections import Counter
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from scheduler.model.batches import batches
from scheduler.model.errors import NotFound
from scheduler.model.instants import Window
from scheduler.model.messages import See
from scheduler.model.records import Backfill, Run
from scheduler.model.states import OPEN_BACKFILL, BackfillState, PointOutcome, RunState, TaskState
from scheduler.rules.backfill_plan import Decision
from scheduler.store import bulk
from scheduler.store import tables as t

_c, _point = t.backfill.c, t.backfill_point.c
_UPDATE = t.backfill.update().where(_c.id == sa.bindparam("at_id"), _c.state == sa.bindparam("at_state"))
_INSERT_POINT = t.backfill_point.insert()
_DELETE_POINT = t.backfill_point.delete().where(
    *(key == sa.bindparam(key.name) for key in t.backfill_point.primary_key)
)
_KINDS = (
    sa.select(_point.outcome, _point.state)
    .distinct()
    .where(
        _point.backfill_id == sa.bindparam("of_backfill"),
        _point.logical_date.between(sa.bindparam("start"), sa.bindparam("end")),
    )
)
RAN = PointOutcome.CREATED, PointOutcome.RERUN


class Point(NamedTuple):
    logical_date: datetime
    outcome: PointOutcome
    run_id: str | None = None
    state: RunState | None = None
    awaits: datetime | None = None  # while it waits: the upstream window that must move before it looks again
    windows: int = 1  # only a backfill that marks has one row for a stretch of points


def passed_over(decision: Decision) -> Point:
    date, outcome = decision.window.start, decision.outcome
    if decision.run:
        return Point(date, outcome, decision.run.run_id, decision.run.state)
    is_filled = outcome == PointOutcome.ALREADY_EXISTS  # by an earlier schedule's runs
    return Point(date, outcome, None, RunState.SUCCESS if is_filled else None)


_POINTS = sa.select(*(_point[name] for name in Point._fields))


def get(tx: sa.Connection, backfill_id: int) -> Backfill:
    for found in t.records(Backfill, tx.execute(t.backfill.select().where(_c.id == backfill_id))):
        return found
    raise NotFound(f"There is no backfill {backfill_id}. For their ids, ", See("backfills"), ".")


def search(tx: sa.Connection, dag_id: str | None = None, *, only_open: bool = False) -> list[Backfill]:
    """Return backfills, newest first."""
    query = t.backfill.select().order_by(_c.id.desc())
    if dag_id is not None:
        query = query.where(_c.dag_id == dag_id)
    return t.records(Backfill, tx.execute(query.where(_c.state.in_(OPEN_BACKFILL)) if only_open else query))


def parts(tx: sa.Connection, backfill: Backfill) -> list[Backfill]:
    """Return all parts of a cascade, the first one first, or else the backfill alone."""
    if not backfill.group_id:
        return [backfill]
    return t.records(Backfill, tx.execute(t.backfill.select().where(_c.group_id == backfill.group_id).order_by(_c.id)))


def failed_parts(tx: sa.Connection, group: int, dag_id: str) -> list[Backfill]:
    ours = _c.state == BackfillState.FAILED, _c.group_id == group, _c.dag_id == dag_id
    return t.records(Backfill, tx.execute(t.backfill.select().where(*ours)))


def plan_points(tx: sa.Connection, backfill: Backfill, dates: Iterable[datetime]) -> None:
    """Store the points that a cascade's part is to reach."""
    rows = ({"backfill_id": backfill.id, "logical_date": date, "outcome": PointOutcome.NOT_REACHED} for date in dates)
    for batch in batches(rows):
        tx.execute(_INSERT_POINT, batch)


def point_before(tx: sa.Connection, backfill: Backfill, date: datetime) -> Point | None:
    query = _POINTS.where(_point.backfill_id == backfill.id, _point.logical_date < date)
    return next(map(Point._make, tx.execute(query.order_by(_point.logical_date.desc()).limit(1))), None)


def insert(tx: sa.Connection, backfill: Backfill) -> None:
    backfill.id = tx.execute(t.backfill.insert().returning(_c.id), t.values(backfill)).scalar_one()


def change(tx: sa.Connection, backfill: Backfill, **values: object) -> None:
    t.expect(tx.execute(_UPDATE, {"at_id": backfill.id, "at_state": backfill.state, **values}))
    t.assign(backfill, values)


def resume(tx: sa.Connection, backfill: Backfill) -> None:
    state = BackfillState.RUNNING if backfill.cursor else BackfillState.QUEUED
    change(tx, backfill, state=state, blocker=None, ended_at=None, failures=0)
    blocked = _point.backfill_id == backfill.id, _point.outcome == PointOutcome.BLOCKED
    reopen = t.backfill_point.update().where(*blocked).values(outcome=PointOutcome.NOT_REACHED)
    if tx.execute(reopen).rowcount:
        change(tx, backfill, retrying=True)


def record_points(tx: sa.Connection, backfill: Backfill, points: Collection[Point]) -> None:
    """Record points and move the cursor past them."""
    if not (rows := [{"backfill_id": backfill.id, **point._asdict()} for point in points]):
        return
    if backfill.retrying:
        tx.execute(_DELETE_POINT, rows)
    else:
        change(tx, backfill, cursor=rows[-1]["logical_date"])
    tx.execute(_INSERT_POINT, rows)


def hand_points_to(tx: sa.Connection, run: Run) -> None:
    """Have the backfill that paces a run record it for its points, in place of the run that they had."""
    its = _point.backfill_id == run.paced_by, _point.logical_date.between(*run.dates)
    tx.execute(t.backfill_point.update().where(*its).values(run_id=run.run_id, state=run.state))


def block_points(tx: sa.Connection, backfill: Backfill, run: Run) -> None:
    """Give up on the points of a run that it had started."""
    its = _point.backfill_id == backfill.id, _point.logical_date.between(*run.dates)
    tx.execute(t.backfill_point.update().where(*its).values(outcome=PointOutcome.BLOCKED))


def reopen_points(tx: sa.Connection, backfill: Backfill, states: Collection[RunState]) -> int:
    """Have the points whose runs it left in these states reached again, and return how many there are."""
    chosen = _point.backfill_id == backfill.id, _point.outcome.in_(RAN), _point.state.in_(states)
    if count := tx.execute(t.backfill_point.update().where(*chosen).values(outcome=PointOutcome.NOT_REACHED)).rowcount:
        change(tx, backfill, retrying=True)
    return count


def failed_tasks(tx: sa.Connection, backfill: Backfill, span: list[datetime]) -> dict[str, tuple[str, int, int]]:
    """Return, by run id, the task that failed first in each failed run in the span, its map index and tries.

    A task that was given up before it started counts only if no other failed.
    """
    ours = (t.run.c.backfill_id == backfill.main_id) | (t.run.c.paced_by == backfill.id)
    mine = t.run.c.state == RunState.FAILED, t.run.c.dag_id == backfill.dag_id, ours
    task = t.task.c
    query = sa.select(t.run.c.run_id, task.task_id, task.map_index, tries := task.try_number - task.tries_before)
    query = query.select_from(t.run.join(t.task)).where(
        t.run.c.last_date >= min(span), t.run.c.logical_date <= max(span), *mine
    )
    last_wins = tries > 0, task.end_date.desc(), task.task_id.desc()
    found = tx.execute(query.where(task.state == TaskState.FAILED).order_by(*last_wins))
    return {run_id: (task_id, index, tries) for run_id, task_id, index, tries in found}


def points(
    tx: sa.Connection,
    backfill: Backfill,
    only: PointOutcome | RunState | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[Point]:
    """Return the points reached, in the order in which they were: all, or only those that `tally` counts so."""
    query = _POINTS.where(_point.backfill_id == backfill.id)
    if isinstance(only, RunState):
        query = query.where(_point.outcome.in_(RAN), _point.state == only)
    elif only:
        query = query.where(_point.outcome == only)
    order = _point.logical_date.desc() if backfill.run_backwards else _point.logical_date
    return bulk.read(Point._make, tx.execute(query.order_by(order).limit(limit).offset(offset)))


def kinds_between(tx: sa.Connection, backfill: Backfill, dates: Window) -> list[tuple[PointOutcome, RunState | None]]:
    return list(tx.execute(_KINDS, {"of_backfill": backfill.id, **dates._asdict()}))


def mended_dates(tx: sa.Connection, backfill: Backfill) -> list[datetime]:
    """Return the points that it left failed, and whose windows have succeeded since."""
    window = t.run_window.c
    its = window.dag_id == backfill.dag_id, window.logical_date == _point.logical_date
    has_succeeded = sa.exists().where(*its, t.run.c.id == window.run, t.run.c.state == RunState.SUCCESS)
    failed = _point.backfill_id == backfill.id, _point.outcome.in_(RAN), _point.state == RunState.FAILED
    return list(tx.scalars(sa.select(_point.logical_date).where(*failed, has_succeeded)))


def count_points(tx: sa.Connection, backfill_id: int) -> int:
    return int(tx.execute(sa.select(sa.func.count()).where(_point.backfill_id == backfill_id)).scalar_one())


def tally(tx: sa.Connection, backfill_id: int) -> Counter[RunState | PointOutcome]:
    """Count the points that it ran by their run's state, and those that it left alone by their outcome."""
    query = sa.select(_point.outcome, _point.state, sa.func.sum(_point.windows)).where(
        _point.backfill_id == backfill_id
    )
    counts: Counter[RunState | PointOutcome] = Counter()
    for outcome, state, count in tx.execute(query.group_by(_point.outcome, _point.state)):
        if outcome != PointOutcome.NOT_REACHED:
            counts[state if outcome in RAN else outcome] += count
    return counts


def count_runs(tx: sa.Connection, backfill_id: int, *states: RunState) -> int:
    """Count the runs that its points were left with, in these states."""
    its = _point.backfill_id == backfill_id, _point.outcome.in_(RAN), _point.state.in_(states)
    return int(tx.execute(sa.select(sa.func.count(_point.run_id.distinct())).where(*its)).scalar_one())


def task_tally(tx: sa.Connection, backfill: Backfill) -> Counter[TaskState]:
    """Count, by state, the selected tasks in the runs that it has started."""
    span = t.run.c.logical_date.between(backfill.first_point, backfill.last_point)
    still_counts = sa.exists().where(t.run_window.c.run == t.run.c.id)
    mine = t.run.c.dag_id == backfill.dag_id, span, t.run.c.backfill_id == backfill.main_id, still_counts
    query = sa.select(t.task.c.state, sa.func.count()).join(t.run).where(*mine).group_by(t.task.c.state)
    if backfill.selected is not None:
        query = query.where(t.task.c.task_id.in_(backfill.selected))
    return Counter(dict(tx.execute(query).all()))


def sensor_waits(tx: sa.Connection, backfill: Backfill, limit: int) -> list[tuple[str, str]]:
    """Return the task id and the wait of the first sensors in its running runs."""
    mine = t.run.c.state == RunState.RUNNING, t.run.c.dag_id == backfill.dag_id, t.run.c.paced_by == backfill.id
    query = sa.select(t.task.c.task_id, t.task.c.waits_for).join(t.run).where(*mine, t.task.c.waits_for.is_not(None))
    return list(map(tuple, tx.execute(query.order_by(t.run.c.logical_date, t.task.c.task_id).limit(limit))))


def overlapping(tx: sa.Connection, backfill: Backfill) -> Backfill | None:
    """Return an open backfill of the same DAG whose points overlap this one's."""
    for other in search(tx, backfill.dag_id, only_open=True):
        if backfill.total and other.id != backfill.id and other.overlaps(backfill.first_point, backfill.last_point):
            return other
    return None
