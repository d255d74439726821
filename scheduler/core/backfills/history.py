"""Loads what the planner decides on."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from sqlalchemy import Connection

from scheduler.core.backfills.plan import Decision, History, decide, running
from scheduler.core.model.records import Plan, StaleCause
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import CauseKind, Reprocess
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.windows import outdated
from scheduler.core.windows import store as windows
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.staleness import Staleness
from scheduler.core.windows.state import Outline, WindowState, states
from scheduler.store import task_api

_BATCH = 20_000  # windows, so that memory stays flat


def decisions(lineage: Lineage, plan: Plan, spans: Spans, foreseen: Sequence[StaleCause] = ()) -> Iterator[Decision]:
    """Yield what would become of these windows of the plan, were they reached now, with the `foreseen` causes too."""
    grid, spec = grid_of(plan.schedule), lineage.graph.specs[plan.dag_id]
    while batch := grid.head(spans, max(_BATCH, plan.windows_per_run), backwards=plan.run_backwards):
        yield from decide(plan, spec, _history(lineage, plan, batch, foreseen))
        spans -= batch


def _history(lineage: Lineage, plan: Plan, spans: Spans, foreseen: Sequence[StaleCause]) -> History:
    tx, dag_id, grid = lineage.tx, plan.dag_id, grid_of(plan.schedule)
    spec, causes = lineage.graph.specs[dag_id], [*lineage.causes(dag_id, spans), *foreseen]
    flawed = lineage.periods_of(dag_id, (cause for cause in causes if cause.kind == CauseKind.FAILED_TASK))
    needs_runs = plan.selected or plan.goes_by_task
    plain = NOTHING if needs_runs else windows.plain(tx, lineage.dags[dag_id], grid, spans - flawed)
    stored = windows.outlines(tx, lineage.dags[dag_id], spans - plain)
    found = states(grid, spans, stored, plain)
    unfinished = flawed | found.of(WindowState.FAILED, WindowState.PARTIAL)
    queued = found.of(WindowState.QUEUED) if plan.in_cascade else NOTHING
    waiting = windows.unfinished_runs(tx, lineage.dags[dag_id], queued)
    return History(
        states=found,
        own={one.logical_date: one for one in stored},
        plain=plain,
        caused=lineage.periods_of(dag_id, causes),
        flawed=flawed,
        stale=cache(lambda: Staleness(lineage, dag_id).of(dag_id)),
        tasks=tasks.states(tx, list({one.run for one in stored if unfinished and one.logical_date in unfinished})),
        graphs=runs.graphs(tx, {one.run for one in stored}) if plan.selected else {},
        owing=_owing(lineage, plan, spans, causes) if plan.goes_by_task else {},
        without_xcoms=_without_xcoms(tx, plan, spec, stored) if plan.goes_by_task and spec.passes_values else {},
        unknown_reads=lineage.unknown_reads(spec, spans) if plan.goes_by_task and not plan.map_key else {},
        named=tasks.copies_named(tx, list({one.run for one in stored}), plan.map_key) if plan.map_key else {},
        untouched={run.id for run in waiting if run.is_untouched and run.windows == 1},
    )


def _owing(lineage: Lineage, plan: Plan, spans: Spans, stale: list[StaleCause]) -> dict[tuple[str, ...], Spans]:
    """A task that failed is found in its run, which also shows the copies that did."""
    heeded = [] if plan.map_key else outdated.causes_of(lineage, plan.dag_id, spans)
    if plan.policy == Reprocess.NEEDED:
        heeded += (cause for cause in stale if cause.kind != CauseKind.FAILED_TASK)
    elif plan.in_cascade:
        heeded += (cause for cause in stale if cause.kind == CauseKind.PAST)
    task_ids, parts = lineage.graph.specs[plan.dag_id].tasks, defaultdict(list)
    for cause in heeded:
        parts[tuple(name for name in cause.tasks or task_ids if name in task_ids)].append(cause.span)
    return {names: Spans(its) for names, its in parts.items()}


def _without_xcoms(tx: Connection, plan: Plan, spec: DagSpec, stored: list[Outline]) -> dict[int, set[str]]:
    """A run that was cleaned or marked has no tasks. The part that is split off a range run has no XComs."""
    numbers, grid = list({one.run for one in stored}), grid_of(plan.schedule)
    found = task_api.without_xcoms(tx, numbers, spec.passes_values)
    bare = set(numbers).difference(tasks.states(tx, numbers, spec.passes_values))
    for run in runs.ranges_among(tx, numbers):
        is_split = run.windows > min(plan.windows_per_run, windows.count_of_run(tx, run))
        if is_split or grid.periods_of(run) - plan.unreached:
            bare.add(run.id)
    return found | dict.fromkeys(bare, spec.passes_values)


def windows_to_run(lineage: Lineage, plan: Plan, spans: Spans) -> Spans:
    """Return those of the windows that the plan would run now. With `completed`, it waits for those in flight."""
    if plan.policy == Reprocess.COMPLETED and not (plan.retried or plan.map_key):
        return spans
    return running(plan, spans, decisions(lineage, plan, spans))
