"""What has become of each of a backfill's windows: as a list, and along the time axis."""

import heapq
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from itertools import islice
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from scheduler.actions.workspace import Workspace
from scheduler.common.instants import ALL_TIME, Window
from scheduler.common.messages import SeeLog
from scheduler.core.backfills import store as backfills
from scheduler.core.model.records import Backfill, Plan
from scheduler.core.model.spans import Spans
from scheduler.core.model.states import RAN, PointOutcome, RunState
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.state import SUCCEEDED
from scheduler.store import progress

Only = RunState | Literal[PointOutcome.BLOCKED] | None
_MOST_BARS = 1000  # of one DAG
_SLICES = 100


class PointStatus(NamedTuple):
    dag_id: str
    logical_date: datetime
    outcome: PointOutcome
    run_id: str | None = None
    state: RunState | None = None
    failed_task: str | None = None
    log: SeeLog | None = None  # of that task, if it ever started
    failed_try: int = 0


class Bar(NamedTuple):
    dag_id: str
    window: Window
    kind: str  # its run's state, or else the outcome
    run_at: datetime | None = None  # the logical date, if it has a run


def points(
    ws: Workspace, backfill_id: int, *, only: Only = None, limit: int | None = None, offset: int = 0
) -> list[PointStatus]:
    """Return each point's outcome, DAG by DAG, in the order in which the backfill takes them."""
    with ws.db.read() as tx:
        plans = (backfill := backfills.get(tx, backfill_id)).plans
        with closing(point for plan in plans for point in _points(tx, plan, only)) as each:
            found = list(islice(each, offset, None if limit is None else offset + limit))
        failed = {(point.dag_id, point.run_id) for point in found if point.run_id and point.state == RunState.FAILED}
        failures = progress.failed_tasks(tx, failed, backfill.ended_at or ALL_TIME.end)
    for index, point in enumerate(found):
        if point.run_id and point.state == RunState.FAILED and (point.dag_id, point.run_id) in failures:
            task_id, map_index, tries = failures[point.dag_id, point.run_id]
            log = SeeLog(point.dag_id, point.run_id, task_id, map_index) if tries else None
            found[index] = point._replace(failed_task=task_id, log=log, failed_try=tries)
    return found


def count(ws: Workspace, backfill: Backfill, only: Only) -> int:
    if not isinstance(only, RunState):
        return sum(grid_of(plan.schedule).count(plan.blocked) for plan in backfill.plans) if only else backfill.total
    with ws.db.read() as tx:
        return sum(backfills.count_in_state(tx, plan, only) for plan in backfill.plans)


def _unreached(plan: Plan) -> dict[PointOutcome, Spans]:
    return {PointOutcome.NOT_REACHED: plan.todo, PointOutcome.WAITING: plan.waiting, PointOutcome.BLOCKED: plan.blocked}


def _points(tx: Connection, plan: Plan, only: Only) -> Iterator[PointStatus]:
    backwards = plan.run_backwards

    def reached() -> Iterator[PointStatus]:
        for stretch in backfills.stretches(tx, plan, only):
            dates = sorted(stretch.dates(plan), reverse=backwards) if stretch.windows > 1 else [stretch.logical_date]
            for date in dates:
                yield PointStatus(plan.dag_id, date, stretch.outcome, stretch.run_id, stretch.state)

    def ahead(outcome: PointOutcome, spans: Spans) -> Iterator[PointStatus]:
        for window in grid_of(plan.schedule).windows(spans, backwards=backwards):
            yield PointStatus(plan.dag_id, window.start, outcome)

    others = [ahead(outcome, spans) for outcome, spans in _unreached(plan).items() if only in (None, outcome)]
    return heapq.merge(reached(), *others, key=lambda point: point.logical_date, reverse=backwards)


def mended(ws: Workspace, backfill_id: int) -> set[tuple[str, datetime]]:
    """Return the DAG and the date of the points that failed, and whose windows have succeeded since."""
    found = set()
    with ws.db.read() as tx:
        lineage = Lineage.load(tx)
        for plan in backfills.get(tx, backfill_id).plans:
            failed = backfills.failed_windows(tx, plan)
            succeeded = lineage.states(plan.dag_id, lineage.graph.grid(plan.dag_id).snap(failed)).of(*SUCCEEDED)
            found |= {(plan.dag_id, date) for date, _ in grid_of(plan.schedule).windows(failed) if date in succeeded}
    return found


def bars(ws: Workspace, backfill_id: int) -> list[Bar]:
    with ws.db.read() as tx:
        return [bar for plan in backfills.get(tx, backfill_id).plans for bar in _bars(tx, plan)]


def _bars(tx: Connection, plan: Plan) -> Iterator[Bar]:
    """A long plan's single windows are gathered in slices, each of which has a bar for every kind in it."""
    for outcome, spans in _unreached(plan).items():
        yield from (Bar(plan.dag_id, part, outcome) for part in spans)
    length = grid_of(plan.schedule).period(plan.last_point).end - plan.first_point
    seconds = int(length.total_seconds()) // _SLICES + 1
    width = timedelta(seconds=seconds)
    slices = set()
    is_long = plan.total > _MOST_BARS
    for stretch in backfills.sample(tx, plan, seconds) if is_long else backfills.stretches(tx, plan):
        date = stretch.logical_date
        kind = stretch.state if stretch.state and stretch.outcome in RAN else stretch.outcome
        if stretch.windows == 1 and is_long:
            slices.add((plan.first_point + (date - plan.first_point) // width * width, kind))
        else:
            (window,) = backfills.periods(plan, [stretch])
            yield Bar(plan.dag_id, window, kind, date if stretch.run_id else None)
    yield from (Bar(plan.dag_id, Window(start, start + width), kind) for start, kind in sorted(slices))
