"""Checking a request for a backfill, which gives its draft."""

import re
from dataclasses import dataclass
from datetime import datetime

from scheduler.actions.cascades import plan_parts
from scheduler.actions.dates import check_order, left_out_by_bare_date
from scheduler.actions.drafts import Draft
from scheduler.actions.workspace import Workspace, check_params, select_tasks
from scheduler.model.errors import Invalid
from scheduler.model.instants import TICK, TypedDate
from scheduler.model.limits import BACKFILL_CAP, LARGEST_NUMBER, POINTS_IN_BACKFILL
from scheduler.model.messages import Field, NewBackfill, SteerDag
from scheduler.model.records import Backfill
from scheduler.model.spec import DagSpec, Json
from scheduler.model.states import Reprocess
from scheduler.rules.timetables.points import timetable
from scheduler.store import dags, runs

_RATE = re.compile(r"(?P<runs>\d+(\.\d+)?)\s*(runs?\s*)?(/|per)\s*(?P<units>\d*)\s*(?P<unit>[a-z]+?)s?")
_UNITS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_UNITS |= {"h": 3600, "hr": 3600, "hour": 3600, "d": 86400, "day": 86400}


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
    if request.run_backwards and spec.senses_itself:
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
        max_active_runs=request.max_active_runs or min(BACKFILL_CAP, spec.max_active_runs),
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
        plan_parts(ws, drafted)
    return drafted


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
