"""What became of each window of a DAG, and which windows still lack a successful run."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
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
SUCCEEDED = RunState.SUCCESS, STALE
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

    def touches(self, window: Window) -> bool:
        index = bisect_left(self._starts, window.end)
        return index > 0 and self._ends[index - 1] > window.start


class Coverage:
    """The one rule for a window's state."""

    def __init__(self, runs: Collection[Run] | Collection[Outline]) -> None:
        self._own = {run.logical_date: run for run in runs}
        self._filled = Filled(runs)
        self._stale = Filled(run for run in runs if run.stale)

    def state(self, window: Window, schedule: ScheduleSpec) -> str:
        """It is that of the window's own run. Where that is absent or too short, an earlier schedule's runs count."""
        run = self._own.get(window.start)
        tiles = schedule.span is None
        is_short = run and run.on_point and tiles and run.data_interval_end < window.end
        if run and not (is_short and run.state == RunState.SUCCESS):
            return STALE if run.stale and run.state == RunState.SUCCESS else run.state
        if tiles and self._filled.covers(window):
            return STALE if self._stale.touches(window) else RunState.SUCCESS
        return RunState.PARTIAL if run else MISSING


def window_states(
    schedule: ScheduleSpec, first: datetime, last: datetime, runs: list[Outline]
) -> Iterator[tuple[datetime, str]]:
    """Yield each point with its window's state."""
    coverage = Coverage(runs)
    for point, end in pairwise(timetable(schedule).forward(first)):
        if point > last:
            return
        yield point, coverage.state(Window(point, end), schedule)


def gaps(states: Iterable[tuple[datetime, str]]) -> Iterator[Gap]:
    for kind, stretch in groupby(states, key=itemgetter(1)):
        if kind in GAP_KINDS:
            points = [point for point, _ in stretch]
            yield Gap(kind, points[0], points[-1], len(points))
