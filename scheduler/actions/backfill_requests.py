"""Checking, previewing and storing a request for a backfill."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.cascades import Plan
from scheduler.actions.dates import check_order, left_out_by_bare_date
from scheduler.actions.workspace import Workspace, check_params, select_tasks
from scheduler.model.errors import Conflict, Invalid
from scheduler.model.instants import TICK, TypedDate
from scheduler.model.limits import LARGEST_NUMBER, POINTS_IN_BACKFILL
from scheduler.model.messages import Field, Message, NewBackfill, SteerBackfill, SteerDag
from scheduler.model.records import Backfill, Dag
from scheduler.model.spec import DagSpec, Json
from scheduler.model.states import BackfillState, PointOutcome, Reprocess
from scheduler.rules.backfill_plan import Decision, decide_point, seconds_for, windows_ahead
from scheduler.rules.cascade import Points, whole
from scheduler.rules.timetables.points import timetable
from scheduler.rules.workers import backfill_share, ready_slots
from scheduler.store import backfills, dags, runs, snapshots, workers
from scheduler.store.database import touch

DEFAULT_CAP = 10
_RATE = re.compile(r"(?P<runs>\d+(\.\d+)?)\s*(runs?\s*)?(/|per)\s*(?P<units>\d*)\s*(?P<unit>[a-z]+?)s?")
_UNITS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_UNITS |= {"h": 3600, "hr": 3600, "hour": 3600, "d": 86400, "day": 86400}
# What makes two requests the same one.
_IDENTITY = (
    *("from_date", "to_date", "reprocess_behavior", "only_failed_tasks"),
    *("max_active_runs", "run_backwards", "selected", "conf", "max_failures", "start_gap"),
    *("cascade", "fill_upstream"),
)


@dataclass(frozen=True, kw_only=True)
class Request:
    dag_id: str
    first: TypedDate
    last: TypedDate
    reprocess: Reprocess = Reprocess.NONE
    only_failed_tasks: bool = False
    max_active_runs: int | None = None
    run_backwards: bool = False
    task_regex: str | None = None
    upstream: bool = False
    downstream: bool = False
    conf: Json | None = None
    max_failures: int | None = None
    max_rate: str | None = None
    cascade: bool = False
    fill_upstream: bool = False
    to_field: Field = Field.TO_DATE  # what the person calls the to date, for the notes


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


class DryRun(NamedTuple):
    to_run: list[tuple[str, Decision]]  # each with its DAG's id
    tally: Counter[PointOutcome]  # of the points that were looked at
    total: int
    seconds: float | None  # that it should take, if the DAG has run before


def check_count(name: Field, count: int | None) -> None:
    if count is not None and not 1 <= count <= LARGEST_NUMBER:
        raise Invalid(name, f" is {count}. It must be at least 1, and at most {LARGEST_NUMBER:,}.")


def parse_rate(text: str | None) -> float | None:
    """Return the seconds between two starts, for a rate such as 30/hour."""
    if text is None or text.strip().lower() == "none":
        return None
    typed = _RATE.fullmatch(text.strip().lower())
    if typed and typed["unit"] in _UNITS and float(typed["runs"]) and not typed[0].endswith("ms"):
        gap = _UNITS[typed["unit"]] * int(typed["units"] or 1) / float(typed["runs"])
        if 0 < gap <= LARGEST_NUMBER:
            return gap
    raise Invalid(
        Field.MAX_RATE, f" is {text!r}. Write a number of runs per second, minute, hour or day, as in 30/hour."
    )


def draft(ws: Workspace, request: Request) -> Draft:
    """Check a request and tell the notes on it. Nothing is stored."""
    check_order(request.first, request.last)
    check_count(Field.MAX_ACTIVE_RUNS, request.max_active_runs)
    check_count(Field.MAX_FAILURES, request.max_failures)
    start_gap = parse_rate(request.max_rate)
    if (request.upstream or request.downstream) and request.task_regex is None:
        raise Invalid(Field.UPSTREAM, " and ", Field.DOWNSTREAM, " widen ", Field.TASK_REGEX, ". Give that too.")
    dag, spec = ws.dag_to_run(request.dag_id, settled=request.task_regex is not None)
    if not spec.schedule.repeats:
        raise Invalid(
            f"DAG {dag.dag_id!r} has no repeating schedule (it has {spec.schedule.label}), so it has no windows to "
            "backfill. To run it for one date, ",
            SteerDag("trigger", dag.dag_id),
            " with that logical date.",
        )
    check_params(spec, request.conf or {})
    chosen = select_tasks(spec, request.task_regex, upstream=request.upstream, downstream=request.downstream)
    on_past = any(spec.tasks[task_id].depends_on_past for task_id in chosen)
    if request.run_backwards and on_past:
        raise Invalid(
            f"DAG {dag.dag_id!r} uses depends_on_past, so it must run oldest first. Drop ", Field.RUN_BACKWARDS, "."
        )
    if request.run_backwards and _senses_itself(spec):
        senses = f"DAG {dag.dag_id!r} has a sensor on its own runs, so it must run oldest first. Drop "
        raise Invalid(senses, Field.RUN_BACKWARDS, ".")
    now = ws.now()
    first, last, total = _points(ws, request, spec, now)
    failed_only = request.only_failed_tasks and request.reprocess in (Reprocess.NONE, Reprocess.FAILED)
    backfill = Backfill(
        dag_id=dag.dag_id,
        from_date=request.first.at,
        to_date=request.last.at,
        schedule=spec.schedule,
        first_point=first,
        last_point=last,
        total=total,
        reprocess_behavior=Reprocess.FAILED if failed_only else request.reprocess,
        only_failed_tasks=failed_only,
        max_active_runs=request.max_active_runs or min(DEFAULT_CAP, spec.max_active_runs),
        cap_is_default=request.max_active_runs is None,
        run_backwards=request.run_backwards,
        selected=sorted(chosen) if len(chosen) < len(spec.tasks) else None,
        conf=request.conf,
        max_failures=request.max_failures,
        start_gap=start_gap,
        created_at=now,
        cascade=request.cascade,
        fill_upstream=request.fill_upstream,
    )
    if spec.start_date and first < spec.start_date:
        ws.note(
            f"The range begins before the DAG's start_date, {spec.start_date.isoformat()}. Its tasks run all the same."
        )
    if spec.end_date and last > spec.end_date:
        ws.note(f"The range goes on after the DAG's end_date, {spec.end_date.isoformat()}. Its tasks run all the same.")
    with ws.db.read() as tx:
        file = dags.files(tx, dag.path).get(dag.path)
    for finding in file.findings if file else ():
        if dag.dag_id in finding["dag_ids"]:
            ws.note(f"Warning: {finding['file']}:{finding['line']}: {finding['message']}")
    if on_past:
        _note_stale_runs(ws, backfill)
    drafted = Draft(backfill, dag, spec)
    if request.cascade or request.fill_upstream:
        _plan_parts(ws, drafted)
    return drafted


def _senses_itself(spec: DagSpec) -> bool:
    """With a fixed delta the points are put in order anyway, but a function's dates aren't known beforehand."""
    return any(edge.upstream == edge.downstream and edge.is_computed for edge in spec.edges)


def _plan_parts(ws: Workspace, drafted: Draft) -> None:
    """Choose the points of each DAG. The dry run shows this plan, and it is what runs."""
    asked = drafted.backfill
    ws.refresh()
    with ws.db.read() as tx:
        plan = Plan(ws, tx, *snapshots.lineage(tx))
        # A run in flight may have read the old data, so it is waited for and then rerun.
        in_flight_too = asked.reprocess_behavior == Reprocess.COMPLETED
        decisions = _decisions(tx, drafted)
        plan.add(asked.dag_id, (decision.window.start for decision in decisions if decision.runs or in_flight_too))
        if left_alone := asked.total - len(plan.points[asked.dag_id]):
            ws.note(f"{left_alone} window(s) of {asked.dag_id} in the range are left alone, by ", Field.REPROCESS, ".")
        if asked.fill_upstream:
            plan.fill_upstream(asked.dag_id, windows_ahead(asked))
        if asked.cascade:
            plan.cascade()
    for dag_id in plan.lineage.below(*plan.points):
        if dag_id != asked.dag_id and plan.points.get(dag_id):
            spec = plan.lineage.specs[dag_id]
            drafted.others.append(Draft(_other_part(asked, spec), plan.dags[dag_id], spec))
    for part in drafted.parts:
        backfill = part.backfill
        part.points = plan.points[backfill.dag_id]
        if stretches := part.points.stretches:
            backfill.first_point, backfill.last_point = stretches[0][0], stretches[-1][1]
        backfill.total = len(part.points)
        backfill.cursor = backfill.first_point if backfill.run_backwards else backfill.last_point
        backfill.retrying = True


def _other_part(asked: Backfill, spec: DagSpec) -> Backfill:
    """The tasks, conf and rate that were asked for are for the DAG that was named."""
    return replace(
        asked,
        dag_id=spec.dag_id,
        schedule=spec.schedule,
        reprocess_behavior=Reprocess.STALE,
        only_failed_tasks=False,
        max_active_runs=min(DEFAULT_CAP if asked.cap_is_default else asked.max_active_runs, spec.max_active_runs),
        cap_is_default=True,
        run_backwards=asked.run_backwards and not (spec.depends_on_past or _senses_itself(spec)),
        selected=None,
        conf=None,
        start_gap=None,
    )


def _points(ws: Workspace, request: Request, spec: DagSpec, now: datetime) -> tuple[datetime, datetime, int]:
    points = timetable(spec.schedule)
    first, asked, closed = points.ceiling(request.first.at), points.floor(request.last.at), points.last_closed(now)
    last = min(asked, closed.start)
    bare = left_out_by_bare_date(spec, request.last, request.to_field)
    span = f"from {request.first.at.isoformat()} to {request.last.at.isoformat()}"
    if first > asked:
        nearest = f"The nearest points are {asked.isoformat()} and {first.isoformat()}."
        raise Invalid(f"DAG {spec.dag_id!r} has no point {span}. {nearest}", *((" ", *bare) if bare else ()))
    if first > last:
        raise Invalid(
            f"DAG {spec.dag_id!r} has no closed window {span}. The window of {first.isoformat()} closes at "
            f"{points.window(first).end.isoformat()}, and the nearest point with a closed window is {last.isoformat()}."
        )
    if (total := points.count(first, last, POINTS_IN_BACKFILL)) > POINTS_IN_BACKFILL:
        raise Invalid(f"DAG {spec.dag_id!r} has more than {POINTS_IN_BACKFILL:,} points {span}. Split the range.")
    if bare and asked < closed.start:
        ws.notify(bare)
    if asked > last:
        ws.note(
            f"The points from {points.after(last).isoformat()} on are left out, because their windows are still open."
        )
    return first, last, total


def _note_stale_runs(ws: Workspace, backfill: Backfill) -> None:
    with ws.db.read() as tx:
        later = [run for run in runs.search(tx, backfill.dag_id, first=backfill.last_point + TICK) if run.on_point]
    if later := [run for run in later if run.start_date]:
        restate = NewBackfill(backfill.dag_id, later[-1].logical_date, later[0].logical_date, Reprocess.COMPLETED)
        ws.note(
            f"This DAG uses depends_on_past, so what the backfill runs leaves {len(later)} later run(s) stale, "
            f"{later[-1].run_id} to {later[0].run_id}. To restate them too, afterwards ",
            restate,
            ".",
        )


def preview(ws: Workspace, drafted: Draft) -> Iterator[Decision]:
    """Yield what would become of each point, were it reached now."""
    with ws.db.read() as tx:
        if other := overlapping(tx, drafted.backfill):
            ws.note(
                f"Backfill {other.main_id} is open and overlaps this range, ",
                "so this one would be refused until that ends.",
            )
        yield from _decisions(tx, drafted)


def _decisions(tx: Connection, drafted: Draft) -> Iterator[Decision]:
    ahead = windows_ahead(drafted.backfill) if drafted.points is None else drafted.points.windows()
    while windows := list(islice(ahead, 5000)):
        history = snapshots.history(tx, drafted.dag, windows)
        for window in windows:
            if drafted.points is None:
                yield decide_point(drafted.backfill, drafted.spec, window, history)
            else:
                run = history.runs.get(window.start)
                yield Decision(window, PointOutcome.RERUN if run else PointOutcome.CREATED, run)


def create(ws: Workspace, drafted: Draft, *, attach: bool = False) -> Backfill:
    """Store the backfill. With `attach`, an open one that was asked for in the same words goes on instead."""
    backfill = drafted.backfill
    with ws.change(*(part.dag.dag_id for part in drafted.parts)) as tx:
        if not (attach and (same := _same_request(tx, backfill))):
            for part in drafted.parts:
                _store(tx, part, backfill)
            return backfill
        resume_paused(tx, backfills.parts(tx, same))
    ws.note(f"Going on with backfill {same.id}, which is the same request.")
    return same


def _store(tx: Connection, part: Draft, first: Backfill) -> None:
    if other := overlapping(tx, part.backfill):
        raise overlap_error(other)
    backfills.insert(tx, part.backfill)
    if part.points is not None:
        backfills.change(tx, part.backfill, group_id=first.id)
        backfills.plan_points(tx, part.backfill, (window.start for window in part.points.windows()))


def _same_request(tx: Connection, backfill: Backfill) -> Backfill | None:
    for main_id in {other.main_id for other in backfills.search(tx, only_open=True)}:
        other = backfills.get(tx, main_id)
        if other.dag_id == backfill.dag_id and all(
            getattr(other, name) == getattr(backfill, name) for name in _IDENTITY
        ):
            return other
    return None


def resume_paused(tx: Connection, parts: list[Backfill]) -> None:
    """Let the paused parts go on, and with them any that gave up waiting for those."""
    if any(part.state == BackfillState.PAUSED for part in parts):
        for part in parts:
            if part.state not in (BackfillState.SUCCESS, BackfillState.CANCELLED):
                if other := overlapping(tx, part):
                    raise overlap_error(other)
                backfills.resume(tx, part)
                touch(tx, part.dag_id)


def overlapping(tx: Connection, backfill: Backfill) -> Backfill | None:
    for other in backfills.search(tx, backfill.dag_id, only_open=True):
        if backfill.total and other.id != backfill.id and other.overlaps(backfill.first_point, backfill.last_point):
            return other
    return None


def overlap_error(other: Backfill) -> Conflict:
    finish: Message = ("Let it end",)
    if other.state == BackfillState.PAUSED:
        finish = "To finish it, ", SteerBackfill("retry", other.main_id)
    return Conflict(
        f"Backfill {other.main_id} of DAG {other.dag_id!r} is {other.state}, and its points, from "
        f"{other.first_point.isoformat()} to {other.last_point.isoformat()}, overlap these. ",
        *finish,
        ", or else ",
        SteerBackfill("cancel", other.main_id),
        ".",
    )


def dry_run(ws: Workspace, drafted: Draft, most: int | None = None) -> DryRun:
    """With `most`, only so many points are looked at."""
    to_run: list[tuple[str, Decision]] = []
    tally: Counter[PointOutcome] = Counter()
    seconds = []
    for part in drafted.parts:
        count = len(to_run)
        for decision in islice(preview(ws, part), most):
            tally[decision.outcome] += 1
            if decision.runs:
                to_run.append((part.dag.dag_id, decision))
        if count := len(to_run) - count:
            seconds.append(estimate(ws, part, count))
    total = whole([part.backfill for part in drafted.parts]).total
    return DryRun(to_run, tally, total, max(filter(None, seconds), default=None))  # the parts run side by side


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
