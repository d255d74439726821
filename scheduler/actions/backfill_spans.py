"""A backfill along the time axis: what has become of each stretch of its windows, DAG by DAG."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.workspace import Workspace
from scheduler.model.instants import TICK, Window
from scheduler.model.records import Backfill
from scheduler.model.states import PointOutcome, RunState
from scheduler.rules.backfill_plan import windows_ahead
from scheduler.rules.timetables.points import timetable
from scheduler.store import backfills

_MOST_POINTS = 1000  # of one DAG, that each get a span
_SLICES = 100  # that a longer range is cut into. Each has a span for every kind of point in it.


class Span(NamedTuple):
    dag_id: str
    window: Window
    kind: str  # its run's state, or else the points' outcome
    run_at: datetime | None = None  # the logical date, if it is one point that has a run


def spans(ws: Workspace, backfill_id: int) -> list[Span]:
    with ws.db.read() as tx:
        return [span for part in backfills.parts(tx, backfills.get(tx, backfill_id)) for span in _spans(tx, part)]


def mended(ws: Workspace, backfill_id: int) -> set[tuple[str, datetime]]:
    """Return the DAG and the date of the points that failed, and whose windows have succeeded since."""
    with ws.db.read() as tx:
        parts = backfills.parts(tx, backfills.get(tx, backfill_id))
        return {(part.dag_id, date) for part in parts for date in backfills.mended_dates(tx, part)}


def _kind(outcome: PointOutcome, state: RunState | None) -> str:
    return state if state and outcome in backfills.RAN else outcome


def _spans(tx: Connection, part: Backfill) -> Iterator[Span]:
    points = timetable(part.schedule)
    end = points.window(part.last_point).end
    if part.mark_success:  # a row stands for all the points up to the next row
        rows = backfills.points(tx, part, limit=_MOST_POINTS + 1)
        if len(rows) <= _MOST_POINTS:
            for row, until in zip(rows, [row.logical_date for row in rows[1:]] + [end], strict=False):
                yield Span(part.dag_id, Window(row.logical_date, until), row.outcome)
            return
    if not part.group_id and (ahead := next(iter(windows_ahead(part)), None)):
        rest = Window(part.first_point, ahead.end) if part.run_backwards else Window(ahead.start, end)
        yield Span(part.dag_id, rest, PointOutcome.NOT_REACHED)
    if part.total <= _MOST_POINTS:
        for row in backfills.points(tx, part):
            date = row.logical_date
            yield Span(part.dag_id, points.window(date), _kind(row.outcome, row.state), date if row.run_id else None)
        return
    edges = [part.first_point + (end - part.first_point) * index / _SLICES for index in range(_SLICES + 1)]
    for start, stop in pairwise(edges):
        for outcome, state in backfills.kinds_between(tx, part, Window(start, stop - TICK)):
            yield Span(part.dag_id, Window(start, stop), _kind(outcome, state))
