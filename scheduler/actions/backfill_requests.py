"""Checking, previewing and storing a request for a backfill."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection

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
from scheduler.rules.timetables.points import timetable
from scheduler.rules.workers import backfill_share, ready_slots
from scheduler.store import backfills, dags, runs, snapshots, workers

DEFAULT_CAP = 10
_RATE = re.compile(r"(?P<runs>\d+(\.\d+)?)\s*(runs?\s*)?(/|per)\s*(?P<units>\d*)\s*(?P<unit>[a-z]+?)s?")
_UNITS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_UNITS |= {"h": 3600, "hr": 3600, "hour": 3600, "d": 86400, "day": 86400}
# What makes two requests the same one.
_IDENTITY = (
    *("from_date", "to_date", "reprocess_behavior", "only_failed_tasks"),
    *("max_active_runs", "run_backwards", "selected", "conf", "max_failures", "start_gap"),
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
    to_field: Field = Field.TO_DATE  # what the person calls the to date, for the notes


@dataclass
class Draft:
    backfill: Backfill
    dag: Dag
    spec: DagSpec


class DryRun(NamedTuple):
    to_run: list[Decision]
    tally: Counter[PointOutcome]  # of the points that were looked at
    total: int
    seconds: float | None  # that it should take, if the DAG has run before


def check_count(field: Field, count: int | None) -> None:
    if count is not None and not 1 <= count <= LARGEST_NUMBER:
        raise Invalid(field, f" is {count}. It must be at least 1, and at most {LARGEST_NUMBER:,}.")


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
    now = ws.now()
    first, last, total = _points(ws, request, spec, now)
    failed_only = request.only_failed_tasks and request.reprocess != Reprocess.COMPLETED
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
    return Draft(backfill, dag, spec)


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
                f"Backfill {other.id} is open and overlaps this range, so this one would be refused until that ends."
            )
        ahead = windows_ahead(drafted.backfill)
        while windows := list(islice(ahead, 5000)):
            history = snapshots.history(tx, drafted.dag, windows)
            yield from (decide_point(drafted.backfill, drafted.spec, window, history) for window in windows)


def create(ws: Workspace, drafted: Draft, *, attach: bool = False) -> Backfill:
    """Store the backfill. With `attach`, an open one that was asked for in the same words goes on instead."""
    backfill = drafted.backfill
    with ws.change(backfill.dag_id) as tx:
        if not (other := overlapping(tx, backfill)):
            backfills.insert(tx, backfill)
            return backfill
        if not attach or any(getattr(other, name) != getattr(backfill, name) for name in _IDENTITY):
            raise overlap_error(other)
        if other.state == BackfillState.PAUSED:
            backfills.resume(tx, other)
    ws.note(f"Going on with backfill {other.id}, which is the same request.")
    return other


def overlapping(tx: Connection, backfill: Backfill) -> Backfill | None:
    for other in backfills.search(tx, backfill.dag_id, only_open=True):
        if other.id != backfill.id and other.overlaps(backfill.first_point, backfill.last_point):
            return other
    return None


def overlap_error(other: Backfill) -> Conflict:
    finish: Message = ("Let it end",)
    if other.state == BackfillState.PAUSED:
        finish = "To finish it, ", SteerBackfill("retry", other.id)
    return Conflict(
        f"Backfill {other.id} of DAG {other.dag_id!r} is {other.state}, and its points, from "
        f"{other.first_point.isoformat()} to {other.last_point.isoformat()}, overlap these. ",
        *finish,
        ", or else ",
        SteerBackfill("cancel", other.id),
        ".",
    )


def dry_run(ws: Workspace, drafted: Draft, most: int | None = None) -> DryRun:
    """With `most`, only so many points are looked at."""
    to_run = []
    tally: Counter[PointOutcome] = Counter()
    for decision in islice(preview(ws, drafted), most):
        tally[decision.outcome] += 1
        if decision.runs:
            to_run.append(decision)
    seconds = estimate(ws, drafted, len(to_run)) if to_run else None
    return DryRun(to_run, tally, drafted.backfill.total, seconds)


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
