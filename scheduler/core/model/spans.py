"""Sets of time, kept as intervals, so that a year of hours costs what a day does."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime
from operator import itemgetter

from scheduler.common.instants import ALL_TIME, Window

_START, _END = itemgetter(0), itemgetter(1)


class Spans:
    """Half-open intervals, earliest first. No two touch, and none is empty."""

    __slots__ = ("_parts",)

    def __init__(self, parts: Iterable[tuple[datetime, datetime]] = ()) -> None:
        starts: list[datetime] = []
        ends: list[datetime] = []
        for start, end in sorted(parts):
            if ends and start <= ends[-1]:
                ends[-1] = max(end, ends[-1])
            elif start < end:
                starts.append(start)
                ends.append(end)
        self._parts = list(map(Window, starts, ends))

    @classmethod
    def of(cls, start: datetime = ALL_TIME.start, end: datetime = ALL_TIME.end) -> "Spans":
        return cls([(start, end)])

    @classmethod
    def union(cls, sets: Iterable["Spans"]) -> "Spans":
        some = [spans for spans in sets if spans._parts] or [NOTHING]
        return cls(part for spans in some for part in spans) if some[1:] else some[0]

    @property
    def start(self) -> datetime:
        return self._parts[0].start

    @property
    def end(self) -> datetime:
        return self._parts[-1].end

    def __iter__(self) -> Iterator[Window]:
        return iter(self._parts)

    def __reversed__(self) -> Iterator[Window]:
        return reversed(self._parts)

    def __bool__(self) -> bool:
        return bool(self._parts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spans) and self._parts == other._parts

    def __hash__(self) -> int:
        return hash(tuple(self._parts))

    def __repr__(self) -> str:
        return f"Spans({', '.join(f'{start} to {end}' for start, end in self)})"

    def __contains__(self, at: datetime) -> bool:
        index = bisect_right(self._parts, at, key=_START)
        return index > 0 and at < self._parts[index - 1].end

    def touching(self, start: datetime, end: datetime) -> list[Window]:
        """Return the whole intervals that overlap this one."""
        return self._parts[bisect_right(self._parts, start, key=_END) : bisect_left(self._parts, end, key=_START)]

    def __or__(self, other: "Spans") -> "Spans":
        return Spans.union([self, other])

    def __and__(self, other: "Spans") -> "Spans":
        few, many = (self, other) if len(self._parts) < len(other._parts) else (other, self)
        if not few._parts:
            return few
        return Spans((max(start, to.start), min(end, to.end)) for start, end in few for to in many.touching(start, end))

    def __sub__(self, other: "Spans") -> "Spans":
        if not (self._parts and other._parts):
            return self
        left = []
        for start, end in self:
            for hole in other.touching(start, end):
                left.append((start, hole.start))
                start = hole.end
            left.append((start, end))
        return Spans(left)


NOTHING = Spans()
