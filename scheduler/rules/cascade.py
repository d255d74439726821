"""The plan of a cascade, and its parts seen as one backfill."""

import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import pairwise
from operator import itemgetter

from scheduler.model.batches import batches
from scheduler.model.instants import TICK, Window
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
        joined: list[tuple[datetime, datetime]] = []
        for first, last in sorted([*self.stretches, *self._stretches_of(dates)]):
            if joined and first <= self._timetable.after(joined[-1][1]):
                joined[-1] = joined[-1][0], max(last, joined[-1][1])
            else:
                joined.append((first, last))
        self.stretches = joined

    def _stretches_of(self, dates: Iterable[datetime]) -> Iterator[tuple[datetime, datetime]]:
        for batch in map(sorted, batches(dates)):
            first, following = batch[0], self._timetable.forward(batch[0] + TICK)
            for last, date in pairwise(batch):
                if date != next(following):
                    yield first, last
                    first, following = date, self._timetable.forward(date + TICK)
            yield first, batch[-1]

    def __contains__(self, date: datetime) -> bool:
        index = bisect_right(self.stretches, date, key=itemgetter(0))
        return index > 0 and date <= self.stretches[index - 1][1]

    def __len__(self) -> int:
        return sum(self._timetable.count(first, last, sys.maxsize) for first, last in self.stretches)

    def windows(self, *, backwards: bool = False) -> Iterator[Window]:
        for first, last in reversed(self.stretches) if backwards else self.stretches:
            yield from self._timetable.windows(first, last, backwards=backwards)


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
