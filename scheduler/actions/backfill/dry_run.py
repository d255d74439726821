"""What a backfill would run, by the scheduler's own planner."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Literal, NamedTuple

from scheduler.actions.backfill.estimate import estimate
from scheduler.actions.workspace import Workspace
from scheduler.common.instants import Window
from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.history import decisions
from scheduler.core.backfills.plan import Decision, in_runs, running
from scheduler.core.model.records import Backfill, Plan, StaleCause
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import PointOutcome, Reprocess, RunState
from scheduler.core.runs.clearing import whole_tasks
from scheduler.core.windows import causes
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage, WindowSets
from scheduler.store import listing


class PlannedRun(NamedTuple):
    dag_id: str
    window: Window  # of all its points together
    windows: int
    action: Literal["create", "rerun", "mark"]


@dataclass
class DryRun:
    total: int
    is_cascade: bool  # A cascade plans only the points that run, so its tally has none that are left alone.
    runs: list[PlannedRun] = field(default_factory=list)
    tally: Counter[PointOutcome] = field(default_factory=Counter)  # of the points that were looked at
    seconds: float | None = None  # that it should take, if the DAG has run before
    failed_left_alone: int = 0
    lacking_xcoms: int = 0  # the windows that run whole for that
    conf_changes: int = 0  # the windows that have another conf than they will get


def preview(ws: Workspace, backfill: Backfill) -> Iterator[tuple[Plan, Decision]]:
    with ws.db.read() as tx:
        for plan, decided in foresee(Lineage.load(tx), backfill):
            yield from ((plan, decision) for decision in decided)


def foresee(lineage: Lineage, backfill: Backfill, most: int | None = None) -> list[tuple[Plan, list[Decision]]]:
    """Return each plan's decisions, or its first so many. A plan is decided after those that it reads."""
    plans, graph = {plan.dag_id: plan for plan in backfill.plans}, lineage.graph
    will_run = {dag_id: plan.todo for dag_id, plan in plans.items()}
    found = {}
    for plan in (plans[dag_id] for dag_id in graph.below(*plans) if dag_id in plans):
        spans = grid_of(plan.schedule).head(plan.todo, most, backwards=plan.run_backwards) if most else plan.todo
        found[plan.dag_id] = decided = list(_decisions(lineage, plan, spans, will_run))
        if graph.out_of(plan.dag_id):
            will_run[plan.dag_id] = running(plan, spans, decided) | (plan.todo - spans)
    return [(plan, found[plan.dag_id]) for plan in backfill.plans]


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
        is_waited_for = plan.in_cascade and decision.outcome == PointOutcome.IN_FLIGHT
        if is_waited_for and (plan.policy == Reprocess.COMPLETED or decision.window.start in will_be_stale):
            decision = decision._replace(outcome=PointOutcome.RERUN, clear=selected)
        yield decision


def dry_run(ws: Workspace, backfill: Backfill, most: int | None = None) -> DryRun:
    """With `most`, only so many points of each DAG are looked at."""
    found = DryRun(backfill.total, backfill.is_cascade)
    with ws.db.read() as tx:
        if other := backfills.overlapping(tx, backfill.plans):
            ws.note(f"Backfill {other.backfill_id} overlaps this range, so this one would be refused until that ends.")
        lineage = Lineage.load(tx)
        for plan, decided in foresee(lineage, backfill, most):
            found.lacking_xcoms += sum(decision.lacks_xcoms for decision in decided)
            found.tally.update(decision.outcome for decision in decided)
            left_alone = (one.own for one in decided if one.own and not one.runs)
            found.failed_left_alone += sum(own.state == RunState.FAILED for own in left_alone)
            if backfill.mark_success:
                stretches = (list(group) for is_marked, group in groupby(decided, attrgetter("runs")) if is_marked)
                found.runs += (_planned(plan, stretch)._replace(action="mark") for stretch in stretches)
                continue
            spec = lineage.graph.specs[plan.dag_id]
            groups = in_runs(spec, decided, plan.windows_per_run, NOTHING)
            planned = [_planned(plan, group) for group in groups if group[0].runs]
            found.runs += planned
            found.conf_changes += _count_conf_changes(lineage, plan, decided)
            if planned and (pace := estimate(ws, tx, plan, spec)):  # the DAGs run side by side
                found.seconds = max(found.seconds or 0, pace.seconds_for(len(planned)))
    return found


def _planned(plan: Plan, group: list[Decision]) -> PlannedRun:
    window = group[0].window if len(group) == 1 else group[0].window.joined(group[-1].window)
    is_rerun = any(one.outcome == PointOutcome.RERUN for one in group)
    return PlannedRun(plan.dag_id, window, len(group), "rerun" if is_rerun else "create")


def _count_conf_changes(lineage: Lineage, plan: Plan, decided: list[Decision]) -> int:
    if not (earlier := [one.window.start for one in decided if one.outcome == PointOutcome.RERUN]):
        return 0
    confs = listing.confs(lineage.tx, plan.dag_id, plan.first_point, plan.last_point)
    return sum(confs.get(date, {}) != (plan.conf or {}) for date in earlier)
