"""A schedule's windows as sets of intervals.

A window's *period* reaches from its logical date to the next one. For most schedules that is the window itself. A set
of windows is the `Spans` of their periods. With no repeating schedule, a period is just the instant of a logical date.
"""

import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import islice

from scheduler.common.instants import ALL_TIME, TICK, DateRange, Window
from scheduler.core.model.records import Run
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import DagSpec, ScheduleSpec
from scheduler.timetables.points import timetable


class Grid:
    def __init__(self, schedule: ScheduleSpec) -> None:
        self.repeats = schedule.repeats
        self.tiles = schedule.repeats and schedule.tiles
        if self.repeats:
            self.points = timetable(schedule)

    def is_point(self, date: datetime) -> bool:
        return self.repeats and self.points.floor(date) == date

    def window_at(self, date: datetime) -> Window:
        """Return the window of a point. Any other date has an empty one."""
        return self.points.window(date) if self.is_point(date) else Window(date, date)

    def period(self, date: datetime) -> Window:
        following = self.points.after(date) if self.repeats else ALL_TIME.end
        return Window(date, following if following < ALL_TIME.end else date + TICK)

    def between(self, first: datetime, last: datetime) -> Spans:
        """Return the windows whose logical dates lie from `first` to `last`."""
        if not self.repeats:
            return Spans.of(first, last + TICK)
        first, last = self.points.ceiling(first), self.points.floor(last)
        return Spans.of(first, self.period(last).end) if first <= last else NOTHING

    def at(self, dates: Iterable[datetime]) -> Spans:
        """Return the windows of those of the dates that are points."""
        wanted = set(dates)
        if not (wanted and self.repeats):
            return Spans(map(self.period, wanted))
        return Spans(self.period(date) for date in wanted if self.is_point(date))

    def snap(self, spans: Spans) -> Spans:
        """Return the windows that some time stands for. It may be the periods of an earlier schedule."""
        if not self.repeats:
            return spans
        floor = self.points.floor if self.tiles else lambda start: start
        return Spans.union(self.between(floor(start), end - TICK) for start, end in spans)

    def periods_of(self, run: Run) -> Spans:
        """Return the periods that a run fills. One that is on no point of a repeating schedule fills none."""
        if self.repeats and not run.on_point:
            return NOTHING
        return Spans.of(run.logical_date, self.end_of_period(run.last_date, run.data_interval_end))

    def end_of_period(self, logical_date: datetime, data_interval_end: datetime) -> datetime:
        """Return where the period of a stored window ends, which may be an earlier schedule's."""
        return max(data_interval_end, logical_date + TICK) if self.tiles else self.period(logical_date).end

    def ranges(self, spans: Iterable[Window]) -> Iterator[DateRange]:
        """Yield the first and the last logical date of each stretch of windows."""
        for start, end in spans:
            yield DateRange(start, self.points.floor(end - TICK) if self.repeats else start)

    def bounds(self, spans: Spans) -> DateRange:
        return next(self.ranges([Window(spans.start, spans.end)]))

    def count(self, spans: Iterable[Window], limit: int = sys.maxsize) -> int:
        """Any answer above `limit` only means "more than that"."""
        total = 0
        for start, end in spans:
            total += self.points.count(start, end - TICK, limit) if self.repeats else 1
            if total > limit:
                break
        return total

    def windows(self, spans: Spans, *, backwards: bool = False) -> Iterator[Window]:
        for start, end in reversed(spans) if backwards else spans:
            if self.repeats:
                yield from self.points.windows(start, end - TICK, backwards=backwards)
            else:
                yield Window(start, start)

    def head(self, spans: Spans, count: int, *, backwards: bool = False) -> Spans:
        """Return the first so many windows, or the last."""
        if self.count(spans, count) <= count:
            return spans
        last = next(islice(self.windows(spans, backwards=backwards), count - 1, None)).start
        return spans & (Spans.of(start=last) if backwards else Spans.of(end=self.period(last).end))

    def extent(self, window: Window) -> Window:
        """A trigger timetable's window may have no length. It then stands for the time since the firing before."""
        if window.start == window.end and self.repeats:
            return Window(self.points.neighbours(window.start)[0], window.end)
        return window

    def time_of(self, spans: Spans) -> Spans:
        """Return the time that the windows cover."""
        return spans if self.tiles else Spans(map(self.extent, self.windows(spans)))

    def covering(self, time: Spans) -> Spans:
        """Return the windows that overlap some time."""
        if not self.repeats:
            return NOTHING
        return Spans.union(self.between(*self.points.overlapping(part)) for part in time)

    def closed_by(self, now: datetime) -> Spans:
        return Spans.of(end=self.period(self.points.last_closed(now).start).end)


grid_of = lru_cache(maxsize=2048)(Grid)


def scheduled(spec: DagSpec, spans: Spans) -> Spans:
    """Return those of the windows that lie within the DAG's own dates."""
    if not spans:
        return spans
    first, last = max(spans.start, spec.begins_at or spans.start), min(spans.end, spec.end_date or spans.end)
    return spans & grid_of(spec.schedule).between(first, last)
