"""What a typed date means for one DAG."""

from datetime import UTC, datetime
from itertools import islice, takewhile

from scheduler.actions.workspace import Workspace
from scheduler.common.errors import Invalid
from scheduler.common.instants import ALL_TIME, DAY, TICK, DateRange, TypedDate
from scheduler.common.messages import Field, Message
from scheduler.core.model.spec import DagSpec
from scheduler.timetables.points import timetable, zone_of


def one_date(spec: DagSpec, typed: TypedDate) -> datetime:
    """Where a date names one run, a bare date means that day's point, if it has just one."""
    if typed.bare and spec.schedule.repeats:
        that_day = takewhile(lambda point: point < typed.at + DAY, timetable(spec.schedule).forward(typed.at))
        if len(points := list(islice(that_day, 2))) == 1:
            return points[0]
    return typed.at


def check_order(first: TypedDate | None, last: TypedDate | None) -> None:
    if first and last and first.at > last.at:
        hint = "A bare date is 00:00 UTC; add a time." if last.bare and first.at < last.at + DAY else "Swap the dates."
        raise Invalid(f"The range begins at {first.at.isoformat()}, after its end at {last.at.isoformat()}. {hint}")


def local_range(spec: DagSpec, first: TypedDate, last: TypedDate) -> DateRange:
    """Take bare dates as whole days in the DAG's zone."""

    def midnight(day: datetime) -> datetime:
        return day.replace(tzinfo=zone_of(spec.schedule)).astimezone(UTC)

    start = midnight(first.at) if first.bare else first.at
    return DateRange(start, midnight(last.at + DAY) - TICK if last.bare else last.at)


def left_out_by_bare_dates(
    spec: DagSpec, first: TypedDate | None, last: TypedDate | None, field: Field, until: datetime = ALL_TIME.end
) -> Message:
    """Return a note if bare dates leave out points of those same days in the DAG's zone, up to `until`."""
    if not (spec.schedule.repeats and (one := first or last)):
        return ()
    points, zone = timetable(spec.schedule), zone_of(spec.schedule)
    local = local_range(spec, first or one, last or one)
    note: Message = ()
    if first and (earliest := points.ceiling(local.first)) < first.at:
        fact = f"{first.at:%Y-%m-%d} means 00:00 UTC, which leaves out that day's points in {zone}"
        note = (f"{fact} from {earliest.isoformat()} on. To take them in, begin there.",)
    if last and (latest := points.floor(min(local.last, until))) > last.at:
        fact = f"{last.at:%Y-%m-%d} means 00:00 UTC, which leaves out that day's later points, up to {latest:%H:%M}."
        note += (f"{' ' if note else ''}{fact} To take them in, use ", field, f" {latest.isoformat()}")
    return note


def note_bare_dates(
    ws: Workspace, spec: DagSpec, first: TypedDate | None, last: TypedDate | None, field: Field
) -> None:
    if message := left_out_by_bare_dates(spec, first, last, field):
        ws.notify(message)
