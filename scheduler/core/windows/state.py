"""The state of each window: the one rule that gaps, calendars, counts, the gate and the planner all go by."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from scheduler.common.instants import Window
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import RunState, RunType
from scheduler.core.windows.grid import Grid


class WindowState(StrEnum):
    MISSING = "missing"
    QUEUED = "queued"
    RUNNING = "running"
    FAILED = "failed"
    PARTIAL = "partial"
    STALE = "stale"
    SUCCESS = "success"
    MARKED = "marked"


SUCCEEDED = WindowState.SUCCESS, WindowState.MARKED, WindowState.STALE
UNFILLED = WindowState.MISSING, WindowState.FAILED, WindowState.PARTIAL
GAPS = *UNFILLED, WindowState.STALE
IN_FLIGHT = WindowState.QUEUED, WindowState.RUNNING
_SUCCESS, _MARKED = RunState.SUCCESS, RunType.MARKED  # an enum's members are slow to look up


class Outline(NamedTuple):
    """A stored window, with the little of its latest run that a long history is judged by."""

    logical_date: datetime
    data_interval_end: datetime
    state: RunState
    on_point: bool
    run_type: RunType
    run: int
    end_date: datetime | None


class States(dict[WindowState, Spans]):
    """Some of a DAG's windows, by state."""

    def of(self, *states: WindowState) -> Spans:
        return Spans.union(self.get(state, NOTHING) for state in states)

    def add(self, state: WindowState, spans: Spans) -> None:
        """Put windows in a state, whichever they had."""
        if spans:
            self.update({other: its - spans for other, its in self.items()})
            self[state] = self.of(state) | spans

    def stretches(self, *, backwards: bool = False) -> list[tuple[Window, WindowState]]:
        return sorted(((part, state) for state, spans in self.items() for part in spans), reverse=backwards)

    def each(self, grid: Grid, *, backwards: bool = False) -> Iterator[tuple[Window, WindowState]]:
        for part, state in self.stretches(backwards=backwards):
            for window in grid.windows(Spans([part]), backwards=backwards):
                yield window, state


def states(grid: Grid, spans: Spans, stored: Sequence[Outline], plain: Spans = NOTHING) -> States:
    """A window has the state of its own run. Where that is absent or too short, an earlier schedule's runs count."""
    if not (stored or plain):
        return States({WindowState.MISSING: grid.snap(spans)} if spans else {})
    ran: list[tuple[datetime, datetime]] = []
    marked: list[tuple[datetime, datetime]] = []
    others: dict[datetime, Outline] = {}
    for one in stored:
        if one.state is _SUCCESS and one.on_point and grid.tiles:
            (marked if one.run_type is _MARKED else ran).append(one[:2])
        else:
            others[one.logical_date] = one
    found = _by_own_run(grid, spans, others)
    unfinished = [one for one in others.values() if one.on_point and grid.tiles]
    being_written = grid.snap(Spans(one[:2] for one in unfinished if one.state == RunState.RUNNING))
    found.add(WindowState.RUNNING, spans & being_written - found.of(*IN_FLIGHT))
    rest = spans - found.of(*WindowState)

    by_runs, by_marks = Spans(ran), Spans(marked)
    filled = by_runs | by_marks | plain
    unfilled = grid.snap(rest - (filled - _spoiled(filled & Spans(one[:2] for one in unfinished), stored)))
    too_short = grid.at(start for start, _ in (*ran, *marked) if start in unfilled) if unfilled & filled else NOTHING
    found.add(WindowState.MISSING, unfilled)
    found.add(WindowState.PARTIAL, too_short)
    found.add(WindowState.SUCCESS, rest - unfilled)
    found.add(WindowState.MARKED, (rest - unfilled) & grid.snap(by_marks - by_runs))
    return found


def _spoiled(contested: Spans, stored: Sequence[Outline]) -> Spans:
    """Where runs of different schedules overlap, the one that ended last counts. Return where that didn't succeed."""
    spoiled = NOTHING
    if contested:
        ended = [one for one in stored if one.end_date and one.on_point and contested.touching(*one[:2])]
        for one in sorted(ended, key=lambda one: (one.end_date, one.run)):
            own = Spans([one[:2]])
            spoiled = spoiled - own if one.state == RunState.SUCCESS else spoiled | own
    return spoiled


def _by_own_run(grid: Grid, spans: Spans, own: dict[datetime, Outline]) -> States:
    periods = defaultdict(list)
    near = Spans((date, grid.end_of_period(date, one.data_interval_end)) for date, one in own.items())
    for window in grid.windows(spans & grid.snap(near)):
        if one := own.get(window.start):
            state = WindowState.MARKED if one.run_type is _MARKED else WindowState(one.state)
            periods[state].append(window if grid.tiles else grid.period(window.start))
    return States({state: Spans(parts) for state, parts in periods.items()})
