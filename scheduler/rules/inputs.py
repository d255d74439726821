"""Whether a run may read an upstream window yet."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from scheduler.model.instants import Window
from scheduler.model.records import Backfill, Run
from scheduler.model.spec import DagSpec, Edge
from scheduler.model.states import OPEN_RUN, InputState, RunState, TaskState
from scheduler.model.waits import Lack
from scheduler.rules.backfill_plan import History
from scheduler.rules.gaps import STALE, SUCCEEDED
from scheduler.rules.lineage import is_point, is_scheduled

_ON_ITS_WAY = {InputState.IN_FLIGHT, InputState.TO_BE_RUN}


class Planned(NamedTuple):
    """A window that a backfill has yet to run."""

    backfill: Backfill
    is_blocked: bool  # it won't until a person steps in


class Inputs(NamedTuple):
    lacks: list[Lack]
    stale: frozenset[datetime] = frozenset()  # the reader's own dates that would read a stale window

    @property
    def not_coming(self) -> list[Lack]:
        """Return what is lacking, and is neither running nor planned."""
        return [lack for lack in self.lacks if lack.state not in _ON_ITS_WAY]

    def awaited(self, *, backwards: bool = False) -> datetime:
        """Return the lacking window that should come last. Until that one has moved, there is no need to look again."""
        lacks = self.not_coming or self.lacks
        return min(lack.first for lack in lacks) if backwards else max(lack.last for lack in lacks)


@dataclass
class Upstream:
    """What is known of the windows that are read through one edge."""

    edge: Edge
    spec: DagSpec
    read: Mapping[datetime, list[Window]]  # by the reader's logical date
    history: History
    planned: Mapping[datetime, Planned]  # empty for a live run, which no plan holds up
    reader: Backfill | None
    is_stalled: Callable[[Run, Backfill | None], bool]

    def is_stale_for(self, date: datetime) -> bool:
        states = (self.history.coverage.state(window, self.spec.schedule) for window in self.read[date])
        return self.edge.kind == "depends_on" and STALE in states

    def lacks(self, reader_dates: Iterable[datetime]) -> Iterator[Lack]:
        windows = sorted({window for date in reader_dates for window in self.read[date]})
        for (state, backfill_id), stretch in groupby(windows, self._state):
            if state:
                dates = [window.start for window in stretch]
                yield Lack(self.spec.dag_id, state, dates[0], dates[-1], len(dates), backfill_id)

    def _state(self, window: Window) -> tuple[InputState | None, int | None]:
        run = self.history.run_at(window.start)
        if planned := self.planned.get(window.start):
            is_dead_end = planned.is_blocked and self.reader and self.reader.group_id == planned.backfill.group_id
            return InputState.BLOCKED if is_dead_end else InputState.TO_BE_RUN, planned.backfill.main_id
        if self.reader and run and run.state in OPEN_RUN and run.paced_by and not run.awaits:
            return InputState.IN_FLIGHT, run.backfill_id
        return self._state_of_run(window, run) if self._needs_success(window, run) else None, None

    def _needs_success(self, window: Window, run: Run | None) -> bool:
        """A sensor waits by itself. But a cascade does it for the sensor, so as to end if the wait never would."""
        edge = self.edge
        if edge.kind == "depends_on":
            return is_scheduled(self.spec, window)
        if not (self.reader and self.reader.group_id):
            return False
        if run and run.state == RunState.FAILED and run.backfill_id == self.reader.group_id:
            return True
        if not edge.needs_success or (run and edge.tasks and self._tasks_succeeded(run)):
            return False
        return is_point(self.spec.schedule, window.start) and is_scheduled(self.spec, window)

    def _tasks_succeeded(self, run: Run) -> bool:
        states = self.history.tasks.get(run.id, {})
        awaited = {state for (task_id, _), state in states.items() if task_id in self.edge.tasks}
        return awaited == {TaskState.SUCCESS}

    def _state_of_run(self, window: Window, run: Run | None) -> InputState | None:
        if run and run.state in OPEN_RUN:
            return InputState.WAITING if self.is_stalled(run, self.reader) else InputState.IN_FLIGHT
        state = self.history.coverage.state(window, self.spec.schedule)
        return None if state in SUCCEEDED else InputState(state)


@dataclass
class Sources:
    """All that some windows of one DAG read. One look at the store then answers for any of them."""

    upstreams: list[Upstream]
    unknown: list[str]  # the DAGs that it depends on, but that have no windows

    def inputs(self, *dates: datetime) -> Inputs:
        """Return what a run for the windows at these logical dates would lack."""
        lacks = [Lack(dag_id, InputState.NO_WINDOWS, min(dates), min(dates), 1) for dag_id in self.unknown]
        lacks += (lack for upstream in self.upstreams for lack in upstream.lacks(dates))
        stale = (date for date in dates if any(upstream.is_stale_for(date) for upstream in self.upstreams))
        return Inputs(list(dict.fromkeys(lacks)), frozenset(stale))
