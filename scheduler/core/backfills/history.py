"""Loads what the planner decides on."""

from collections.abc import Iterator
from functools import cache

from scheduler.core.backfills.plan import Decision, History, decide, running
from scheduler.core.model.records import Plan
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import CauseKind, Reprocess
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.windows import store as windows
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.staleness import Staleness
from scheduler.core.windows.state import WindowState, states

_BATCH = 20_000  # windows, so that memory stays flat


def decisions(lineage: Lineage, plan: Plan, spans: Spans, will_be_stale: Spans = NOTHING) -> Iterator[Decision]:
    """Yield what would become of these windows of the plan, were they reached now."""
    grid, spec = grid_of(plan.schedule), lineage.graph.specs[plan.dag_id]
    while batch := grid.head(spans, max(_BATCH, plan.windows_per_run), backwards=plan.run_backwards):
        yield from decide(plan, spec, _history(lineage, plan, batch, will_be_stale))
        spans -= batch


def _history(lineage: Lineage, plan: Plan, spans: Spans, will_be_stale: Spans) -> History:
    tx, dag_id, grid = lineage.tx, plan.dag_id, grid_of(plan.schedule)
    causes = lineage.causes(dag_id, spans)
    flawed = lineage.periods_of(dag_id, (cause for cause in causes if cause.kind == CauseKind.FAILED_TASK))
    plain = NOTHING if plan.selected else windows.plain(tx, lineage.dags[dag_id], grid, spans - flawed)
    stored = windows.outlines(tx, lineage.dags[dag_id], spans - plain)
    found = states(grid, spans, stored, plain)
    unfinished = flawed | found.of(WindowState.FAILED, WindowState.PARTIAL)
    queued = found.of(WindowState.QUEUED) if plan.in_cascade else NOTHING
    waiting = windows.unfinished_runs(tx, lineage.dags[dag_id], queued)
    return History(
        states=found,
        own={one.logical_date: one for one in stored},
        plain=plain,
        caused=lineage.periods_of(dag_id, causes) | will_be_stale,
        stale=cache(lambda: Staleness(lineage, dag_id).of(dag_id)),
        tasks=tasks.states(tx, list({one.run for one in stored if unfinished and one.logical_date in unfinished})),
        graphs=runs.graphs(tx, {one.run for one in stored}) if plan.selected else {},
        untouched={run.id for run in waiting if run.is_untouched and run.windows == 1},
    )


def windows_to_run(lineage: Lineage, plan: Plan, spans: Spans) -> Spans:
    """Return those of the windows that the plan would run now. With `completed`, it waits for those in flight."""
    if plan.policy == Reprocess.COMPLETED and not plan.retried:
        return spans
    return running(plan, spans, decisions(lineage, plan, spans))
