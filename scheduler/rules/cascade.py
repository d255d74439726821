"""The plan of a cascade, and its parts seen as one backfill."""

import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from heapq import merge
from operator import itemgetter

from scheduler.model.instants import Window
from scheduler.model.records import Backfill
from scheduler.model.spec import ScheduleSpec
from scheduler.model.states import BackfillState
from scheduler.rules.timetables.points import timetable

# The whole is in the first of these states that any part is in.
_TELLING = (
    BackfillState.RUNNING,
    BackfillState.QUEUED,
    BackfillState.PAUSED,
    BackfillState.CANCELLED,
    BackfillState.FAILED,
    BackfillState.SUCCESS,
)


class Points:
    """A set of one DAG's points, kept as stretches so that a long range takes no memory."""

    def __init__(self, schedule: ScheduleSpec) -> None:
        self._timetable = timetable(schedule)
        self.stretches: list[tuple[datetime, datetime]] = []  # each one's first and last point

    def add(self, dates: Iterable[datetime]) -> None:
        """The dates come earliest first."""
        joined: list[tuple[datetime, datetime]] = []
        for first, last in merge(self.stretches, ((date, date) for date in dates)):
            if joined and first <= self._timetable.after(joined[-1][1]):
                joined[-1] = joined[-1][0], max(last, joined[-1][1])
            else:
                joined.append((first, last))
        self.stretches = joined

    def __contains__(self, date: datetime) -> bool:
        index = bisect_right(self.stretches, date, key=itemgetter(0))
        return index > 0 and date <= self.stretches[index - 1][1]

    def __len__(self) -> int:
        return sum(self._timetable.count(first, last, sys.maxsize) for first, last in self.stretches)

    def windows(self) -> Iterator[Window]:
        for first, last in self.stretches:
            yield from self._timetable.windows(first, last)


def whole(parts: Sequence[Backfill]) -> Backfill:
    """Return the first part, with the state and the size of all."""
    if len(parts) == 1:
        return parts[0]
    ends = [part.ended_at for part in parts if part.ended_at]
    return replace(
        parts[0],
        state=min((part.state for part in parts), key=_TELLING.index),
        total=sum(part.total for part in parts),
        blocker=next((part.blocker for part in parts if part.blocker), None),
        ended_at=max(ends) if len(ends) == len(parts) else None,
    )
