"""What a backfill will run: what becomes of each window of a plan. The scheduler, marks and dry runs all ask here."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from scheduler.common.instants import Window
from scheduler.core.model.records import UNMAPPED, Plan, TaskKey, TaskStates
from scheduler.core.model.spans import Spans
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import FAILED_TASK, OPEN_RUN, RAN, PointOutcome, Reprocess, RunState, TaskState
from scheduler.core.runs import clearing
from scheduler.core.runs.ranges import ranges
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.state import IN_FLIGHT, SUCCEEDED, Outline, States, WindowState

_HEED_STALE = Reprocess.STALE, Reprocess.GAPS


@dataclass
class History:
    """What is stored of some windows of a plan."""

    states: States
    own: Mapping[datetime, Outline]
    plain: Spans  # These have succeeded, and are not in `own`.
    caused: Spans  # These are stale by a cause of their own.
    flawed: Spans  # Of these, that cause is a failed task.
    stale: Callable[[], Spans]  # So do these, or they read such a window. It takes longer to find.
    tasks: Mapping[int, TaskStates]  # of the runs in which a task failed or was left out
    graphs: Mapping[int, DagSpec]  # that the runs had, if the plan selects tasks
    owing: Mapping[tuple[str, ...], Spans]  # the tasks that causes name, if the policy goes by those
    without_xcoms: Mapping[int, set[str]]  # by run, the tasks whose XComs a rerun wouldn't find
    unknown_reads: Mapping[str, Spans]  # by sensor, the windows in which no later task can run without it
    named: Mapping[int, set[TaskKey]]  # by run, the copies that have the plan's `map_key`
    untouched: set[int]  # the queued runs that have read nothing yet, and that a cascade takes for its own

    def is_stale(self, date: datetime, state: WindowState) -> bool:
        return date in self.caused or (state in SUCCEEDED and date in self.stale())

    def is_patchy(self, window: Window, state: WindowState) -> bool:
        """Say whether no one run made it, and the runs of an earlier schedule didn't do every task for all its time."""
        own = self.own.get(window.start)
        is_in_one_piece = own.on_point and own.data_interval_end >= window.end if own else window.start in self.plain
        return not is_in_one_piece and (state not in SUCCEEDED or window.start in self.flawed)


class Decision(NamedTuple):
    window: Window
    outcome: PointOutcome
    own: Outline | None = None
    clear: frozenset[TaskKey] = frozenset()  # the tasks to run again, in a rerun
    lacks_xcoms: bool = False  # so all of them do
    keeps_nothing: bool = False  # Its run's other tasks don't count for today's window.

    @property
    def runs(self) -> bool:
        return self.outcome in RAN


def decide(plan: Plan, spec: DagSpec, history: History) -> Iterator[Decision]:
    """Yield what becomes of each of the history's windows, in the plan's order."""
    names = set(plan.selected or spec.tasks)
    planner = _Planner(plan, spec, history, names, frozenset(clearing.whole_tasks(names)))
    follows_past = plan.in_cascade and plan.builds_on_past(spec)
    builders: set[str] = set()  # the tasks that build on what the window before changes
    for window, state in history.states.each(grid_of(plan.schedule), backwards=plan.run_backwards):
        decision = planner.decide(window, state, plan.policy_at(window.start), builders)
        if decision.own and decision.outcome == PointOutcome.RERUN and history.is_patchy(window, state):
            decision = decision._replace(clear=planner.selected, keeps_nothing=True)
        if follows_past and (decision.runs or plan.goes_by_task):
            changed = clearing.task_ids_of(decision.clear or planner.selected) if decision.runs else set()
            builders = spec.building_on(changed)
        yield decision


@dataclass
class _Planner:
    plan: Plan
    spec: DagSpec
    history: History
    names: set[str]  # of the selected tasks
    selected: frozenset[TaskKey]

    def decide(self, window: Window, state: WindowState, policy: Reprocess, builders: set[str]) -> Decision:
        own = self.history.own.get(window.start)
        if own and own.state in OPEN_RUN:
            is_free = own.run in self.history.untouched
            return Decision(window, PointOutcome.CREATED if is_free else PointOutcome.IN_FLIGHT, own)
        if state in IN_FLIGHT:  # by a run of an earlier schedule
            return Decision(window, PointOutcome.IN_FLIGHT)
        if self.plan.goes_by_task:
            return self._by_task(window, state, policy, builders)
        is_stale = policy in _HEED_STALE and (bool(builders) or self.history.is_stale(window.start, state))
        if policy == Reprocess.STALE and (not is_stale or state == WindowState.FAILED):
            return Decision(window, PointOutcome.NOT_STALE, own)
        # A success that doesn't fill its window is an earlier schedule's.
        is_unfilled = state not in SUCCEEDED and (not own or own.state == RunState.SUCCESS)
        clear = self.selected if policy == Reprocess.COMPLETED or is_stale or is_unfilled else frozenset()
        if not own and window.start not in self.history.plain:
            return Decision(window, PointOutcome.CREATED if clear else PointOutcome.ALREADY_EXISTS)
        if own and (own.run in self.history.tasks or state == WindowState.FAILED or (self.plan.selected and not clear)):
            clear = frozenset(self._tasks_to_run(own, policy, set(clear)))
        return Decision(window, PointOutcome.RERUN if clear else PointOutcome.ALREADY_EXISTS, own, clear)

    def _by_task(self, window: Window, state: WindowState, policy: Reprocess, builders: set[str]) -> Decision:
        spec, history, own = self.spec, self.history, self.history.own.get(window.start)
        period = grid_of(self.plan.schedule).period(window.start) if history.owing else window
        owing = builders.union(*(names for names, spans in history.owing.items() if spans.touching(*period)))
        keys = self.selected & clearing.whole_tasks(spec.with_downstream(owing) if owing else ())
        if self.plan.map_key and policy != Reprocess.NEEDED:
            named = history.named.get(own.run, ()) if own else ()
            copies = clearing.from_copies(spec, named, self.names)
            if not (own and copies):
                return Decision(window, PointOutcome.RERUN if keys and own else PointOutcome.NO_COPY, own, keys)
            keys |= copies if policy == Reprocess.COMPLETED or own.run in history.tasks else set()
        if policy == Reprocess.OUTDATED and not (keys and state in SUCCEEDED):
            return Decision(window, PointOutcome.NOT_OUTDATED, own)
        if policy == Reprocess.NEEDED and not self.plan.selected and history.is_patchy(window, state):
            keys = self.selected
        if not own and window.start not in history.plain:
            is_wanted = keys or state not in SUCCEEDED
            return Decision(window, PointOutcome.CREATED if is_wanted else PointOutcome.ALREADY_EXISTS)
        if own and policy == Reprocess.NEEDED:
            keys = frozenset(self._unfinished(own, window, state) | keys)
        if not keys:
            return Decision(window, PointOutcome.ALREADY_EXISTS, own)
        if sensors := {name for name, spans in history.unknown_reads.items() if window.start in spans}:
            sensors &= spec.with_upstream(clearing.task_ids_of(keys))
            keys |= self.selected & clearing.whole_tasks(spec.with_downstream(sensors))
        if own and spec.passes_values:
            is_same_window = own.data_interval_end == window.end
            gone = history.without_xcoms.get(own.run, set()) if is_same_window else spec.tasks.keys()
            if not spec.needed_by(spec.with_setups(clearing.task_ids_of(keys))).isdisjoint(gone):
                return Decision(window, PointOutcome.RERUN, own, self.selected, lacks_xcoms=True)
        return Decision(window, PointOutcome.RERUN, own, keys)

    def _unfinished(self, own: Outline, window: Window, state: WindowState) -> set[TaskKey]:
        """Return what failed or was left out, and what went on without that or never ran for it."""
        spec, states, names = self.spec, self.history.tasks.get(own.run, {}), self.names
        counting = names if own.state == RunState.FAILED else names - spec.teardowns
        failed = clearing.in_states(states, counting, FAILED_TASK)
        keys = clearing.with_readers_of_failures(spec, states, failed, names) if failed else set()
        keys |= clearing.left_out(spec, states, names) if states else set()
        if state not in SUCCEEDED and (not keys or own.data_interval_end != window.end or not own.on_point):
            return set(self.selected)  # What it did is of no use for today's window.
        return keys

    def _tasks_to_run(self, own: Outline, policy: Reprocess, keys: set[TaskKey]) -> set[TaskKey]:
        """Choose among the tasks of a run in which some failed, were left out, or didn't exist yet."""
        spec, names, has_failed = self.spec, self.names, own.state == RunState.FAILED
        states = dict(self.history.tasks.get(own.run, {}))
        if earlier := self.history.graphs.get(own.run):
            states |= {(task_id, UNMAPPED): TaskState.EXCLUDED for task_id in names - earlier.tasks.keys()}
        failed = clearing.in_states(states, spec.tasks.keys() - (() if has_failed else spec.teardowns), FAILED_TASK)
        if policy != Reprocess.NONE and failed and self.plan.only_failed_tasks:
            keys = clearing.with_readers_of_failures(spec, states, {key for key in failed if key[0] in names}, names)
        elif policy != Reprocess.NONE and (failed or has_failed):
            keys = set(self.selected)
        if keys or not has_failed:
            keys |= clearing.left_out(spec, states, names)
        return keys | clearing.freed(spec, states, clearing.task_ids_of(keys))


def periods_of(plan: Plan, spans: Spans, group: Sequence[Decision]) -> Spans:
    """Return the windows of some decisions that follow each other, out of those that were decided."""
    return spans & grid_of(plan.schedule).between(*sorted([group[0].window.start, group[-1].window.start]))


def running(plan: Plan, spans: Spans, decided: Iterable[Decision]) -> Spans:
    stretches = (list(alike) for runs, alike in groupby(decided, attrgetter("runs")) if runs)
    return Spans.union(periods_of(plan, spans, stretch) for stretch in stretches)


def in_runs(spec: DagSpec, decisions: Iterable[Decision], size: int, apart: Spans) -> Iterator[list[Decision]]:
    """Put the windows that run into runs of up to `size`. Neighbours that are left alone alike come together too.

    No run takes both windows that are `apart` and others.
    """
    everything = clearing.whole_tasks(spec.tasks)

    def in_common(decision: Decision) -> object:
        window, outcome, own, clear, _, keeps_nothing = decision
        if outcome not in RAN:
            return outcome, outcome == PointOutcome.IN_FLIGHT and own and own.run
        # The tasks that a run keeps must be the same for all its windows.
        keeper = (own.run, clear, keeps_nothing) if size > 1 and own and not everything <= clear else None
        return keeper, bool(apart) and window.start in apart

    for _, alike in groupby(decisions, in_common):
        group = list(alike)
        yield from ranges(group, attrgetter("window"), size) if group[0].runs else [group]
