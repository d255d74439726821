"""What became of each window of a DAG, and which windows still lack a successful run."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from scheduler.model.instants import Window
from scheduler.model.records import Run
from scheduler.model.spec import ScheduleSpec
from scheduler.model.states import RunState
from scheduler.rules.timetables.points import timetable

MISSING = "missing"
STALE = "stale"
GAP_KINDS = MISSING, RunState.FAILED, RunState.PARTIAL, STALE


class Outline(NamedTuple):
    """The little of a run that its place in history depends on."""

    logical_date: datetime
    data_interval_end: datetime
    state: RunState
    on_point: bool
    stale: bool


class Gap(NamedTuple):
    kind: str
    from_date: datetime
    to_date: datetime
    windows: int


class Filled:
    """The time that successful runs cover, of whatever schedule."""

    def __init__(self, runs: Iterable[Run | Outline]) -> None:
        self._starts: list[datetime] = []
        self._ends: list[datetime] = []
        good = (
            (run.logical_date, run.data_interval_end) for run in runs if run.on_point and run.state == RunState.SUCCESS
        )
        for start, end in sorted(good):
            if self._ends and start <= self._ends[-1]:
                self._ends[-1] = max(self._ends[-1], end)
            else:
                self._starts.append(start)
                self._ends.append(end)

    def covers(self, window: Window) -> bool:
        index = bisect_right(self._starts, window.start)
        return index > 0 and self._ends[index - 1] >= window.end


def window_states(
    schedule: ScheduleSpec, first: datetime, last: datetime, runs: list[Outline]
) -> Iterator[tuple[datetime, str]]:
    """Yield each point with its run's state. One with no run is missing, unless an earlier schedule filled it."""
    states = {run.logical_date: STALE if run.stale and run.state == RunState.SUCCESS else run.state for run in runs}
    filled = Filled(runs if schedule.span is None else ())
    for point, end in pairwise(timetable(schedule).forward(first)):
        if point > last:
            return
        yield point, states.get(point) or (RunState.SUCCESS if filled.covers(Window(point, end)) else MISSING)


def gaps(states: Iterable[tuple[datetime, str]]) -> Iterator[Gap]:
    for kind, stretch in groupby(states, key=itemgetter(1)):
        if kind in GAP_KINDS:
            points = [point for point, _ in stretch]
            yield Gap(kind, points[0], points[-1], len(points))
