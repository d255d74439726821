"""Turns what a DAG file gives as `schedule=` into a `ScheduleSpec`."""

from dataclasses import replace
from datetime import datetime, timedelta, tzinfo
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import pendulum
from dateutil.relativedelta import relativedelta

from scheduler.model.assets import AssetCondition
from scheduler.model.errors import Invalid
from scheduler.model.spec import DagSpec, ScheduleSpec
from scheduler.rules.timetables.cron import normalise
from scheduler.rules.timetables.points import timetable
from scheduler.sdk import host
from scheduler.sdk.arguments import SEE_DOCS, duration, in_utc, zone_name
from scheduler.sdk.assets import condition_of, names_assets
from scheduler.sdk.execution.instances import moment

if TYPE_CHECKING:
    from scheduler.sdk.definitions.dag import DAG

_RELATIVE = "years", "months", "days", "hours", "minutes", "seconds"
_ABSOLUTE = "month", "day", "hour", "minute", "second"
_LONGEST = timedelta(days=3660)


class NamedTimetable:
    """A schedule that says for itself which windows it has, whatever `create_cron_data_intervals` is."""

    def __init__(self, schedule: Any, timezone: str | tzinfo | None, span: timedelta | None) -> None:
        try:
            zone = pendulum.timezone(timezone) if isinstance(timezone, str) else timezone
        except ValueError:
            raise Invalid(f"timezone {timezone!r} is unknown. Use a name such as Europe/Berlin.") from None
        self.schedule = schedule
        self.zone = zone and zone_name(datetime(2000, 1, 1, tzinfo=zone))
        self.span = None if span is None else duration("interval", span).total_seconds()


class CronDataIntervalTimetable(NamedTimetable):
    def __init__(self, cron: str, timezone: str | tzinfo) -> None:
        super().__init__(cron, timezone, None)


class DeltaDataIntervalTimetable(NamedTimetable):
    def __init__(self, delta: timedelta | relativedelta) -> None:
        super().__init__(delta, None, None)


class CronTriggerTimetable(NamedTimetable):
    """Runs at each instant that the cron names, for the `interval` that ends there."""

    def __init__(
        self, cron: str, *, timezone: str | tzinfo, interval: timedelta = timedelta(), run_immediately: Any = False
    ) -> None:
        super().__init__(cron, timezone, interval)
        self.run_immediately = run_immediately


class DeltaTriggerTimetable(NamedTimetable):
    def __init__(self, delta: timedelta | relativedelta, *, interval: timedelta = timedelta()) -> None:
        super().__init__(delta, None, interval)


class AssetOrTimeSchedule(NamedTimetable):
    """Runs by the timetable, and also when the assets are updated. Airflow 2 calls them `datasets`."""

    def __init__(self, *, timetable: NamedTimetable, assets: Any = None, datasets: Any = None) -> None:
        if not isinstance(timetable, NamedTimetable) or isinstance(timetable, AssetOrTimeSchedule):
            raise Invalid(f"timetable is {timetable!r}. It takes a timetable, such as CronTriggerTimetable(...).")
        if assets is None and datasets is None:
            raise Invalid("AssetOrTimeSchedule needs assets=.")
        vars(self).update(vars(timetable))
        self.condition = condition_of(datasets if assets is None else assets)


def asset_condition(schedule: Any) -> AssetCondition | None:
    if isinstance(schedule, AssetOrTimeSchedule):
        return schedule.condition
    return condition_of(schedule) if names_assets(schedule) else None


def schedule_spec(schedule: Any, start_date: datetime | None) -> ScheduleSpec:
    if schedule is None:
        return ScheduleSpec()
    if names_assets(schedule):
        condition = condition_of(schedule)
        return ScheduleSpec(label=str(condition) if condition else None)
    if isinstance(schedule, NamedTimetable):
        spec = _plain(schedule.schedule, schedule.zone or zone_name(start_date))
        span = schedule.span
    else:
        spec = _plain(schedule, zone_name(start_date))
        span = 0 if host.settings().create_cron_data_intervals is False else None
    return replace(spec, span=span) if spec.repeats else spec


def schedule_of(dag: "DAG") -> ScheduleSpec:
    """Return the schedule as declared. The catalog may anchor it at an earlier start date."""
    from scheduler.rules.schedule import starting_at

    start = dag.first_date
    spec = DagSpec(dag.dag_id, schedule_spec(dag.schedule, start), {})
    return starting_at(spec, start and in_utc(start)).schedule


def neighbour(dag: "DAG", at: datetime, *, later: bool) -> datetime | None:
    """Return the schedule's next point after an instant, or its last before it."""
    schedule = schedule_of(dag)
    if not schedule.repeats:
        return None
    points = timetable(schedule)
    return moment(points.after(in_utc(at)) if later else points.before(in_utc(at)))


def _plain(schedule: Any, zone: str | int) -> ScheduleSpec:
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
        f"a relativedelta, one of the four timetables, assets or None. {SEE_DOCS}"
    )


def _calendar(step: relativedelta, zone: str | int) -> ScheduleSpec:
    parts = {name: value for name in _RELATIVE if (value := getattr(step, name))}
    parts |= {name: value for name in _ABSOLUTE if (value := getattr(step, name)) is not None}
    if step.weekday is not None and step.weekday.n in (None, 1):
        parts["weekday"] = step.weekday.weekday
    if step == relativedelta(**parts) and set(parts) <= {"hours", "minutes", "seconds"}:
        # Counted on the wall clock, two such points could fall together at a clock change.
        return _plain(timedelta(**parts), zone)
    points = [datetime(2000, 1, 31) + step * index for index in range(-25, 25)]
    if step != relativedelta(**parts) or not all(timedelta(hours=23) < b - a <= _LONGEST for a, b in pairwise(points)):
        raise Invalid(f"schedule {step!r} doesn't step forward evenly. Use cron text for it.")
    return ScheduleSpec("calendar", repr(step), zone, step=tuple(parts.items()))
