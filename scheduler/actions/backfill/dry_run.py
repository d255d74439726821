"""What a backfill would run, by the scheduler's own planner."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from scheduler.actions.backfill.estimate import Load, Work, seconds_for_all
from scheduler.actions.workspace import Workspace
from scheduler.common.instants import Window
from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.history import decisions
from scheduler.core.backfills.plan import Decision, in_runs, running
from scheduler.core.model.records import Backfill, Plan, StaleCause, TaskKey
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import PointOutcome, Reprocess, RunState
from scheduler.core.runs.clearing import task_ids_of, whole_tasks
from scheduler.core.windows import causes, outdated
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage, WindowSets
from scheduler.store import listing


class PlannedRun(NamedTuple):
    dag_id: str
    window: Window  # of all its points together
    windows: int
    action: Literal["create", "rerun", "mark"]
    tasks: list[str]


@dataclass
class DryRun:
    total: int
    is_cascade: bool  # A cascade plans only the points that run, so its tally has none that are left alone.
    runs: list[PlannedRun] = field(default_factory=list)
    tally: Counter[PointOutcome] = field(default_factory=Counter)  # of the points that were looked at
    will_run: WindowSets = field(default_factory=dict)  # with all that weren't looked at
    run_count: int = 0  # Those are reckoned in here too.
    task_count: int = 0
    seconds: float | None = None  # that it should take, if the DAG has run before
    failed_left_alone: int = 0
    lacking_xcoms: int = 0  # the windows that run whole for that
    conf_changes: int = 0  # the windows that have another conf than they will get

    @property
    def digest(self) -> str:
        """It changes whenever what would run does."""
        return hashlib.sha256(repr([(*run[:3], run.tasks) for run in self.runs]).encode()).hexdigest()[:32]


def preview(ws: Workspace, backfill: Backfill) -> Iterator[tuple[Plan, Decision]]:
    with ws.db.read() as tx:
        for plan, decided, _ in foresee(Lineage.load(tx), backfill.plans):
            yield from ((plan, decision) for decision in decided)


def foresee(lineage: Lineage, asked: list[Plan], most: int | None = None) -> list[tuple[Plan, list[Decision], Spans]]:
    """Return each plan's decisions, or its first so many, and the windows that it runs. Inputs are decided first."""
    plans, graph = {plan.dag_id: plan for plan in asked}, lineage.graph
    will_run = {dag_id: plan.todo for dag_id, plan in plans.items()}
    found = {}
    for plan in (plans[dag_id] for dag_id in graph.below(*plans) if dag_id in plans):
        spans = grid_of(plan.schedule).head(plan.todo, most, backwards=plan.run_backwards) if most else plan.todo
        found[plan.dag_id] = decided = list(_decisions(lineage, plan, spans, will_run))
        will_run[plan.dag_id] = running(plan, spans, decided) | (plan.todo - spans)
    return [(plan, found[plan.dag_id], will_run[plan.dag_id]) for plan in asked]


def _decisions(lineage: Lineage, plan: Plan, spans: Spans, will_run: WindowSets) -> Iterator[Decision]:
    """In a cascade, a window is reached after those that it reads, and after a run in flight on it has ended."""
    spec, foreseen = lineage.graph.specs[plan.dag_id], list[StaleCause]()
    for edge in lineage.graph.into(plan.dag_id) if plan.in_cascade else ():
        if (changed := will_run.get(edge.upstream)) and not edge.reads_past:  # The planner follows the past itself.
            readers = lineage.readers(edge, changed)
            readers |= lineage.filled(plan.dag_id, readers) if spans - readers else NOTHING
            reading = causes.reading_tasks(edge, spec, ())
            foreseen += (causes.input_changed(edge, spec, part, part, reading) for part in readers)
    will_be_stale = Spans(cause.span for cause in foreseen)
    selected = frozenset(whole_tasks(plan.selected or spec.tasks))
    for decision in decisions(lineage, plan, spans, foreseen):
        if plan.in_cascade and decision.outcome == PointOutcome.IN_FLIGHT:
            if plan.policy == Reprocess.COMPLETED or decision.window.start in will_be_stale:
                decision = decision._replace(outcome=PointOutcome.RERUN, clear=selected)
            elif plan.policy == Reprocess.NEEDED and (owing := _owing_after(lineage, spec, decision)):
                decision = decision._replace(outcome=PointOutcome.RERUN, clear=frozenset(whole_tasks(owing)))
        yield decision


def _owing_after(lineage: Lineage, spec: DagSpec, decision: Decision) -> set[str]:
    """Return the tasks that a running run will leave stale or outdated."""
    if not (decision.own and decision.own.state == RunState.RUNNING):
        return set()
    period = Spans([grid_of(spec.schedule).period(decision.window.start)])
    found = *lineage.causes(spec.dag_id, period), *outdated.causes_of(lineage, spec.dag_id, period)
    return spec.with_downstream(name for cause in found for name in cause.tasks or spec.tasks) & spec.tasks.keys()


def dry_run(ws: Workspace, backfill: Backfill, most: int | None = None) -> DryRun:
    """With `most`, only so many points of each DAG are looked at."""
    with ws.db.read() as tx:
        if other := backfills.overlapping(tx, backfill.plans):
            ws.note(f"Backfill {other.backfill_id} overlaps this range, so this one would be refused until that ends.")
        return evaluate(ws, Lineage.load(tx), backfill.plans, most, marks=backfill.mark_success)


def evaluate(ws: Workspace, lineage: Lineage, plans: list[Plan], most: int | None, *, marks: bool = False) -> DryRun:
    found, loads = DryRun(sum(plan.total for plan in plans), any(plan.in_cascade for plan in plans)), []
    for plan, decided, will_run in foresee(lineage, plans, most):
        spec, found.will_run[plan.dag_id] = lineage.graph.specs[plan.dag_id], will_run
        found.tally.update(decision.outcome for decision in decided)
        found.lacking_xcoms += sum(decision.lacks_xcoms for decision in decided)
        left_alone = (one.own for one in decided if one.own and not one.runs)
        found.failed_left_alone += sum(own.state == RunState.FAILED for own in left_alone)
        if marks:
            stretches = (list(group) for is_marked, group in groupby(decided, attrgetter("runs")) if is_marked)
            found.runs += (_planned(plan, stretch, [])._replace(action="mark") for stretch in stretches)
            continue
        groups = [group for group in in_runs(spec, decided, plan.windows_per_run, NOTHING) if group[0].runs]
        clears = Counter(group[0].clear for group in groups)
        tasks = {clear: _tasks_of(spec, plan, clear) for clear in clears}
        found.runs += (_planned(plan, group, tasks[group[0].clear]) for group in groups)
        found.conf_changes += _count_conf_changes(lineage, plan, decided)
        scale = plan.total / max(len(decided), 1)
        load = Load(plan, will_run, [Work(tasks[clear], clear, count * scale) for clear, count in clears.items()])
        found.run_count += round(load.runs)
        found.task_count += round(sum(len(work.task_ids) * work.runs for work in load.work))
        loads.append(load)
    found.seconds = seconds_for_all(ws, lineage, loads)
    return found


def _tasks_of(spec: DagSpec, plan: Plan, clear: Collection[TaskKey]) -> list[str]:
    names = spec.with_setups(spec.tasks.keys() & (task_ids_of(clear) or plan.selected or spec.tasks))
    return [task_id for task_id in spec.tasks if task_id in names]


def _planned(plan: Plan, group: list[Decision], tasks: list[str]) -> PlannedRun:
    window = group[0].window if len(group) == 1 else group[0].window.joined(group[-1].window)
    is_rerun = any(one.outcome == PointOutcome.RERUN for one in group)
    return PlannedRun(plan.dag_id, window, len(group), "rerun" if is_rerun else "create", tasks)


def _count_conf_changes(lineage: Lineage, plan: Plan, decided: list[Decision]) -> int:
    if not (earlier := [one.window.start for one in decided if one.outcome == PointOutcome.RERUN]):
        return 0
    confs = listing.confs(lineage.tx, plan.dag_id, min(earlier), max(earlier))
    return sum(confs.get(date, {}) != (plan.conf or {}) for date in earlier)
