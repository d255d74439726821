"""A schedule that is a stored list of windows, since only the user's code knows its rule.

The list may end. Before its first point and after its last, the ends of `ALL_TIME` stand in for points.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain, groupby
from typing import NamedTuple

from scheduler.common.instants import ALL_TIME, EPOCH, TICK, Window
from scheduler.timetables.base import Timetable


class Entry(NamedTuple):
    start: datetime
    end: datetime
    due: datetime


def pack(entries: Iterable[Entry]) -> str:
    """Write each window as its step from the one before, its length and its delay, in microseconds. Count repeats."""
    rows, previous = [], EPOCH
    for start, end, due in entries:
        rows.append(",".join(str(span // TICK) for span in (start - previous, end - start, due - end)))
        previous = start
    return " ".join(f"{len(list(same))},{row}" for row, same in groupby(rows))


def _unpack(text: str) -> Iterator[Entry]:
    start = EPOCH
    for row in text.split():
        repeats, step, length, delay = map(int, row.split(","))
        for _ in range(repeats):
            start += step * TICK
            yield Entry(start, start + length * TICK, start + (length + delay) * TICK)


class ListedTimetable(Timetable):
    def __init__(self, packed: str, *, is_trigger: bool) -> None:
        """With `is_trigger`, a manual run's window is its own instant, and not the last that closed."""
        self._entries = list(_unpack(packed))
        self._starts = [entry.start for entry in self._entries]
        self._dues = [entry.due for entry in self._entries]
        self._is_trigger = is_trigger

    def forward(self, start: datetime) -> Iterator[datetime]:
        indexes = range(bisect_left(self._starts, start), len(self._starts))
        return chain(map(self._starts.__getitem__, indexes), [ALL_TIME.end])

    def backward(self, start: datetime) -> Iterator[datetime]:
        indexes = reversed(range(bisect_right(self._starts, start)))
        return chain(map(self._starts.__getitem__, indexes), [ALL_TIME.start])

    def count(self, first: datetime, last: datetime, limit: int) -> int:
        return len(self._indexes(first, last))

    def _indexes(self, first: datetime, last: datetime) -> range:
        return range(bisect_left(self._starts, first), bisect_right(self._starts, last))

    def _entry(self, start: datetime) -> Entry:
        return next((self._entries[index] for index in self._indexes(start, start)), Entry(start, start, start))

    def neighbours(self, at: datetime) -> tuple[datetime, datetime]:  # type: ignore[override]
        before, after = (at if point in ALL_TIME else point for point in (self.before(at), self.after(at)))
        return before, after

    def window(self, start: datetime) -> Window:
        return Window(start, self._entry(start).end)

    def due(self, window: Window) -> datetime:
        return self._entry(window.start).due

    def resume(self, cursor: datetime) -> Window:
        return self.window(self.ceiling(cursor))

    def cursor_after(self, window: Window) -> datetime:
        return window.start + TICK

    def window_by(self, at: datetime) -> Window:
        closed = self.last_closed(at)
        return Window(at, at) if self._is_trigger or closed.start in ALL_TIME else closed

    def last_closed(self, now: datetime) -> Window:
        count = bisect_right(self._dues, now)
        return self.window(self._starts[count - 1] if count else ALL_TIME.start)

    def windows(self, first: datetime, last: datetime, *, backwards: bool = False) -> Iterator[Window]:
        indexes = self._indexes(first, last)
        return (Window(*self._entries[index][:2]) for index in (reversed(indexes) if backwards else indexes))

    def overlapping(self, span: Window) -> tuple[datetime, datetime]:
        if all(entry.start == entry.end for entry in self._entries[:1]):
            return self.after(span.start), self.ceiling(span.end)
        index = bisect_right(self._entries, span.start, key=lambda entry: entry.end)
        return self._starts[index] if index < len(self._starts) else ALL_TIME.end, self.before(span.end)
