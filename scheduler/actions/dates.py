"""What a typed date means for one DAG."""

from datetime import datetime
from itertools import islice, takewhile

from scheduler.actions.workspace import Workspace
from scheduler.model.errors import Invalid
from scheduler.model.instants import DAY, TICK, TypedDate
from scheduler.model.messages import Field, Message
from scheduler.model.spec import DagSpec
from scheduler.rules.timetables.points import timetable


def one_date(spec: DagSpec, typed: TypedDate) -> datetime:
    """Where a date names one run, a bare date means that day's point, if it has just one."""
    if typed.bare and spec.schedule.repeats:
        that_day = takewhile(lambda point: point < typed.at + DAY, timetable(spec.schedule).forward(typed.at))
        if len(points := list(islice(that_day, 2))) == 1:
            return points[0]
    return typed.at


def check_order(first: TypedDate | None, last: TypedDate | None) -> None:
    if first and last and first.at > last.at:
        raise Invalid(
            f"The range begins at {first.at.isoformat()}, after its end at {last.at.isoformat()}. "
            + ("A bare date is 00:00 UTC; add a time." if last.bare and first.at < last.at + DAY else "Swap the dates.")
        )


def left_out_by_bare_date(spec: DagSpec, last: TypedDate | None, field: Field) -> Message:
    """Return a note if a bare end date leaves out later points of that same day."""
    if not (last and last.bare and spec.schedule.repeats):
        return ()
    latest = timetable(spec.schedule).floor(last.at + DAY - TICK)
    if latest <= last.at:
        return ()
    fact = f"{last.at:%Y-%m-%d} means 00:00 UTC, which leaves out that day's later points, up to {latest:%H:%M}."
    return f"{fact} To take them in, use ", field, f" {latest.isoformat()}"


def note_bare_date(ws: Workspace, spec: DagSpec, last: TypedDate | None, field: Field) -> None:
    if message := left_out_by_bare_date(spec, last, field):
        ws.notify(message)
