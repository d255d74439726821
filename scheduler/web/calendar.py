"""Lays a DAG's windows out as a calendar, in UTC. Zoomed out, one cell may hold many windows."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from scheduler.actions import history
from scheduler.actions.workspace import Workspace
from scheduler.model.instants import ALL_TIME, TICK
from scheduler.model.records import Dag
from scheduler.model.spec import DagSpec

MOST_WINDOWS = 9000  # a year of hours, or a month of five minutes
_OUTSIDE = "unscheduled"  # before the DAG's start_date or after its end_date, where no run is no gap
_TELLING = "failed", "running", "queued", "missing", "partial", "stale", "marked", "success", _OUTSIDE
_UNITS = "year", "month", "day", "hour", "minute", "second", "microsecond"


class Zoom(NamedTuple):
    row: str  # the unit of time that a row spans. A cell spans the next smaller one.
    cell: timedelta
    cells: int
    columns: range
    label: str
    title: str


ZOOMS = {
    "year": Zoom("month", timedelta(days=1), 366, range(1, 32), "%b %Y", "%b %Y"),
    "month": Zoom("day", timedelta(hours=1), 744, range(24), "%a %d", "%B %Y"),
    "day": Zoom("hour", timedelta(minutes=1), 1440, range(60), "%H:%M", "%d %B %Y"),
    "hour": Zoom("minute", timedelta(seconds=1), 3600, range(60), "%H:%M", "%d %B %Y, %H:00"),
}


class Cell(NamedTuple):
    state: str
    first: datetime
    last: datetime
    summary: str
    has_run: bool


@dataclass
class Calendar:
    zoom: str
    offered: list[str]
    at: datetime
    title: str
    columns: range
    rows: list[tuple[datetime, str, list[Cell | None]]]
    totals: Counter[str]
    earlier: datetime
    later: datetime | None


def _floor(at: datetime, unit: str) -> datetime:
    least: dict[str, Any] = {name: int(name in ("month", "day")) for name in _UNITS[_UNITS.index(unit) + 1 :]}
    return at.replace(**least)


def _steps(unit: str, count: int = 1) -> relativedelta:
    return relativedelta(**{f"{unit}s": count})  # type: ignore[arg-type]


def _span(zoom: str, at: datetime) -> tuple[datetime, datetime]:
    start = _floor(at, "month") - _steps("month", 11) if zoom == "year" else _floor(at, zoom)
    return start, start + _steps(zoom)


def calendar(ws: Workspace, dag: Dag, spec: DagSpec, zoom: str | None, at: datetime | None) -> Calendar | None:
    closed, begins = history.last_closed(ws, spec), spec.begins_at
    if closed in ALL_TIME:
        return None
    at = min(at or spec.end_date or closed, closed)
    sizes = {name: history.count_points(spec, *_span(name, at), MOST_WINDOWS) for name in ZOOMS}
    offered = [name for name, size in sizes.items() if size <= MOST_WINDOWS]
    finest = next((name for name in offered if sizes[name] <= ZOOMS[name].cells + 1), offered[-1])
    offered = offered[: offered.index(finest) + 1]
    zoom = zoom if zoom in offered else offered[0]
    (start, end), how = _span(zoom, at), ZOOMS[zoom]

    states, with_run = history.states_between(ws, dag, spec, start, min(end - TICK, closed))
    inside: dict[int, list[tuple[datetime, str]]] = defaultdict(list)
    for point, state in states:
        unplanned = state == "missing" and not (begins or point) <= point <= (spec.end_date or point)
        inside[(point - start) // how.cell].append((point, _OUTSIDE if unplanned else state))
    rows, row = [], start
    while row < end and row <= closed:
        first, last = ((edge - start) // how.cell for edge in (row, row + _steps(how.row)))
        rows.append((row, f"{row:{how.label}}", [_cell(inside[index], with_run) for index in range(first, last)]))
        row += _steps(how.row)
    title = f"{start:{how.title}} to {at:{how.title}}" if zoom == "year" else f"{start:{how.title}}"
    totals = Counter(state for windows in inside.values() for _, state in windows)
    later = min(end + _steps(zoom) - TICK, closed) if end <= closed else None
    return Calendar(zoom, offered, at, title, how.columns, rows, totals, start - TICK, later)


def _cell(windows: list[tuple[datetime, str]], with_run: set[datetime]) -> Cell | None:
    if not windows:
        return None
    counts, first, last = Counter(state for _, state in windows), windows[0][0], windows[-1][0]
    state = min(counts, key=_TELLING.index)
    summary = ", ".join(f"{count} {name}" for name, count in counts.items()) if len(windows) > 1 else state
    return Cell(
        "partial" if state == "missing" and counts["success"] else state, first, last, summary, first in with_run
    )
