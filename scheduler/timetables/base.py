"""A repeating schedule as a row of points."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from itertools import pairwise

from scheduler.common.instants import TICK, Window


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

    def due(self, window: Window) -> datetime:
        """Return when the window's scheduled run starts."""
        return window.end

    def overlapping(self, span: Window) -> tuple[datetime, datetime]:
        """Return the first and the last point whose window overlaps the span."""
        return self.floor(span.start), self.floor(span.end - TICK)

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
