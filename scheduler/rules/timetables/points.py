"""A repeating schedule as an endless row of points."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import lru_cache
from itertools import count, pairwise
from zoneinfo import ZoneInfo

from dateutil.relativedelta import relativedelta

from scheduler.model.instants import DAY, EPOCH, TICK, Window
from scheduler.model.spec import ScheduleSpec
from scheduler.rules.timetables.cron import DAY_SECONDS, Cron


class Timetable(ABC):
    @abstractmethod
    def forward(self, start: datetime) -> Iterator[datetime]:
        """Yield the points at or after `start`, earliest first."""

    @abstractmethod
    def backward(self, start: datetime) -> Iterator[datetime]:
        """Yield the points at or before `start`, latest first."""

    @abstractmethod
    def count(self, first: datetime, last: datetime, limit: int) -> int:
        """Count the points from `first` to `last`. Any answer above `limit` only means "more than that"."""

    def ceiling(self, at: datetime) -> datetime:
        return next(self.forward(at))

    def floor(self, at: datetime) -> datetime:
        return next(self.backward(at))

    @lru_cache(maxsize=512)  # noqa: B019 - timetables are cached for good themselves
    def neighbours(self, at: datetime) -> tuple[datetime, datetime]:
        return self.before(at), self.after(at)

    def after(self, at: datetime) -> datetime:
        return self.ceiling(at + TICK)

    def before(self, at: datetime) -> datetime:
        return self.floor(at - TICK)

    def window(self, start: datetime) -> Window:
        return Window(start, self.after(start))

    def resume(self, cursor: datetime) -> Window:
        """Return the window that follows the schedule's cursor. After an edit, that may be no point."""
        return self.window(cursor)

    def cursor_after(self, window: Window) -> datetime:
        return window.end

    def window_by(self, at: datetime) -> Window:
        """Return the window of a run whose logical date is no point."""
        return self.last_closed(at)

    def last_closed(self, now: datetime) -> Window:
        points = self.backward(now)
        end = next(points)
        return Window(next(points), end)

    def windows(self, first: datetime, last: datetime, *, backwards: bool = False) -> Iterator[Window]:
        """Yield the windows of the points from `first` to `last`."""
        if backwards:
            windows = (Window(start, end) for end, start in pairwise(self.backward(self.after(last))))
        else:
            windows = (Window(start, end) for start, end in pairwise(self.forward(first)))
        for window in windows:
            if not first <= window.start <= last:
                return
            yield window


class _CronTimetable(Timetable):
    def __init__(self, cron: Cron) -> None:
        self._utc_day = cron.utc_day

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
        for instants in map(self._utc_day, range(int(low // DAY_SECONDS), int(high // DAY_SECONDS) + 1)):
            total += max(0, bisect_right(instants, high) - bisect_left(instants, low))
            if total > limit:
                break
        return total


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
    if schedule.span is not None:
        return _TriggerTimetable(timetable(replace(schedule, span=None)), timedelta(seconds=schedule.span))
    if schedule.cron:
        return _CronTimetable(Cron(schedule.cron, zone_of(schedule)))
    anchor = schedule.anchor or EPOCH
    if schedule.seconds:
        return _StepTimetable(anchor, timedelta(seconds=schedule.seconds))
    assert schedule.step, "the schedule doesn't repeat"
    return _StepTimetable(anchor.astimezone(zone_of(schedule)), relativedelta(**dict(schedule.step)))
