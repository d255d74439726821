"""Asks a user's own timetable for its windows, so that they can be stored as data."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import pendulum
from dateutil.relativedelta import relativedelta

from scheduler.common.errors import Invalid
from scheduler.common.instants import utcnow
from scheduler.common.limits import LISTED_AHEAD, LISTED_IN_ALL
from scheduler.core.model.spec import ScheduleSpec
from scheduler.sdk.arguments import in_utc, instant, zone_name
from scheduler.sdk.definitions.timetables import DagRunInfo, EventsTimetable, NamedTimetable, TimeRestriction, Timetable
from scheduler.timetables.listed import Entry, pack

_ASKED = "next_dagrun_info", "next_dagrun_info_v2"
_AIRFLOWS_PRIVATE = "_get_next", "_get_prev", "_align_to_next", "_align_to_prev", "_skip_to_latest"
# A list is cut at a multiple of this, so that it doesn't change each time that the file is read.
_STEP = LISTED_AHEAD // 2


def has_own_rule(schedule: Any) -> bool:
    if not isinstance(schedule, Timetable):
        return False
    kind = type(schedule)
    for name in _AIRFLOWS_PRIVATE:
        if isinstance(schedule, NamedTimetable) and hasattr(kind, name):
            raise Invalid(f"{kind.__name__} has {name}, which only Airflow calls. Override next_dagrun_info instead.")
    if isinstance(schedule, NamedTimetable | EventsTimetable):
        return any(getattr(kind, name).__module__ != Timetable.__module__ for name in _ASKED)
    return True


def events_spec(events: EventsTimetable, zone: str | int) -> ScheduleSpec:
    listed = pack(Entry(date, date, date) for date in events.event_dates)
    span = None if events.restrict_to_events else 0
    return ScheduleSpec("listed", events.description, zone, span=span, listed=listed)


def asked_spec(timetable: Timetable, start: datetime | None, end: datetime | None) -> ScheduleSpec:
    """List the windows from the DAG's start until a year past this month's end."""
    if not start:
        raise Invalid(f"The timetable {type(timetable).__name__} needs a start_date on its DAG, to list windows from.")
    timetable.validate()
    now = utcnow()
    horizon = datetime(now.year, now.month, 1, tzinfo=UTC) + relativedelta(months=13)
    entries: list[Entry] = []
    ahead = 0
    known_until = end and in_utc(end)
    for entry in _entries(timetable, TimeRestriction(_as_given(start), end and _as_given(end), catchup=True)):
        entries.append(entry)
        ahead += entry.due > now
        if entry.start >= horizon or (ahead >= _STEP and len(entries) % _STEP == 0):
            known_until = entry.start
            break
    dropped = max(len(entries) - LISTED_IN_ALL + _STEP - 1, 0) // _STEP * _STEP
    known_from = entries[dropped].start if dropped else in_utc(start)
    spec = ScheduleSpec("listed", str(timetable.summary), zone_name(start), listed=pack(entries[dropped:]))
    return replace(spec, known_from=known_from, known_until=known_until)


def _as_given(at: datetime) -> pendulum.DateTime:
    return pendulum.instance(in_utc(at)).in_timezone("UTC")


def _entries(timetable: Timetable, restriction: TimeRestriction) -> Iterator[Entry]:
    name = f"The timetable {type(timetable).__name__}"
    info: DagRunInfo | None = None
    last: Entry | None = None
    while (info := timetable.next_dagrun_info_v2(last_dagrun_info=info, restriction=restriction)) is not None:
        if not isinstance(info, DagRunInfo) or not info.data_interval:
            raise Invalid(f"{name} returned {info!r:.80}. It must return a DagRunInfo with a data_interval, or None.")
        given = (instant("a timetable's date", value) for value in (*info.data_interval, info.run_after))
        entry = Entry(*(in_utc(value) for value in given if value))
        if entry.end < entry.start:
            raise Invalid(f"{name} gave a window that ends at {entry.end.isoformat()}, before it starts.")
        if last and (entry.start <= last.start or entry.end < last.end or entry.due < last.due):
            raise Invalid(
                f"{name} doesn't move forward: after the window at {last.start.isoformat()}, "
                f"it gave the one at {entry.start.isoformat()}, due at {entry.due.isoformat()}."
            )
        yield (last := entry)
