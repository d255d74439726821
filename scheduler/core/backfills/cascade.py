"""Gives the windows that a cascade has chosen their plans."""

from dataclasses import replace

from scheduler.common.limits import BACKFILL_CAP, WINDOWS_IN_RUN
from scheduler.core.model.records import Plan
from scheduler.core.model.spans import Spans
from scheduler.core.model.states import Reprocess
from scheduler.core.windows.graph import Graph
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import WindowSets


def plans_for(
    graph: Graph, chosen: WindowSets, policy: Reprocess, cap: int | None = None, windows_per_run: int | None = None
) -> list[Plan]:
    """Return a plan for each DAG, after those that it reads. None goes past its DAG's own limits."""
    plans = []
    for spec in (graph.specs[dag_id] for dag_id in graph.below(*chosen) if chosen.get(dag_id)):
        spans = chosen[spec.dag_id]
        plan = Plan(
            dag_id=spec.dag_id,
            schedule=spec.schedule,
            first_point=spans.start,
            last_point=spans.start,
            total=0,
            todo=spans,
            policy=policy,
            windows_per_run=min(graph.windows_per_run(spec), windows_per_run or WINDOWS_IN_RUN),
            max_active_runs=min(cap or BACKFILL_CAP, spec.max_active_runs),
            cap_is_default=True,
        )
        plans.append(in_cascade(graph, plan, spans))
    return plans


def in_cascade(graph: Graph, plan: Plan, spans: Spans) -> Plan:
    grid = grid_of(plan.schedule)
    plan = replace(plan, todo=spans, total=grid.count(spans), in_cascade=True)
    if spans:
        plan.first_point, plan.last_point = grid.bounds(spans)
    if not graph.side_by_side.isdisjoint(graph.into(plan.dag_id)):
        plan.policy = Reprocess.COMPLETED  # It may be reached before what it reads has been opened.
    return plan
