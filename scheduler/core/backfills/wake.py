"""Step: have the runs and plans that wait for a window look again, if that window has moved in this pass."""

from scheduler.core.backfills.reach import whole_runs, windows_per_run
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import Plan
from scheduler.core.model.spans import Spans
from scheduler.core.model.spec import Edge
from scheduler.core.model.states import OPEN_BACKFILL
from scheduler.core.runs import store as runs
from scheduler.core.runs.dag_state import DagState
from scheduler.core.windows.grid import grid_of

_ALL = Spans.of()


def wake_readers(tick: Tick) -> None:
    graph = tick.in_flight.graph
    for dag_id, spans in tick.moved.items():
        _wake(tick, dag_id, None, spans)
        for edge in graph.out_of(dag_id):
            if not edge.reads_past:
                _wake(tick, edge.downstream, edge, spans)
    for dag_id in graph.below(*tick.stalled):  # A cascade may have to give up.
        if (dag_state := tick.in_flight.dags.get(dag_id)) and any(plan.in_cascade for plan in dag_state.plans.values()):
            _wake_plans(tick, dag_state, None, _ALL)


def _wake(tick: Tick, dag_id: str, edge: Edge | None, spans: Spans) -> None:
    """With no edge, the windows are the DAG's own: a plan may wait for a run in flight, and a file may drop an edge."""
    dag_state = tick.in_flight.dags.get(dag_id)
    if not (dag_state and tick.scope.has_dag(dag_id)):
        return
    if dag_state.queues and (edge or spans == _ALL) and runs.wake(tick.tx, dag_id, spans.start, spans.end):
        tick.wake_at(dag_state, tick.now)
    _wake_plans(tick, dag_state, edge, spans)


def _wake_plans(tick: Tick, dag_state: DagState, edge: Edge | None, spans: Spans) -> None:
    """This isn't stored: whoever loads a plan has all its windows look again."""
    for plan in dag_state.plans.values():
        if not (plan.waiting and plan.state in OPEN_BACKFILL and tick.scope.has_backfill(plan.backfill_id)):
            continue
        moved = tick.lineage.readers(edge, spans) if edge and spans != _ALL else spans
        if not (woken := plan.waiting & _with_neighbours(plan, moved)):
            continue
        woken = whole_runs(plan, woken, windows_per_run(tick, dag_state, plan))
        if plan.builds_on_past(dag_state.spec):
            woken = Spans.of(start=woken.start)
        woken &= plan.waiting
        plan.todo, plan.waiting = plan.todo | woken, plan.waiting - woken
        tick.in_flight.backlog[plan.dag_id] = None


def _with_neighbours(plan: Plan, spans: Spans) -> Spans:
    """Add the windows that may wait only so as to be in a range with these. The ranges may since be cut elsewhere."""
    grid, more, found = grid_of(plan.schedule), plan.windows_per_run - 1, [spans]
    for start, end in spans if more else ():
        found.append(grid.head(grid.snap(Spans.of(plan.waiting.start, start)), more, backwards=True))
        found.append(grid.head(grid.snap(Spans.of(end, plan.waiting.end)), more))
    return Spans.union(found)
