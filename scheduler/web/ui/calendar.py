"""Lays a DAG's windows out as a calendar, by the clocks of one zone. Zoomed out, one cell may hold many windows."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from itertools import dropwhile
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from scheduler.actions import history, versions
from scheduler.actions.workspace import Workspace
from scheduler.common.instants import ALL_TIME, TICK, DateRange, Window
from scheduler.common.records import DagVersion
from scheduler.core.model.records import Dag
from scheduler.core.model.spec import DagSpec
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.state import SUCCEEDED, WindowState

MOST_WINDOWS = 9000  # a year of hours, or a month of five minutes
_OUTSIDE = "unscheduled"  # before the DAG's start_date or after its end_date, where no run is no gap
_OUTDATED = "outdated"
_MIXED = "mixed"  # a cell that is partly missing
_TELLING = (
    "failed",
    "running",
    "queued",
    WindowState.MISSING,
    "partial",
    "stale",
    _OUTDATED,
    "marked",
    "success",
    _OUTSIDE,
)
_UNITS = "year", "month", "day", "hour", "minute", "second", "microsecond"


class Zoom(NamedTuple):
    row: str  # the unit of time that a row spans. A cell spans the next smaller one.
    cell: timedelta
    columns: range
    label: str
    title: str


ZOOMS = {
    "year": Zoom("month", timedelta(days=1), range(1, 32), "%b %Y", "%b %Y"),
    "month": Zoom("day", timedelta(hours=1), range(24), "%a %d", "%B %Y"),
    "day": Zoom("hour", timedelta(minutes=1), range(60), "%H:%M", "%d %B %Y"),
    "hour": Zoom("minute", timedelta(seconds=1), range(60), "%H:%M", "%d %B %Y, %H:00"),
}


class Cell(NamedTuple):
    state: str
    first: datetime
    last: datetime
    summary: str
    has_run: bool
    is_in_range_run: bool
    version: int | None  # the number of the oldest that made any of its windows


class Row(NamedTuple):
    start: datetime
    label: str
    cells: list[Cell | None]
    holidays: set[int]  # the places of the cells that lie on one


@dataclass
class Calendar:
    zoom: str
    offered: list[str]
    finer: str | None  # the zoom that a cell with many windows leads to
    at: datetime
    title: str
    columns: range
    rows: list[Row]
    totals: Counter[str]
    earlier: datetime | None
    later: datetime | None
    versions: list[tuple[int, DagVersion]]  # that made these windows, each with its number

    @property
    def cells(self) -> list[Cell]:
        return [cell for row in self.rows for cell in row.cells if cell]


def _floor(at: datetime, unit: str) -> datetime:
    least: dict[str, Any] = {name: int(name in ("month", "day")) for name in _UNITS[_UNITS.index(unit) + 1 :]}
    return at.replace(**least)


def _steps(unit: str, count: int = 1) -> relativedelta:
    return relativedelta(**{f"{unit}s": count})  # type: ignore[arg-type]


def _on_clock(at: datetime, zone: tzinfo) -> datetime:
    return at.astimezone(zone).replace(tzinfo=None, fold=0)


def _is_repeated(local: datetime) -> bool:
    return bool(local.fold) and local.utcoffset() != local.replace(fold=0).utcoffset()


def _instant(on_clock: datetime, zone: tzinfo) -> datetime:
    return on_clock.replace(tzinfo=zone).astimezone(UTC)


def _span(zoom: str, on_clock: datetime) -> tuple[datetime, datetime]:
    start = _floor(on_clock, "month") - _steps("month", 11) if zoom == "year" else _floor(on_clock, zoom)
    return start, start + _steps(zoom)


def _dates(zoom: str, on_clock: datetime, zone: tzinfo) -> Window:
    start, end = _span(zoom, on_clock)
    return Window(_instant(start, zone), _instant(end, zone) - TICK)


def calendar(
    ws: Workspace, dag: Dag, spec: DagSpec, zoom: str | None, at: datetime | None, zone: tzinfo
) -> Calendar | None:
    closed, begins = history.last_closed(ws, spec), spec.begins_at
    if closed in ALL_TIME:
        return None
    at = min(at or spec.end_date or closed, closed)
    shown = _on_clock(at, zone)
    sizes = ((name, history.count_points(spec, *_dates(name, shown, zone), MOST_WINDOWS)) for name in ZOOMS)
    widest = next((name for name, size in sizes if size <= MOST_WINDOWS), "hour")
    names = list(dropwhile(lambda name: name != widest, ZOOMS))
    zoom = zoom if zoom in names else names[0]
    (start, end), dates, how = _span(zoom, shown), _dates(zoom, shown, zone), ZOOMS[zoom]

    spans = grid_of(spec.schedule).between(dates.start, min(dates.end, closed))
    older = history.outdated_among(ws, dag.dag_id, spans)
    stored = history.windows_in_runs(ws, dag.dag_id, DateRange(*dates))
    records = {one.version: (number, one) for number, one in enumerate(versions.records_of(ws, dag.dag_id), 1)}
    in_runs = {date: (count, records[key][0] if key in records else None) for date, (count, key) in stored.items()}
    inside: dict[tuple[int, int], list[tuple[datetime, str]]] = defaultdict(list)  # by place, and by fold
    for point, state in history.states_of(ws, spec, spans):
        unplanned = state == WindowState.MISSING and not (begins or point) <= point <= (spec.end_date or point)
        said = (
            _OUTSIDE
            if unplanned
            else _OUTDATED
            if older and state in SUCCEEDED and state != WindowState.STALE and point in older
            else state
        )
        local = point.astimezone(zone)
        inside[
            (local.replace(tzinfo=None) - start) // how.cell,
            local.fold if zoom != "year" and _is_repeated(local) else 0,
        ].append((point, said))
    holidays = set((spec.schedule.holidays or "").split())
    rows, row = [], start
    while row < end and row <= _on_clock(ws.now(), zone):
        places = range(*((edge - start) // how.cell for edge in (row, row + _steps(how.row))))
        cells, again = ([_cell(inside.get((index, fold), []), in_runs) for index in places] for fold in (0, 1))
        off = {n for n in range(len(cells)) if holidays and f"{row + how.cell * n:%Y-%m-%d}" in holidays}
        if off or any(cells):
            rows.append(Row(_instant(row, zone), f"{row:{how.label}}", cells, off))
        if first := next(filter(None, again), None):  # The clocks went back.
            rows.append(Row(first.first, "again", again, set()))
        row += _steps(how.row)
    rows = list(dropwhile(lambda row: all(cell.state == _OUTSIDE for cell in row.cells if cell), rows)) or rows

    is_crowded = any(len(windows) > 1 for windows in inside.values())
    finer = next(iter(names[names.index(zoom) + 1 :]), None) if is_crowded else None
    title = f"{start:{how.title}}"
    if zoom == "year" and rows:
        title = " to ".join(dict.fromkeys([rows[0].label, rows[-1].label]))
    since = rows[0].start if rows else dates.start
    totals = Counter(state for windows in inside.values() for point, state in windows if point >= since)
    earliest = min(filter(None, [begins, history.first_date(ws, dag.dag_id)]), default=ALL_TIME.start)
    earlier = dates.start - TICK if earliest < dates.start else None
    later = min(_instant(end + _steps(zoom), zone) - TICK, closed) if dates.end < closed else None
    offered = names[: names.index(finer or zoom) + 1]
    used = sorted(records[key] for key in {key for _, key in stored.values()} if key in records)
    return Calendar(zoom, offered, finer, at, title, how.columns, rows, totals, earlier, later, used)


def _cell(windows: list[tuple[datetime, str]], in_runs: Mapping[datetime, tuple[int, int | None]]) -> Cell | None:
    if not windows:
        return None
    counts, first, last = Counter(state for _, state in windows), windows[0][0], windows[-1][0]
    state = min(counts, key=_TELLING.index)
    summary = ", ".join(f"{count} {name}" for name, count in counts.items()) if len(windows) > 1 else state
    if is_in_range := first in in_runs and in_runs[first][0] > 1:
        summary += f", in a run of {in_runs[first][0]:,} windows"
    version = min(filter(None, (in_runs[point][1] for point, _ in windows if point in in_runs)), default=None)
    is_mixed = state == WindowState.MISSING and not counts.keys().isdisjoint([*SUCCEEDED, _OUTDATED])
    return Cell(_MIXED if is_mixed else state, first, last, summary, first in in_runs, is_in_range, version)
