"""Whether windows may run yet: what they need that isn't there.

A live run waits for `depends_on` alone. A backfill's run also waits for what any backfill has yet to run. A cascade
waits in a sensor's place too, so as to end if the sensor's wait never would.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from scheduler.common.waits import Lack
from scheduler.core.model.records import Plan, Run
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import Edge, Waiter
from scheduler.core.model.states import OPEN_BACKFILL, OPEN_RUN, InputState, RunState, TaskState
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.dag_state import DagState
from scheduler.core.windows import store as windows
from scheduler.core.windows.graph import Reader
from scheduler.core.windows.grid import scheduled
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.state import IN_FLIGHT, SUCCEEDED, States, WindowState

ON_ITS_WAY = InputState.IN_FLIGHT, InputState.TO_BE_RUN


class _Lacking(NamedTuple):
    edge: Edge
    state: InputState
    spans: Spans  # of the upstream DAG
    backfill_id: int | None = None


class Held(NamedTuple):
    """The windows that can't run yet."""

    for_now: Spans  # What they lack is running or planned.
    for_good: Spans  # It won't come until a person steps in.


def not_coming(lacks: Iterable[Lack]) -> list[Lack]:
    return [lack for lack in lacks if lack.state not in ON_ITS_WAY]


def awaited(lacks: list[Lack]) -> datetime:
    """Return the lacking window that should come last. Until that one has moved, there is no need to look again."""
    return max(lack.last for lack in not_coming(lacks) or lacks)


@dataclass
class Gate:
    lineage: Lineage
    dag_states: Mapping[str, DagState]
    through: frozenset[str] = frozenset()  # the DAGs whose waiting runs led to this look

    def lacks_of_run(self, run: Run, plan: Plan | None) -> list[Lack]:
        """`plan` is the one that it runs for. A live run has none."""
        graph = self.lineage.graph
        return self._lacks(run.dag_id, graph.reader_of(run), plan) if graph.into(run.dag_id) else []

    def lacks_of_windows(self, plan: Plan, spans: Spans) -> list[Lack]:
        return self._lacks(plan.dag_id, self.lineage.graph.reader(plan.dag_id, spans), plan)

    def _lacks(self, dag_id: str, reader: Reader, plan: Plan | None) -> list[Lack]:
        found = []
        for edge, state, spans, backfill_id in self._lacking(dag_id, reader, plan):
            if state == InputState.NO_WINDOWS:
                found.append(Lack(edge.upstream, state, reader.slots.start, reader.slots.start, 1))
                continue
            grid = self.lineage.graph.grid(edge.upstream)
            for part, dates in zip(spans, grid.ranges(spans), strict=True):
                found.append(Lack(edge.upstream, state, *dates, grid.count([part]), backfill_id))
        return sorted(set(found), key=lambda lack: (lack.dag_id, lack.first, lack.last, lack.state))

    def held(self, dag_id: str, spans: Spans, plan: Plan | None, *, by_plans_alone: bool = False) -> Held:
        """With `by_plans_alone`, the answer comes from memory, and may leave windows out."""
        if not (spans and self._edges(dag_id, plan)):
            return Held(NOTHING, NOTHING)
        reader = self.lineage.graph.reader(dag_id, spans)
        for_now: list[Spans] = []
        for_good: list[Spans] = []
        for lack in self._lacking(dag_id, reader, plan, by_plans_alone=by_plans_alone):
            readers = spans if lack.state == InputState.NO_WINDOWS else self.lineage.readers(lack.edge, lack.spans)
            (for_now if lack.state in ON_ITS_WAY else for_good).append(readers & spans)
        stuck = Spans.union(for_good)
        return Held(Spans.union(for_now) - stuck, stuck)

    def _edges(self, dag_id: str, plan: Plan | None) -> list[Edge]:
        graph = self.lineage.graph
        return [
            edge
            for edge in graph.into(dag_id)
            if edge.waiter == Waiter.RUN or (plan and not edge.reads_past and edge not in graph.side_by_side)
        ]

    def _lacking(
        self, dag_id: str, reader: Reader, plan: Plan | None, *, by_plans_alone: bool = False
    ) -> Iterator[_Lacking]:
        for edge in self._edges(dag_id, plan):
            if not self.lineage.graph.has_windows(edge.upstream):
                if edge.waiter == Waiter.RUN:
                    yield _Lacking(edge, InputState.NO_WINDOWS, NOTHING)
                continue
            needed = self.lineage.needs(edge, reader)
            others = list(self.dag_states[edge.upstream].plans.values()) if plan else []
            for other in others:
                if plan and not other.spares_successes:
                    yield from _planned(edge, other, needed, plan)
                    needed -= _yet_to_run(other, plan)
            for backfill_id, spans in self._being_run(edge.upstream, needed).items() if plan else ():
                yield _Lacking(edge, InputState.IN_FLIGHT, spans, backfill_id)
                needed -= spans
            if by_plans_alone or not needed:
                continue
            states = self.lineage.states(edge.upstream, needed)
            for other in others:
                if plan and other.spares_successes:
                    unfilled = needed - states.of(*SUCCEEDED, *IN_FLIGHT)
                    yield from _planned(edge, other, unfilled, plan)
                    needed -= unfilled & _yet_to_run(other, plan)
            yield from (lack for lack in self._unready(edge, needed, states, plan) if lack.spans)

    def _being_run(self, dag_id: str, needed: Spans) -> dict[int, Spans]:
        """Return those of the windows that each backfill is running now."""
        dag_state, grid = self.dag_states[dag_id], self.lineage.graph.grid(dag_id)
        slots = {key: Spans.union(grid.slots_of(one.run) for one in dag_state.paced(key)) for key in dag_state.plans}
        return {key: spans for key, own in slots.items() if (spans := needed & grid.snap(own))}

    def _unready(self, edge: Edge, needed: Spans, states: States, plan: Plan | None) -> Iterator[_Lacking]:
        """Yield what is lacking, going by the runs that the windows have."""
        graph, cascade = self.lineage.graph, plan if plan and plan.in_cascade else None
        must_succeed = edge.waiter == Waiter.RUN or (cascade and edge.needs_success)
        required = scheduled(graph.specs[edge.upstream], needed) if must_succeed else NOTHING
        unready = needed - states.of(*SUCCEEDED, WindowState.MISSING)
        runs = windows.runs_in(
            self.lineage.tx, self.lineage.dags[edge.upstream], unready, [*OPEN_RUN, RunState.FAILED, RunState.PARTIAL]
        )
        awaited_tasks = tasks.states(self.lineage.tx, [run.id for run in runs], edge.tasks) if edge.tasks else {}
        grid = graph.grid(edge.upstream)
        in_flight: dict[tuple[InputState, int | None], list[Spans]] = {}
        for run in runs:
            is_running = run.state == RunState.RUNNING and run.on_point
            own = unready & (grid.snap(grid.slots_of(run)) if is_running else grid.between(*run.dates))
            if set(awaited_tasks.get(run.id, {}).values()) == {TaskState.SUCCESS} and not run.paced_by:
                required -= own
            elif run.state == RunState.FAILED and cascade and run.backfill_id == cascade.backfill_id:
                required |= own & states.of(WindowState.FAILED)
            elif run.state in OPEN_RUN:
                in_flight.setdefault(self._standing(run, plan), []).append(
                    own if plan and run.paced_by else own & required
                )
        for (state, backfill_id), sets in in_flight.items():
            yield _Lacking(edge, state, Spans.union(sets), backfill_id)
        for kind in (WindowState.MISSING, WindowState.FAILED, WindowState.PARTIAL):
            yield _Lacking(edge, InputState(kind), required & states.of(kind))

    def _standing(self, run: Run, plan: Plan | None) -> tuple[InputState, int | None]:
        if plan and run.paced_by and not run.awaits:
            other = self.dag_states[run.dag_id].plans[run.paced_by]
            is_blocked = run.state == RunState.QUEUED and _gives_up_on(other, plan) and other.has_paused_itself
            return InputState.BLOCKED if is_blocked else InputState.IN_FLIGHT, run.paced_by
        return InputState.WAITING if self.is_stalled(run, plan) else InputState.IN_FLIGHT, None

    def is_stalled(self, run: Run, plan: Plan | None) -> bool:
        """Say whether an open run waits for something other than its turn.

        A cascade gives up on such a run, so for a cascade it counts only if what it waits for isn't coming.
        """
        if not run.awaits:
            return self.dag_states[run.dag_id].needs_a_person(run)
        if not (plan and plan.in_cascade) or run.dag_id in self.through:
            return True
        return bool(not_coming(replace(self, through=self.through | {run.dag_id}).lacks_of_run(run, plan)))


def _gives_up_on(other: Plan, plan: Plan) -> bool:
    return plan.in_cascade and other.backfill_id == plan.backfill_id


def _yet_to_run(other: Plan, plan: Plan) -> Spans:
    if other.state in OPEN_BACKFILL:
        return other.unreached
    return other.blocked if _gives_up_on(other, plan) else NOTHING


def _planned(edge: Edge, other: Plan, needed: Spans, plan: Plan) -> Iterator[_Lacking]:
    spans = needed & _yet_to_run(other, plan)
    blocked = NOTHING
    if _gives_up_on(other, plan):
        blocked = spans if other.has_paused_itself else spans & other.blocked
    for state, some in ((InputState.BLOCKED, blocked), (InputState.TO_BE_RUN, spans - blocked)):
        if some:
            yield _Lacking(edge, state, some, other.backfill_id)
