"""Turns what a DAG file gives as `schedule=` into a `ScheduleSpec`."""

from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from dateutil.relativedelta import relativedelta

from scheduler.authoring.arguments import SEE_DOCS, zone_name
from scheduler.model.errors import Invalid
from scheduler.model.spec import ScheduleSpec
from scheduler.rules.cron import normalise

_RELATIVE = "years", "months", "days", "hours", "minutes", "seconds"
_ABSOLUTE = "month", "day", "hour", "minute", "second"
_LONGEST = timedelta(days=3660)


def schedule_spec(schedule: Any, start_date: datetime | None) -> ScheduleSpec:
    if schedule is None:
        return ScheduleSpec()
    zone = zone_name(start_date)
    if isinstance(schedule, str):
        label = " ".join(schedule.split())
        if label.lower() == "@once":
            return ScheduleSpec("once", label, zone)
        if label.lower() in ("none", "@none", ""):
            raise Invalid(f"schedule {schedule!r} is text. For manual runs only, write schedule=None without quotes.")
        return ScheduleSpec("cron", label, zone, cron=normalise(label))
    if isinstance(schedule, timedelta) and any(getattr(schedule, name, None) for name in ("years", "months")):
        # pendulum's durations count months by the calendar.
        exact = {name: getattr(schedule, name) for name in ("years", "months", "weeks", "hours", "minutes")}
        schedule = relativedelta(**exact, days=getattr(schedule, "remaining_days", 0))
    if isinstance(schedule, timedelta):
        plain = timedelta(seconds=schedule.total_seconds())
        if not timedelta(seconds=1) <= plain <= _LONGEST:
            raise Invalid(f"schedule {schedule!r} must be from one second to ten years long.")
        return ScheduleSpec("delta", str(plain), zone, seconds=plain.total_seconds())
    if isinstance(schedule, relativedelta):
        return _calendar(schedule, zone)
    raise Invalid(
        f"schedule {schedule!r} is not supported. Give cron text, a preset such as @daily, a timedelta, "
        f"a relativedelta or None. {SEE_DOCS}"
    )


def _calendar(step: relativedelta, zone: str | int) -> ScheduleSpec:
    parts = {name: value for name in _RELATIVE if (value := getattr(step, name))}
    parts |= {name: value for name in _ABSOLUTE if (value := getattr(step, name)) is not None}
    if step.weekday is not None and step.weekday.n in (None, 1):
        parts["weekday"] = step.weekday.weekday
    if step == relativedelta(**parts) and set(parts) <= {"hours", "minutes", "seconds"}:
        # Counted on the wall clock, two such points could fall together at a clock change.
        return schedule_spec(timedelta(**parts), None)
    points = [datetime(2000, 1, 31) + step * index for index in range(-25, 25)]
    if step != relativedelta(**parts) or not all(timedelta(hours=23) < b - a <= _LONGEST for a, b in pairwise(points)):
        raise Invalid(f"schedule {step!r} doesn't step forward evenly. Use cron text for it.")
    return ScheduleSpec("calendar", repr(step), zone, step=tuple(parts.items()))
