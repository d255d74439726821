"""What became of each window of a DAG, and which windows still lack a successful run."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from scheduler.model.instants import Window
from scheduler.model.records import RunWindow
from scheduler.model.spec import ScheduleSpec
from scheduler.model.states import RunState, RunType
from scheduler.rules.timetables.points import timetable

MISSING = "missing"
STALE = "stale"
MARKED = "marked"
SUCCEEDED = RunState.SUCCESS, STALE, MARKED
GAP_KINDS = MISSING, RunState.FAILED, RunState.PARTIAL, STALE
_SUCCESS, _MARKED_RUN = RunState.SUCCESS, RunType.MARKED  # an enum's members are slow to look up


class Outline(NamedTuple):
    """The little of a window and its run that its state depends on."""

    logical_date: datetime
    data_interval_end: datetime
    state: RunState
    on_point: bool
    stale: bool
    run_type: RunType

    @classmethod
    def of(cls, found: RunWindow) -> "Outline":
        run = found.run
        return cls(found.logical_date, found.data_interval_end, run.state, run.on_point, found.stale, run.run_type)


class Gap(NamedTuple):
    kind: str
    from_date: datetime
    to_date: datetime
    windows: int


class Filled:
    """The time that successful runs cover, of whatever schedule."""

    def __init__(self, runs: Iterable[Outline]) -> None:
        self._starts: list[datetime] = []
        self._ends: list[datetime] = []
        good = [(run.logical_date, run.data_interval_end) for run in runs if run.on_point and run.state == _SUCCESS]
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

    def __init__(self, runs: Iterable[Outline]) -> None:
        self._own = {run.logical_date: run for run in runs}

    @cached_property
    def _filled(self) -> Filled:
        return Filled(self._own.values())

    @cached_property
    def _filled_as(self) -> dict[str, Filled]:
        return {kind: Filled(run for run in self._own.values() if _state_of(run) == kind) for kind in (STALE, MARKED)}

    def state(self, window: Window, schedule: ScheduleSpec) -> str:
        """It is that of the window's own run. Where that is absent or too short, an earlier schedule's runs count."""
        run = self._own.get(window.start)
        is_short = run and run.data_interval_end < window.end and run.on_point and schedule.tiles
        if run and not (is_short and run.state == _SUCCESS):
            return _state_of(run)
        if schedule.tiles and self._filled.covers(window):
            return next((kind for kind, filled in self._filled_as.items() if filled.touches(window)), RunState.SUCCESS)
        return RunState.PARTIAL if run else MISSING


def _state_of(run: Outline) -> str:
    if run.stale and run.state == _SUCCESS:
        return STALE
    return MARKED if run.run_type == _MARKED_RUN else run.state


def window_states(
    schedule: ScheduleSpec, first: datetime, last: datetime, runs: list[Outline]
) -> Iterator[tuple[datetime, str]]:
    """Yield each point with its window's state."""
    coverage = Coverage(runs)
    for window in timetable(schedule).windows(first, last):
        yield window.start, coverage.state(window, schedule)


def gaps(states: Iterable[tuple[datetime, str]]) -> Iterator[Gap]:
    for kind, stretch in groupby(states, key=itemgetter(1)):
        if kind in GAP_KINDS:
            points = [point for point, _ in stretch]
            yield Gap(kind, points[0], points[-1], len(points))
