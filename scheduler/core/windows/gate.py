"""Whether windows may run yet: what they need that isn't there.

A live run waits for `depends_on` alone. A backfill's run also waits for what any backfill has yet to run. A cascade
waits in a sensor's place too, so as to end if the sensor's wait never would.
"""

from collections import defaultdict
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
from scheduler.core.windows.state import SUCCEEDED, UNFILLED, WindowState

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


def to_be_run(lineage: Lineage, plan: Plan, needed: Spans) -> Spans:
    spans = needed & plan.unreached
    return lineage.states(plan.dag_id, spans).of(*UNFILLED) if spans and plan.spares_successes else spans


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
                found.append(Lack(edge.upstream, state, reader.periods.start, reader.periods.start, 1))
                continue
            grid = self.lineage.graph.grid(edge.upstream)
            for part, dates in zip(spans, grid.ranges(spans), strict=True):
                found.append(Lack(edge.upstream, state, *dates, grid.count([part]), backfill_id))
        return sorted(set(found), key=lambda lack: (lack.dag_id, lack.first, lack.last, lack.state))

    def held(self, dag_id: str, spans: Spans, plan: Plan | None, *, quick: bool = False) -> Held:
        """A `quick` answer goes only by what is in memory, and may leave windows out."""
        if not (spans and self._edges(dag_id, plan)):
            return Held(NOTHING, NOTHING)
        reader = self.lineage.graph.reader(dag_id, spans)
        for_now: list[Spans] = []
        for_good: list[Spans] = []
        for lack in self._lacking(dag_id, reader, plan, quick=quick):
            readers = spans if lack.state == InputState.NO_WINDOWS else self.lineage.readers(lack.edge, lack.spans)
            (for_now if lack.state in ON_ITS_WAY else for_good).append(readers & spans)
        stuck = Spans.union(for_good)
        return Held(Spans.union(for_now) - stuck, stuck)

    def _edges(self, dag_id: str, plan: Plan | None) -> list[Edge]:
        graph = self.lineage.graph
        edges = (edge for edge in graph.into(dag_id) if not edge.reads_past)
        return [edge for edge in edges if edge.waiter == Waiter.RUN or (plan and edge not in graph.side_by_side)]

    def _lacking(self, dag_id: str, reader: Reader, plan: Plan | None, *, quick: bool = False) -> Iterator[_Lacking]:
        for edge in self._edges(dag_id, plan):
            if not self.lineage.graph.has_windows(edge.upstream):
                if edge.waiter == Waiter.RUN:
                    yield _Lacking(edge, InputState.NO_WINDOWS, NOTHING)
                continue
            needed = self.lineage.needs(edge, reader)
            found = list(self._in_backfills(edge, needed, plan, quick=quick)) if plan else []
            needed -= Spans.union(lack.spans for lack in found)
            if needed and not quick:
                found += self._unready(edge, needed, plan)
            yield from (lack for lack in found if lack.spans)

    def _in_backfills(self, edge: Edge, needed: Spans, plan: Plan, *, quick: bool) -> Iterator[_Lacking]:
        """Yield what backfills are running, or have yet to run."""
        upstream, grid = self.dag_states[edge.upstream], self.lineage.graph.grid(edge.upstream)
        for key, other in upstream.plans.items():
            is_own = plan.in_cascade and key == plan.backfill_id
            counts = other.state in OPEN_BACKFILL or (is_own and other.blocked)
            is_unknown = quick and other.spares_successes
            to_run = to_be_run(self.lineage, other, needed) if counts and not is_unknown else NOTHING
            blocked = (to_run if other.has_paused_itself else to_run & other.blocked) if is_own else NOTHING
            running = grid.snap(Spans.union(grid.periods_of(active.run) for active in upstream.paced(key)))
            yield _Lacking(edge, InputState.BLOCKED, blocked, key)
            yield _Lacking(edge, InputState.TO_BE_RUN, to_run - blocked, key)
            yield _Lacking(edge, InputState.IN_FLIGHT, needed & running - to_run, key)

    def _unready(self, edge: Edge, needed: Spans, plan: Plan | None) -> Iterator[_Lacking]:
        """Yield what is lacking, going by the runs that the windows have."""
        tx, graph, cascade = self.lineage.tx, self.lineage.graph, plan if plan and plan.in_cascade else None
        states, grid = self.lineage.states(edge.upstream, needed), graph.grid(edge.upstream)
        must_succeed = edge.waiter == Waiter.RUN or (cascade and edge.needs_success)
        required = scheduled(graph.specs[edge.upstream], needed) if must_succeed else NOTHING
        unready = needed - states.of(*SUCCEEDED, WindowState.MISSING)
        runs = windows.unfinished_runs(tx, self.lineage.dags[edge.upstream], unready)
        awaited_tasks = tasks.states(tx, [run.id for run in runs], edge.tasks) if edge.tasks else {}
        in_flight: dict[tuple[InputState, int | None], list[Spans]] = defaultdict(list)
        for run in runs:
            is_running = run.state == RunState.RUNNING and run.on_point  # It may be writing several of today's.
            if not (own := unready & (grid.snap(grid.periods_of(run)) if is_running else grid.between(*run.dates))):
                continue
            if set(awaited_tasks.get(run.id, {}).values()) == {TaskState.SUCCESS} and not run.paced_by:
                required -= own
            elif run.state == RunState.FAILED and cascade and run.backfill_id == cascade.backfill_id:
                required |= own & states.of(WindowState.FAILED)
            elif run.state in OPEN_RUN:
                in_flight[self._standing(run, plan)].append(own if plan and run.paced_by else own & required)
        for (state, backfill_id), sets in in_flight.items():
            yield _Lacking(edge, state, Spans.union(sets), backfill_id)
        for kind in UNFILLED:
            yield _Lacking(edge, InputState(kind), required & states.of(kind))

    def _standing(self, run: Run, plan: Plan | None) -> tuple[InputState, int | None]:
        if plan and run.paced_by and not run.awaits:
            other = self.dag_states[run.dag_id].plans[run.paced_by]
            is_blocked = plan.in_cascade and run.paced_by == plan.backfill_id and other.has_paused_itself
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
