"""Turns what a DAG file gives as `schedule=` into a `ScheduleSpec`."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from dateutil.relativedelta import relativedelta

from scheduler.common.assets import AssetCondition
from scheduler.common.errors import Invalid
from scheduler.common.instants import ALL_TIME
from scheduler.core.model.spec import DagSpec, ScheduleSpec
from scheduler.sdk import host
from scheduler.sdk.arguments import SEE_DOCS, in_utc, zone_name
from scheduler.sdk.assets import Asset, BaseAsset, assets_in, condition_of
from scheduler.sdk.definitions.own_timetables import asked_spec, events_spec, has_own_rule
from scheduler.sdk.definitions.timetables import AssetOrTimeSchedule, EventsTimetable, NamedTimetable
from scheduler.sdk.execution.instances import moment
from scheduler.timetables.base import Timetable
from scheduler.timetables.cron import normalise
from scheduler.timetables.points import timetable

if TYPE_CHECKING:
    from scheduler.sdk.definitions.dag import DAG

_RELATIVE = "years", "months", "days", "hours", "minutes", "seconds"
_ABSOLUTE = "month", "day", "hour", "minute", "second"
_LONGEST = timedelta(days=3660)


def asset_condition(schedule: Any) -> AssetCondition | None:
    if isinstance(schedule, AssetOrTimeSchedule):
        return schedule.condition
    return condition_of(schedule) if _has_assets(schedule) else None


def watchers(dag: "DAG") -> dict[tuple[str, str], tuple[Asset, Any]]:
    """Return the assets that it is scheduled on and their triggers, by the names of asset and watcher."""
    assets = assets_in(dag.schedule.assets if isinstance(dag.schedule, AssetOrTimeSchedule) else dag.schedule)
    return {(asset.name, one.name): (asset, one.trigger) for asset in assets for one in asset.watchers}


def timing(dag: "DAG") -> Any:
    """Return the part of the DAG's `schedule` that goes by the clock."""
    return dag.schedule.timetable if isinstance(dag.schedule, AssetOrTimeSchedule) else dag.schedule


def check_schedule(dag: "DAG") -> None:
    """Find what is wrong without running the user's timetable or loading holidays."""
    if not has_own_rule(timing(dag)):
        _by_rule(timing(dag), dag.start_date)


def schedule_spec(dag: "DAG") -> ScheduleSpec:
    given = timing(dag)
    start = dag.first_date
    spec = _asked(dag, id(given), start, dag.last_date) if has_own_rule(given) else _by_rule(given, start)
    if dag.holidays is None:
        return spec
    from scheduler.sdk.definitions.holidays import without_holidays

    return without_holidays(spec, dag.holidays, start)


@lru_cache(maxsize=64)
def _asked(dag: "DAG", timetable_id: int, start: datetime | None, end: datetime | None) -> ScheduleSpec:
    return asked_spec(timing(dag), start, end)


def _by_rule(schedule: Any, start_date: datetime | None) -> ScheduleSpec:
    if schedule is None:
        return ScheduleSpec()
    if _has_assets(schedule):
        condition = condition_of(schedule)
        return ScheduleSpec(label=str(condition) if condition else None)
    if isinstance(schedule, EventsTimetable):
        return events_spec(schedule, zone_name(start_date))
    if isinstance(schedule, NamedTimetable):
        spec = _plain(schedule.schedule, schedule.zone or zone_name(start_date))
        span = schedule.span
    else:
        spec = _plain(schedule, zone_name(start_date))
        span = 0 if host.settings().create_cron_data_intervals is False else None
    return replace(spec, span=span) if spec.repeats else spec


def _is_cron_list(schedule: Any) -> bool:
    is_list = isinstance(schedule, list | tuple | set | frozenset)
    return is_list and bool(schedule) and all(isinstance(item, str) and "://" not in item for item in schedule)


def _has_assets(schedule: Any) -> bool:
    return isinstance(schedule, BaseAsset | list | tuple | set | frozenset) and not _is_cron_list(schedule)


def _anchored(schedule: ScheduleSpec, start: datetime | None) -> ScheduleSpec:
    from scheduler.core.runs.schedule import starting_at

    return starting_at(DagSpec("", schedule, {}), start and in_utc(start)).schedule


def schedule_of(dag: "DAG") -> ScheduleSpec:
    """Return the schedule as declared. The catalog may anchor it at an earlier start date."""
    return _anchored(schedule_spec(dag), dag.first_date)


def points_of(named: NamedTimetable, start: datetime) -> Timetable:
    return timetable(_anchored(_by_rule(named, start), start))


def neighbour(dag: "DAG", at: datetime, *, later: bool) -> datetime | None:
    """Return the schedule's next point after an instant, or its last before it."""
    schedule = schedule_of(dag)
    if not schedule.repeats:
        return None
    points = timetable(schedule)
    point = points.after(in_utc(at)) if later else points.before(in_utc(at))
    return None if point in ALL_TIME else moment(point)


def _plain(schedule: Any, zone: str | int) -> ScheduleSpec:
    if _is_cron_list(schedule):
        label = "; ".join(" ".join(text.split()) for text in sorted(schedule))
        return ScheduleSpec("cron", label, zone, cron="; ".join(sorted(set(map(normalise, schedule)))))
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
    kinds = "cron text, a preset such as @daily, a timedelta, a relativedelta, a timetable, assets or None"
    raise Invalid(f"schedule {schedule!r} is not supported. Give {kinds}. {SEE_DOCS}")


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
