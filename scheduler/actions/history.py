"""A DAG's closed windows: what became of each, and where the gaps are."""

from datetime import datetime
from typing import NamedTuple

from scheduler.actions.backfill.steer import overlap_error
from scheduler.actions.dates import check_order, note_bare_dates
from scheduler.actions.versions import why_outdated
from scheduler.actions.workspace import Workspace
from scheduler.common.errors import Invalid
from scheduler.common.instants import DateRange, TypedDate
from scheduler.common.limits import POINTS_IN_BACKFILL
from scheduler.common.messages import Field, NewBackfill, See, counted
from scheduler.common.waits import Outdated, Root
from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.choose import Chooser
from scheduler.core.model.spans import Spans
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import CauseKind, RunType
from scheduler.core.windows import changes, outdated
from scheduler.core.windows import store as windows
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.staleness import Staleness
from scheduler.core.windows.state import GAPS, IN_FLIGHT, WindowState
from scheduler.store import listing
from scheduler.timetables.points import timetable


class Gap(NamedTuple):
    kind: WindowState
    from_date: datetime
    to_date: datetime
    windows: int
    roots: list[Root]  # why it is stale


class Gaps(NamedTuple):
    found: list[Gap]
    remedy: NewBackfill | None  # the one backfill that ends them all
    outdated: Outdated | None = None


def _closed_windows(
    ws: Workspace, dag_id: str, first: TypedDate | None, last: TypedDate | None
) -> tuple[DagSpec, Spans]:
    """The default range is all that the DAG is or was meant to run."""
    check_order(first, last)
    _, spec = ws.dag(dag_id)
    if not spec.schedule.repeats:
        instead = " Instead, ", See("runs", dag_id), "."
        raise Invalid(f"DAG {dag_id!r} has no repeating schedule, so it has no windows.", *instead)
    note_bare_dates(ws, spec, first, last, Field.TO_DATE)
    closed = last_closed(ws, spec)
    end = min(closed, last.at if last else spec.end_date or closed)
    start = first.at if first else spec.begins_at or first_date(ws, dag_id) or closed
    if count_points(spec, start, end, POINTS_IN_BACKFILL) > POINTS_IN_BACKFILL:
        fact = f"There are over {POINTS_IN_BACKFILL:,} windows since {start:%Y-%m-%d}."
        raise Invalid(fact, " Give a later ", Field.FROM_DATE, ".")
    return spec, grid_of(spec.schedule).between(start, end)


def window_states(
    ws: Workspace, dag_id: str, first: TypedDate | None = None, last: TypedDate | None = None
) -> list[tuple[datetime, WindowState]]:
    return states_of(ws, *_closed_windows(ws, dag_id, first, last))


def outdated_among(ws: Workspace, dag_id: str, spans: Spans) -> Spans:
    with ws.db.read() as tx:
        return outdated.windows_of(Lineage.load(tx), dag_id, spans)


def states_of(ws: Workspace, spec: DagSpec, spans: Spans) -> list[tuple[datetime, WindowState]]:
    with ws.db.read() as tx:
        states = Staleness(Lineage.load(tx), spec.dag_id).states(spec.dag_id, spans)
    return [(window.start, state) for window, state in states.each(grid_of(spec.schedule))]


def last_closed(ws: Workspace, spec: DagSpec) -> datetime:
    return timetable(spec.schedule).last_closed(ws.now()).start


def count_points(spec: DagSpec, first: datetime, last: datetime, limit: int) -> int:
    """Count the points in a range, but stop soon after `limit`."""
    return timetable(spec.schedule).count(first, last, limit)


def windows_in_runs(ws: Workspace, dag_id: str, dates: DateRange) -> dict[datetime, tuple[int, str | None]]:
    with ws.db.read() as tx:
        return listing.windows_in_runs(tx, dag_id, dates)


def first_date(ws: Workspace, dag_id: str) -> datetime | None:
    with ws.db.read() as tx:
        return listing.first_date(tx, dag_id)


def find_gaps(ws: Workspace, dag_id: str, first: TypedDate | None = None, last: TypedDate | None = None) -> Gaps:
    spec, spans = _closed_windows(ws, dag_id, first, last)
    grid = grid_of(spec.schedule)
    with ws.db.read() as tx:
        chooser = Chooser(Lineage.load(tx), ws.now())
        states = chooser.staleness.states(dag_id, spans)
        if in_flight := grid.count(states.of(*IN_FLIGHT)):
            ws.note(f"{counted(in_flight, 'window is', 'windows are')} in flight, and not listed.")
        found = [gap(chooser, dag_id, Spans([part]), kind) for part, kind in states.stretches() if kind in GAPS]
        if any(root.kind == CauseKind.FAILED_TASK for one in found for root in one.roots):
            ws.note("If a task's failure does no harm, as before a fallback, mark that task as a success.")
        if found and not spec.allows(RunType.BACKFILL):
            ws.note(f"{dag_id} allows no backfills, by its allowed_run_types. Clear its runs, or accept what is stale.")
        for other in backfills.open_plans(tx, dag_id):
            if found and other.overlaps(found[0].from_date, found[-1].to_date):
                ws.notify(overlap_error(other).message)
        return Gaps(found, chooser.remedy(dag_id, states), why_outdated(chooser.lineage, dag_id, spans))


def gap(chooser: Chooser, dag_id: str, spans: Spans, kind: WindowState) -> Gap:
    grid = chooser.lineage.graph.grid(dag_id)
    roots = chooser.staleness.roots(dag_id, spans) if kind == WindowState.STALE else []
    return Gap(kind, *grid.bounds(spans), grid.count(spans), roots)


class Accepted(NamedTuple):
    dag_id: str
    outdated: int
    stale: int


def accept(ws: Workspace, dag_id: str, first: TypedDate | None, last: TypedDate | None, note: str | None) -> Accepted:
    """Let the windows that have succeeded stand as they are. With no dates, that is all of them."""
    spec, spans = _closed_windows(ws, dag_id, first, last)
    grid = grid_of(spec.schedule)
    with ws.change(dag_id) as tx:
        lineage = Lineage.load(tx)
        if dates := windows.dates(tx, dag_id):  # Some may lie outside the DAG's own dates.
            spans |= grid.between(first.at if first else dates.first, min(last.at if last else dates.last, dates.last))
        states = Staleness(lineage, dag_id).states(dag_id, spans)
        old, stale = outdated.windows_of(lineage, dag_id, spans), states.of(WindowState.STALE)
        if old or stale:
            let_stand(ws, lineage, dag_id, old | stale, note)
        else:
            ws.note("No window there is outdated or stale.")
    return Accepted(dag_id, grid.count(old), grid.count(stale))


def let_stand(ws: Workspace, lineage: Lineage, dag_id: str, spans: Spans, note: str | None) -> None:
    changes.note_accepted(lineage, dag_id, spans)
    grid = lineage.graph.grid(dag_id)
    since, until = (date.isoformat() for date in grid.bounds(spans))
    ws.record(lineage.tx, "dags accept", dag_id, f"{counted(grid.count(spans), 'window')}, {since} to {until}", note)
