"""The backfill planner: what becomes of each point. The dry run and the scheduler both ask here."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from scheduler.model.instants import TICK, Window
from scheduler.model.records import Backfill, Run, RunWindow, TaskKey, TaskStates
from scheduler.model.spec import DagSpec, Json
from scheduler.model.states import FAILED_TASK, OPEN_RUN, PointOutcome, Reprocess, RunState
from scheduler.rules import clearing
from scheduler.rules.gaps import STALE, SUCCEEDED, Coverage, Outline
from scheduler.rules.ranges import ranges
from scheduler.rules.timetables.points import timetable


@dataclass
class History:
    """The windows around some points, with the task states of the runs that failed or are partial."""

    windows: dict[datetime, RunWindow]
    tasks: dict[int, TaskStates]

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(map(Outline.of, self.windows.values()))

    def run_at(self, logical_date: datetime) -> Run | None:
        found = self.windows.get(logical_date)
        return found.run if found else None


class Decision(NamedTuple):
    window: Window
    outcome: PointOutcome
    run: Run | None = None
    clear: frozenset[TaskKey] = frozenset()  # the tasks to run again, in a rerun

    @property
    def runs(self) -> bool:
        return self.outcome in (PointOutcome.CREATED, PointOutcome.RERUN)


def windows_ahead(backfill: Backfill) -> Iterator[Window]:
    """Yield the windows that the backfill has not reached, in the order it will."""
    first, last = backfill.first_point, backfill.last_point
    if backfill.cursor and backfill.run_backwards:
        last = backfill.cursor - TICK
    elif backfill.cursor:
        first = backfill.cursor + TICK
    return timetable(backfill.schedule).windows(first, last, backwards=backfill.run_backwards)


def decide_point(
    backfill: Backfill, spec: DagSpec, window: Window, history: History, *, is_retry: bool = False
) -> Decision:
    run = history.run_at(window.start)
    state = history.coverage.state(window, backfill.schedule)
    behavior = _behavior(backfill, history.windows.get(window.start), state, is_retry)
    if behavior == Reprocess.STALE and not (run and run.state in OPEN_RUN):
        return Decision(window, PointOutcome.NOT_STALE, run)
    if run is None:
        done = behavior != Reprocess.COMPLETED and not backfill.group_id and state in SUCCEEDED
        return Decision(window, PointOutcome.ALREADY_EXISTS if done else PointOutcome.CREATED)
    is_untouched = run.state == RunState.QUEUED and not (run.paced_by or run.spec_id or run.clear_number)
    if backfill.group_id and is_untouched and run.windows == 1:
        return Decision(window, PointOutcome.CREATED, run)  # it has read nothing yet, and might never get its turn
    if run.state in OPEN_RUN:
        return Decision(window, PointOutcome.IN_FLIGHT, run)

    selected = set(spec.tasks if backfill.selected is None else backfill.selected)
    states = history.tasks.get(run.id, {})
    clear: set[TaskKey] = set()
    if behavior == Reprocess.COMPLETED:
        clear = clearing.whole_tasks(selected)
    elif behavior == Reprocess.FAILED and run.state == RunState.FAILED:
        if backfill.only_failed_tasks and not FAILED_TASK.isdisjoint(states.values()):
            clear = clearing.in_states(states, selected, FAILED_TASK)
        else:
            clear = clearing.whole_tasks(selected)
    if clear or run.state == RunState.PARTIAL:
        clear |= clearing.left_out(spec, states, selected)
    clear = clearing.widen(spec, states, clear)
    return Decision(window, PointOutcome.RERUN if clear else PointOutcome.ALREADY_EXISTS, run, frozenset(clear))


def _behavior(backfill: Backfill, found: RunWindow | None, state: str, is_retry: bool) -> Reprocess:
    """Return how this one point is treated. A cascade chose its points, and runs each unless it is fresh by now."""
    asked = Reprocess.FAILED if is_retry else backfill.reprocess_behavior
    is_stale = state == STALE or bool(found and found.stale)
    if (backfill.group_id and is_stale) or (asked == Reprocess.STALE and state == STALE):
        return Reprocess.COMPLETED
    is_short = found and found.run.state == RunState.SUCCESS and state not in SUCCEEDED  # it is an earlier schedule's
    if is_short and (backfill.group_id or asked != Reprocess.STALE):
        return Reprocess.COMPLETED
    return Reprocess.FAILED if backfill.group_id and asked != Reprocess.COMPLETED else asked


def plan_runs(backfill: Backfill, spec: DagSpec, decisions: Iterable[Decision], size: int) -> Iterator[list[Decision]]:
    """Put the points that are to run together into runs of up to `size` windows."""
    everything = clearing.whole_tasks(spec.tasks)

    def in_common(decision: Decision) -> object:
        """What a run keeps, its conf and some of its tasks, must be the same for all its windows."""
        run = decision.run
        return conf_for(backfill, run), run.id if run and not everything <= decision.clear else None

    for _, similar in groupby((decision for decision in decisions if decision.runs), in_common):
        yield from ranges(similar, attrgetter("window"), size)


def conf_for(backfill: Backfill, earlier: Run | None) -> Json:
    if backfill.conf is not None:
        return backfill.conf
    return earlier.conf if earlier else {}


def seconds_for(runs: float, each: float, at_once: int, start_gap: float | None) -> float:
    """Estimate how long so many runs take under a cap and a rate."""
    return max(math.ceil(runs / at_once) * each, (runs - 1) * (start_gap or 0) + each) if runs else 0
