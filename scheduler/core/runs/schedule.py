"""Which window a DAG's schedule runs next, and which window a run asked for by hand gets."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import NamedTuple

from scheduler.common.instants import ALL_TIME, EPOCH, TICK, Window
from scheduler.common.limits import POINTS_IN_BACKFILL
from scheduler.core.model.records import Dag, Run, new_run
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import RunType
from scheduler.timetables.points import same_between, timetable

# More than this, and an edit from yearly to every minute would start a flood that catchup=False forbids.
MOST_WINDOWS_AFTER_EDIT = 100


class Next(NamedTuple):
    window: Window
    due: datetime
    skipped: Window | None = None  # the time that `catchup=False` passes over to get there


def starting_at(spec: DagSpec, start_date: datetime | None) -> DagSpec:
    """Set a DAG's start date, and with it the grid of a schedule that counts from there."""
    start_date = start_date and start_date.replace(microsecond=0)
    schedule = spec.schedule
    if start_date and schedule.seconds:
        # The earliest point since 1970, so that moving the start by whole steps is no change of schedule.
        schedule = replace(schedule, anchor=EPOCH + (start_date - EPOCH) % timedelta(seconds=schedule.seconds))
    elif start_date and schedule.step:
        schedule = replace(schedule, anchor=start_date)
    return replace(spec, start_date=start_date, schedule=schedule)


def next_window(dag: Dag, spec: DagSpec, now: datetime) -> Next | None:
    """Return the window that the schedule runs next, closed or not; none if it has run out."""
    if spec.schedule.kind == "once" and dag.cursor is None:
        at = spec.start_date or now.replace(microsecond=0)
        found = Next(Window(at, at), at)
    elif spec.schedule.repeats:
        found = _next_repeat(dag, spec, now)
    else:
        return None
    return None if found.window.start > (spec.end_date or ALL_TIME.end - TICK) else found


def _next_repeat(dag: Dag, spec: DagSpec, now: datetime) -> Next:
    points = timetable(spec.schedule)
    cursor = dag.cursor
    if spec.begins_at and (cursor is None or cursor < spec.begins_at):
        cursor = points.ceiling(spec.begins_at)
    latest = points.last_closed(now)
    following = points.resume(cursor or latest.start)
    is_up_to_date = following.start >= latest.start
    catches_up_on_edit = cursor and dag.catchup_until and cursor < dag.catchup_until
    window = following if spec.catchup or is_up_to_date or catches_up_on_edit else latest
    if spec.catchup_window:
        oldest_end = now - timedelta(seconds=spec.catchup_window)
        if window.end < oldest_end:
            window = points.resume(points.cursor_after(points.last_closed(oldest_end - TICK)))
    if dag.cursor and window != following:
        return Next(window, points.due(window), skipped=Window(following.start, window.start))
    return Next(window, points.due(window))


def cursor_after(spec: DagSpec, window: Window) -> datetime:
    return timetable(spec.schedule).cursor_after(window) if spec.schedule.repeats else window.end


def due_windows(dag: Dag, spec: DagSpec, now: datetime) -> Iterator[Window]:
    """Yield the closed windows that the schedule has yet to run."""
    while (found := next_window(dag, spec, now)) and found.due <= now:
        yield found.window
        dag = replace(dag, cursor=cursor_after(spec, found.window))


def coming_starts(dag: Dag, spec: DagSpec, now: datetime) -> Iterator[datetime]:
    """Yield the instants at which the schedule starts the runs that aren't due yet."""
    if spec.schedule.repeats:
        open_now = cursor_after(spec, timetable(spec.schedule).last_closed(now))
        dag = replace(dag, cursor=max(open_now, dag.cursor or open_now))
    while found := next_window(dag, spec, now):
        yield found.due
        dag = replace(dag, cursor=cursor_after(spec, found.window))


def due_span(dag: Dag, spec: DagSpec, now: datetime) -> tuple[datetime, datetime, int] | None:
    """Return the first and last logical date, and the number, of the windows that are due."""
    found = next_window(dag, spec, now)
    if not found or found.due > now:
        return None
    first = found.window.start
    if not spec.schedule.repeats:
        return first, first, 1
    points = timetable(spec.schedule)
    last = min(points.last_closed(now).start, spec.end_date or now)
    if not spec.catchup:
        last = min(last, dag.catchup_until or first)
    return first, max(first, last), 1 + points.count(first + TICK, last, POINTS_IN_BACKFILL)


def place_after_edit(dag: Dag, old: DagSpec, new: DagSpec, now: datetime) -> dict[str, datetime | None]:
    """Return the DAG's fields that say where a new schedule goes on from the old one."""
    if dag.cursor and not old.schedule.tiles and new.schedule.repeats and new.schedule.tiles:
        # A trigger timetable's cursor is no window's end, so there is nothing to join up with.
        dag = replace(dag, cursor=timetable(new.schedule).ceiling(dag.cursor))
    is_same = same_between(old.schedule, new.schedule, dag.cursor or now, now)
    return {"cursor": dag.cursor, "catchup_until": dag.catchup_until if is_same else _catchup_until(dag, old, new, now)}


def _catchup_until(dag: Dag, old: DagSpec, new: DagSpec, now: datetime) -> datetime | None:
    """Return how far a new schedule must catch up so that the old one's open window isn't lost."""
    if not (dag.cursor and old.schedule.repeats and new.schedule.repeats) or not new.schedule.tiles:
        return None
    if timetable(old.schedule).after(dag.cursor) <= now and not (dag.catchup_until and dag.cursor < dag.catchup_until):
        return None  # it was behind already, and that time is skipped like any outage
    closed = timetable(new.schedule).count(dag.cursor + TICK, now, MOST_WINDOWS_AFTER_EDIT)
    return now if closed <= MOST_WINDOWS_AFTER_EDIT else None


def manual_run(spec: DagSpec, logical_date: datetime, now: datetime) -> Run:
    """On a point, the run gets that point's window and waits for it to close."""
    window, on_point = Window(logical_date, logical_date), False
    if spec.schedule.repeats:
        points = timetable(spec.schedule)
        on_point = points.floor(logical_date) == logical_date
        window = points.window(logical_date) if on_point else points.window_by(logical_date)
    run = new_run(spec.dag_id, RunType.MANUAL, window, logical_date=logical_date)
    run.on_point = on_point
    run.run_after = max(now, timetable(spec.schedule).due(window) if on_point else window.end)
    return run
