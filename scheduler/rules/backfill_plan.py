"""The backfill planner: what becomes of each point. The dry run and the scheduler both ask here."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from scheduler.model.instants import TICK, Window
from scheduler.model.records import Backfill, Run, TaskKey, TaskStates
from scheduler.model.spec import DagSpec
from scheduler.model.states import FAILED_TASK, OPEN_RUN, PointOutcome, Reprocess, RunState
from scheduler.rules import clearing
from scheduler.rules.gaps import Filled
from scheduler.rules.timetables.points import timetable


@dataclass
class History:
    """The runs around some points, with the task states of those that failed or are partial."""

    runs: dict[datetime, Run]
    tasks: dict[int, TaskStates]

    @cached_property
    def filled(self) -> Filled:
        return Filled(self.runs.values())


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


def decide_point(backfill: Backfill, spec: DagSpec, window: Window, history: History) -> Decision:
    behavior = Reprocess.FAILED if backfill.retrying else backfill.reprocess_behavior
    run = history.runs.get(window.start)
    if run is None:
        done = behavior != Reprocess.COMPLETED and backfill.schedule.span is None and history.filled.covers(window)
        return Decision(window, PointOutcome.ALREADY_EXISTS if done else PointOutcome.CREATED)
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


def seconds_for(runs: float, each: float, at_once: int, start_gap: float | None) -> float:
    """Estimate how long so many runs take under a cap and a rate."""
    return max(math.ceil(runs / at_once) * each, (runs - 1) * (start_gap or 0) + each) if runs else 0
