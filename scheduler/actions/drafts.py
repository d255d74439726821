"""A backfill that has been checked but not stored: what it would run, and how long that should take."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import attrgetter
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from scheduler.actions.workspace import Workspace
from scheduler.model.batches import batches
from scheduler.model.instants import Window
from scheduler.model.records import Backfill, Dag
from scheduler.model.spec import DagSpec
from scheduler.model.states import PointOutcome, RunState
from scheduler.rules.backfill_plan import Decision, decide_point, plan_runs, seconds_for, windows_ahead
from scheduler.rules.cascade import Points, whole
from scheduler.rules.clearing import whole_tasks
from scheduler.rules.workers import backfill_share, ready_slots
from scheduler.store import backfills, runs, snapshots, workers


@dataclass
class Draft:
    backfill: Backfill
    dag: Dag
    spec: DagSpec
    points: Points | None = None  # in a cascade, those that this part runs
    others: list["Draft"] = field(default_factory=list)  # the cascade's other parts

    @property
    def parts(self) -> list["Draft"]:
        return [self, *self.others]


class PlannedRun(NamedTuple):
    dag_id: str
    window: Window  # of all its points together
    windows: int
    action: Literal["create", "rerun", "mark"]


class DryRun(NamedTuple):
    runs: list[PlannedRun]
    tally: Counter[PointOutcome]  # of the points that were looked at
    total: int
    seconds: float | None  # that it should take, if the DAG has run before
    failed_left_alone: int
    is_cascade: bool  # A cascade plans only the points that run, so its tally has none that are left alone.


def decisions(tx: Connection, drafted: Draft) -> Iterator[Decision]:
    """Yield what would become of each point, were it reached now."""
    backwards = drafted.backfill.run_backwards
    ahead = windows_ahead(drafted.backfill) if drafted.points is None else drafted.points.windows(backwards=backwards)
    selected = frozenset(whole_tasks(drafted.backfill.selected or drafted.spec.tasks))
    for windows in batches(ahead):
        history = snapshots.history(tx, drafted.dag, windows)
        for window in windows:
            if drafted.points is None:
                yield decide_point(drafted.backfill, drafted.spec, window, history)
            else:
                run = history.run_at(window.start)
                yield Decision(window, PointOutcome.RERUN if run else PointOutcome.CREATED, run, selected)


def preview(ws: Workspace, drafted: Draft) -> Iterator[Decision]:
    with ws.db.read() as tx:
        if other := backfills.overlapping(tx, drafted.backfill):
            ws.note(
                f"Backfill {other.main_id} is open and overlaps this range, ",
                "so this one would be refused until that ends.",
            )
        yield from decisions(tx, drafted)


def dry_run(ws: Workspace, drafted: Draft, most: int | None = None) -> DryRun:
    """With `most`, only so many points are looked at."""
    planned: list[PlannedRun] = []
    tally: Counter[PointOutcome] = Counter()
    seconds = []
    failed_left_alone = 0

    def counted(part: Draft) -> Iterator[Decision]:
        nonlocal failed_left_alone
        for decision in islice(preview(ws, part), most):
            if not decision.runs and decision.run and decision.run.state == RunState.FAILED:
                failed_left_alone += 1
            tally[decision.outcome] += 1
            yield decision

    for part in drafted.parts:
        its_runs = list(_planned_runs(part, counted(part)))
        planned += its_runs
        if its_runs and not part.backfill.mark_success:
            seconds.append(estimate(ws, part, len(its_runs)))
    total = whole([part.backfill for part in drafted.parts]).total
    longest = max(filter(None, seconds), default=None)  # the parts run side by side
    return DryRun(planned, tally, total, longest, failed_left_alone, drafted.points is not None)


def _planned_runs(part: Draft, found: Iterator[Decision]) -> Iterator[PlannedRun]:
    backfill = part.backfill
    groups = plan_runs(backfill, part.spec, found, backfill.windows_per_run)
    if backfill.mark_success:
        groups = (list(stretch) for runs, stretch in groupby(found, attrgetter("runs")) if runs)
    for group in groups:
        window = group[0].window.joined(group[-1].window)
        if backfill.mark_success:
            yield PlannedRun(backfill.dag_id, window, len(group), "mark")
        else:
            yield PlannedRun(
                backfill.dag_id, window, len(group), "rerun" if any(one.run for one in group) else "create"
            )


def estimate(ws: Workspace, drafted: Draft, count: int) -> float | None:
    """Return the seconds that so many runs should take, if the DAG has run before."""
    backfill = drafted.backfill
    with ws.db.read() as tx:
        each, at_once = runs.usual_seconds(tx, backfill.dag_id), runs_at_once(ws, tx, backfill)
    return None if each is None else seconds_for(count, each, at_once, backfill.start_gap)


def runs_at_once(ws: Workspace, tx: Connection, backfill: Backfill) -> int:
    """Return how many of its runs can work at once, under its cap and in the slots that backfills may fill."""
    settings = ws.project.settings
    slots = min(settings.parallelism, ready_slots(workers.in_use(tx) or ()) or settings.parallelism)
    return min(backfill.max_active_runs, backfill_share(slots, settings))
