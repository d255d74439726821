"""The timetables that follow a rule, and which timetable a schedule has."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import count, zip_longest
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from scheduler.common.instants import DAY, EPOCH, TICK, Window
from scheduler.core.model.spec import ScheduleSpec
from scheduler.timetables.base import Timetable
from scheduler.timetables.cron import DAY_SECONDS, Cron
from scheduler.timetables.listed import ListedTimetable

_POINTS_KEPT = 10_000  # of each schedule, so that a year of hours is laid out once
_BLOCK_DAYS = 16  # A long count goes by blocks, which are remembered.


class _CronTimetable(Timetable):
    def __init__(self, crons: Sequence[Cron]) -> None:
        self._plain = crons[0] if len(crons) == 1 and crons[0].is_in_utc else None  # Its days needn't be laid out.
        days_kept = max(4, _POINTS_KEPT // sum(cron.most_in_a_day for cron in crons))
        self._utc_day = lru_cache(days_kept)(lambda day: sorted({at for cron in crons for at in cron.utc_day(day)}))
        self._in_block = lru_cache(1024)(self._count_block)

    def forward(self, start: datetime) -> Iterator[datetime]:
        for instants in map(self._utc_day, count((start - EPOCH).days)):
            for index in range(bisect_left(instants, start.timestamp()), len(instants)):
                yield datetime.fromtimestamp(instants[index], UTC)

    def backward(self, start: datetime) -> Iterator[datetime]:
        for instants in map(self._utc_day, count((start - EPOCH).days, -1)):
            for index in reversed(range(bisect_right(instants, start.timestamp()))):
                yield datetime.fromtimestamp(instants[index], UTC)

    def count(self, first: datetime, last: datetime, limit: int) -> int:
        total, low, high = 0, first.timestamp(), last.timestamp()
        day, last_day = int(low // DAY_SECONDS), int(high // DAY_SECONDS)
        while day <= last_day and total <= limit:
            if day % _BLOCK_DAYS == 0 and low <= day * DAY_SECONDS and day + _BLOCK_DAYS <= last_day:
                total += self._in_block(day)
                day += _BLOCK_DAYS
            else:
                instants = self._utc_day(day)
                total += max(0, bisect_right(instants, high) - bisect_left(instants, low))
                day += 1
        return total

    def _count_block(self, first_day: int) -> int:
        days = range(first_day, first_day + _BLOCK_DAYS)
        if self._plain:
            return self._plain.most_in_a_day * sum(1 for day in days if self._plain.fires_on(day))
        return sum(len(self._utc_day(day)) for day in days)


class _StepTimetable(Timetable):
    """Each point is a multiple of the step from the anchor, so a short month doesn't drag the later ones."""

    def __init__(self, anchor: datetime, step: timedelta | relativedelta) -> None:
        self._anchor, self._step = anchor, step
        self._mean = (self._point(48) - self._point(0)) / 48 or DAY

    def _point(self, index: int) -> datetime:
        return (self._anchor + self._step * index).astimezone(UTC)

    def _index(self, at: datetime) -> int:
        """Return the index of the last point at or before `at`."""
        index = (at - self._point(0)) // self._mean
        while self._point(index) > at:
            index -= 1
        while self._point(index + 1) <= at:
            index += 1
        return index

    def forward(self, start: datetime) -> Iterator[datetime]:
        return map(self._point, count(self._index(start - TICK) + 1))

    def backward(self, start: datetime) -> Iterator[datetime]:
        return map(self._point, count(self._index(start), -1))

    def count(self, first: datetime, last: datetime, limit: int) -> int:
        return max(0, self._index(last) - self._index(first - TICK))


class _HolidayTimetable(Timetable):
    """Has the points of another timetable, less those on a holiday. The window before runs on to the next point."""

    def __init__(self, points: Timetable, holidays: str, zone: tzinfo) -> None:
        self._points, self._zone = points, zone
        self._days = set(map(date.fromisoformat, holidays.split()))

    def _day(self, day: date) -> Window:
        """Return the first and the last instant of a day in the DAG's zone."""
        start, end = (datetime.combine(each, time(), self._zone).astimezone(UTC) for each in (day, day + DAY))
        return Window(start, end - TICK)

    def forward(self, start: datetime) -> Iterator[datetime]:
        points = self._points.forward(start)
        while point := next(points):
            if (day := point.astimezone(self._zone).date()) in self._days:
                points = self._points.forward(max(point, self._day(day).end) + TICK)
            else:
                yield point

    def backward(self, start: datetime) -> Iterator[datetime]:
        points = self._points.backward(start)
        while point := next(points):
            if (day := point.astimezone(self._zone).date()) in self._days:
                points = self._points.backward(min(point, self._day(day).start) - TICK)
            else:
                yield point

    def count(self, first: datetime, last: datetime, limit: int) -> int:
        near = (self._day(day) for day in sorted(self._days) if first.date() - DAY <= day <= last.date() + DAY)
        total = 0
        for start, end in near:
            total += self._points.count(first, min(last, start - TICK), limit)
            first = max(first, end + TICK)
            if total > limit:
                return total
        return total + self._points.count(first, last, limit)


class _TriggerTimetable(Timetable):
    """Fires at the points of another timetable. Its windows have a fixed length, so they needn't tile."""

    def __init__(self, firings: Timetable, span: timedelta) -> None:
        self._firings, self._span = firings, span

    def forward(self, start: datetime) -> Iterator[datetime]:
        return (firing - self._span for firing in self._firings.forward(start + self._span))

    def backward(self, start: datetime) -> Iterator[datetime]:
        return (firing - self._span for firing in self._firings.backward(start + self._span))

    def count(self, first: datetime, last: datetime, limit: int) -> int:
        return self._firings.count(first + self._span, last + self._span, limit)

    def window(self, start: datetime) -> Window:
        return Window(start, start + self._span)

    def overlapping(self, span: Window) -> tuple[datetime, datetime]:
        """A window of no length stands for the time since the firing before."""
        return self.after(span.start - self._span), self.before(span.end) if self._span else self.ceiling(span.end)

    def resume(self, cursor: datetime) -> Window:
        return self.window(self.ceiling(cursor))

    def cursor_after(self, window: Window) -> datetime:
        return window.start + TICK

    def window_by(self, at: datetime) -> Window:
        return self.window(at - self._span)

    def last_closed(self, now: datetime) -> Window:
        return self.window(self.floor(now - self._span))

    def windows(self, first: datetime, last: datetime, *, backwards: bool = False) -> Iterator[Window]:
        return (self.window(window.start) for window in super().windows(first, last, backwards=backwards))


def zone_of(schedule: ScheduleSpec) -> tzinfo:
    zone = schedule.zone
    return ZoneInfo(zone) if isinstance(zone, str) else timezone(timedelta(seconds=zone))


@lru_cache(maxsize=2048)
def timetable(schedule: ScheduleSpec) -> Timetable:
    """Return the points of a schedule that repeats."""
    if schedule.listed is not None:
        return ListedTimetable(schedule.listed, is_trigger=schedule.span == 0)
    if schedule.span is not None:
        return _TriggerTimetable(timetable(replace(schedule, span=None)), timedelta(seconds=schedule.span))
    if schedule.holidays:
        return _HolidayTimetable(timetable(replace(schedule, holidays=None)), schedule.holidays, zone_of(schedule))
    if schedule.cron:
        return _CronTimetable([Cron(cron, zone_of(schedule)) for cron in schedule.crons])
    anchor = schedule.anchor or EPOCH
    if schedule.seconds:
        return _StepTimetable(anchor, timedelta(seconds=schedule.seconds))
    assert schedule.step, "the schedule doesn't repeat"
    return _StepTimetable(anchor.astimezone(zone_of(schedule)), relativedelta(**dict(schedule.step)))


@lru_cache(maxsize=256)
def same_between(one: ScheduleSpec, other: ScheduleSpec, first: datetime, last: datetime) -> bool:
    """Say whether two schedules are one, but for holidays or listed windows that lie outside these dates."""
    if one == other or one.rule != other.rule:
        return one == other
    pairs = zip_longest(timetable(one).windows(first, last), timetable(other).windows(first, last))
    return all(ours == theirs for ours, theirs in pairs)
