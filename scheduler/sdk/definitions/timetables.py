"""Airflow's timetables, and the base of a user's own."""

from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo
from typing import Any, NamedTuple, Self

import pendulum
from dateutil.relativedelta import relativedelta

from scheduler.common.errors import Invalid
from scheduler.common.instants import Window
from scheduler.sdk.arguments import duration, in_utc, instant, zone_name
from scheduler.sdk.assets import condition_of


class DataInterval(NamedTuple):
    start: datetime
    end: datetime

    @classmethod
    def exact(cls, at: datetime) -> Self:
        return cls(at, at)


class TimeRestriction(NamedTuple):
    earliest: datetime | None
    latest: datetime | None
    catchup: bool


class DagRunInfo(NamedTuple):
    run_after: datetime
    data_interval: DataInterval
    partition_date: None = None
    partition_key: None = None

    @classmethod
    def exact(cls, at: datetime) -> Self:
        return cls(at, DataInterval(at, at))

    @classmethod
    def interval(cls, start: datetime, end: datetime) -> Self:
        return cls(end, DataInterval(start, end))

    @property
    def logical_date(self) -> datetime:
        return self.data_interval.start


class Timetable:
    """A subclass is asked for its windows, one after another, while the DAG file is read."""

    description = ""

    @property
    def summary(self) -> str:
        return type(self).__name__

    def validate(self) -> None:
        """Raise if the timetable's arguments are wrong."""

    def serialize(self) -> dict[str, Any]:
        return {}

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        raise Invalid(f"The timetable {type(self).__name__} has no next_dagrun_info of its own.")

    def next_dagrun_info_v2(
        self, *, last_dagrun_info: DagRunInfo | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        last = last_dagrun_info.data_interval if last_dagrun_info else None
        return self.next_dagrun_info(last_automated_data_interval=last, restriction=restriction)


class EventsTimetable(Timetable):
    """Runs at each of the instants, with a window of no length."""

    def __init__(
        self,
        event_dates: Iterable[datetime],
        restrict_to_events: bool = False,
        presorted: bool = False,
        description: str | None = None,
    ) -> None:
        if isinstance(event_dates, str | datetime):
            raise Invalid(f"event_dates is {event_dates!r}. It takes a list of datetimes.")
        given = (instant("event_dates", date) for date in event_dates)
        self.event_dates = sorted({in_utc(date) for date in given if date})
        self.restrict_to_events = restrict_to_events
        self.description = description or f"{len(self.event_dates)} events"


class NamedTimetable(Timetable):
    """A schedule that says for itself which windows it has, whatever `create_cron_data_intervals` is."""

    def __init__(self, schedule: Any, timezone: str | tzinfo | None, span: timedelta | None) -> None:
        try:
            zone = pendulum.timezone(timezone) if isinstance(timezone, str) else timezone
        except ValueError:
            raise Invalid(f"timezone {timezone!r} is unknown. Use a name such as Europe/Berlin.") from None
        self.schedule = schedule
        self.zone = zone and zone_name(datetime(2000, 1, 1, tzinfo=zone))
        self.span = None if span is None else duration("interval", span).total_seconds()

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        """This is only for a subclass to build on."""
        from scheduler.sdk.definitions.schedules import points_of

        if not restriction.earliest:
            return None
        points = points_of(self, restriction.earliest)
        cursor = points.ceiling(in_utc(restriction.earliest) - timedelta(seconds=self.span or 0))
        if last_automated_data_interval:
            cursor = max(cursor, points.cursor_after(Window(*map(in_utc, last_automated_data_interval))))
        start, end = map(pendulum.instance, points.window(points.ceiling(cursor)))
        return None if restriction.latest and start > restriction.latest else DagRunInfo.interval(start, end)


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


class MultipleCronTriggerTimetable(NamedTimetable):
    """Runs once at each instant that any of the crons names."""

    def __init__(
        self, *crons: str, timezone: str | tzinfo, interval: timedelta = timedelta(), run_immediately: Any = False
    ) -> None:
        if not crons:
            raise Invalid("MultipleCronTriggerTimetable needs at least one cron expression.")
        super().__init__(crons, timezone, interval)
        self.run_immediately = run_immediately


class DeltaTriggerTimetable(NamedTimetable):
    def __init__(self, delta: timedelta | relativedelta, *, interval: timedelta = timedelta()) -> None:
        super().__init__(delta, None, interval)


class AssetOrTimeSchedule:
    """Runs by the timetable, and also when the assets are updated. Airflow 2 calls them `datasets`."""

    def __init__(self, *, timetable: Timetable, assets: Any = None, datasets: Any = None) -> None:
        if not isinstance(timetable, Timetable):
            raise Invalid(f"timetable is {timetable!r}. It takes a timetable, such as CronTriggerTimetable(...).")
        if assets is None and datasets is None:
            raise Invalid("AssetOrTimeSchedule needs assets=.")
        self.timetable = timetable
        self.assets = datasets if assets is None else assets
        self.condition = condition_of(self.assets)
