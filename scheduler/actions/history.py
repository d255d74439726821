"""A DAG's closed windows: what became of each, and where the gaps are."""

from collections.abc import Iterator
from datetime import datetime

from scheduler.actions.backfills import overlap_error
from scheduler.actions.dates import check_order, note_bare_date
from scheduler.actions.workspace import Workspace
from scheduler.model.errors import Invalid
from scheduler.model.instants import TypedDate, Window
from scheduler.model.limits import POINTS_IN_BACKFILL
from scheduler.model.messages import Field, NewBackfill, See
from scheduler.model.records import Dag
from scheduler.model.spec import DagSpec
from scheduler.model.states import OPEN_RUN, Reprocess, RunState
from scheduler.rules import gaps
from scheduler.rules.timetables.points import timetable
from scheduler.store import backfills, runs, windows


def window_states(
    ws: Workspace, dag_id: str, first: TypedDate | None = None, last: TypedDate | None = None
) -> list[tuple[datetime, str]]:
    """Return the closed windows' points and states. The default range is all that the DAG is or was meant to run."""
    check_order(first, last)
    dag, spec = ws.dag(dag_id)
    if not spec.schedule.repeats:
        raise Invalid(
            f"DAG {dag_id!r} has no repeating schedule, so it has no windows. Instead, ", See("runs", dag_id), "."
        )
    note_bare_date(ws, spec, last, Field.TO_DATE)
    closed = last_closed(ws, spec)
    end = min(closed, last.at if last else spec.end_date or closed)
    start = first.at if first else spec.begins_at or first_date(ws, dag_id) or closed
    if count_points(spec, start, end, POINTS_IN_BACKFILL) > POINTS_IN_BACKFILL:
        raise Invalid(
            f"There are over {POINTS_IN_BACKFILL:,} windows since {start:%Y-%m-%d}. Give a later ", Field.FROM_DATE, "."
        )
    return states_between(ws, dag, spec, start, end)[0]


def last_closed(ws: Workspace, spec: DagSpec) -> datetime:
    return timetable(spec.schedule).last_closed(ws.now()).start


def count_points(spec: DagSpec, first: datetime, last: datetime, limit: int) -> int:
    """Count the points in a range, but stop soon after `limit`."""
    return timetable(spec.schedule).count(first, last, limit)


def states_between(
    ws: Workspace, dag: Dag, spec: DagSpec, first: datetime, last: datetime
) -> tuple[list[tuple[datetime, str]], set[datetime]]:
    """Return the points in the range with their states, and the logical dates that have a run."""
    with ws.db.read() as tx:
        found = windows.outline(tx, dag, Window(first, timetable(spec.schedule).after(last)))
    return list(gaps.window_states(spec.schedule, first, last, found)), {run.logical_date for run in found}


def in_range_runs(ws: Workspace, dag_id: str, dates: Window) -> dict[datetime, int]:
    with ws.db.read() as tx:
        return windows.in_range_runs(tx, dag_id, dates)


def first_date(ws: Workspace, dag_id: str) -> datetime | None:
    with ws.db.read() as tx:
        return runs.first_date(tx, dag_id)


def find_gaps(
    ws: Workspace, dag_id: str, first: TypedDate | None = None, last: TypedDate | None = None
) -> list[gaps.Gap]:
    states = window_states(ws, dag_id, first, last)
    if in_flight := sum(state in OPEN_RUN for _, state in states):
        ws.note(f"{in_flight} window(s) have a run in flight, and are not listed.")
    found = list(gaps.gaps(states))
    with ws.db.read() as tx:
        for other in backfills.search(tx, dag_id, only_open=True):
            if found and other.overlaps(found[0].from_date, found[-1].to_date):
                ws.notify(overlap_error(other).message)
    return found


def filling_backfills(dag_id: str, found: list[gaps.Gap]) -> Iterator[NewBackfill]:
    """Yield a backfill that fills the gaps, and one that reruns what is stale. Both leave the rest alone."""
    if unfilled := [gap for gap in found if gap.kind != gaps.STALE]:
        reprocess = Reprocess.FAILED if any(gap.kind == RunState.FAILED for gap in found) else Reprocess.NONE
        yield NewBackfill(dag_id, unfilled[0].from_date, unfilled[-1].to_date, reprocess)
    if stale := [gap for gap in found if gap.kind == gaps.STALE]:
        yield NewBackfill(dag_id, stale[0].from_date, stale[-1].to_date, Reprocess.STALE)
