"""Checking a request for a backfill, which gives its draft."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from scheduler.actions.backfill_neighbours import note_neighbours
from scheduler.actions.cascades import plan_parts
from scheduler.actions.dates import check_order, left_out_by_bare_date
from scheduler.actions.drafts import Draft
from scheduler.actions.workspace import Workspace, check_note, check_params, select_tasks
from scheduler.model.errors import Invalid
from scheduler.model.instants import ALL_TIME, DAY, TICK, TypedDate
from scheduler.model.limits import BACKFILL_CAP, LARGEST_NUMBER, POINTS_IN_BACKFILL
from scheduler.model.messages import Field, NewBackfill, SteerDag
from scheduler.model.records import Backfill, DagFile
from scheduler.model.spec import DagSpec, Json
from scheduler.model.states import Reprocess
from scheduler.rules.timetables.points import timetable
from scheduler.store import dags, runs, snapshots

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
    windows_per_run: int | None = None
    mark_success: bool = False
    note: str | None = None
    to_field: Field = Field.TO_DATE  # what the person calls the to date, for the notes


def check_count(name: Field, count: int | None) -> None:
    if count is not None and not 1 <= count <= LARGEST_NUMBER:
        raise Invalid(name, f" is {count}. It must be at least 1, and at most {LARGEST_NUMBER:,}.")


def check_windows_per_run(specs: Sequence[DagSpec], count: int | None) -> None:
    """In a cascade, the count is for those of the DAGs that can take it."""
    check_count(Field.WINDOWS_PER_RUN, count)
    spec = max(specs, key=attrgetter("max_windows_per_run"))
    if count is None or count <= spec.max_windows_per_run:
        return
    if spec.max_windows_per_run > 1:
        raise Invalid(
            Field.WINDOWS_PER_RUN,
            f" is {count}, but DAG {spec.dag_id!r} has max_windows_per_run={spec.max_windows_per_run}.",
        )
    raise Invalid(
        Field.WINDOWS_PER_RUN,
        f" needs max_windows_per_run on DAG {spec.dag_id!r}. A task that reads only `ds` would fill one window, and "
        f"{count} would count as done. Add it once all its tasks read data_interval_start and data_interval_end.",
    )


def _check_marking(request: Request) -> None:
    about_running = {
        Field.CASCADE: request.cascade,
        Field.FILL_UPSTREAM: request.fill_upstream,
        Field.TASK_REGEX: request.task_regex,
        Field.WINDOWS_PER_RUN: request.windows_per_run,
    }
    for name, value in about_running.items():
        if request.mark_success and value:
            raise Invalid(Field.MARK_SUCCESS, " records whole windows of one DAG, and runs nothing. Drop ", name, ".")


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
    _check_marking(request)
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
    with ws.db.read() as tx:
        most_windows = 1 if request.mark_success else snapshots.windows_per_run(tx, spec)
        file = dags.files(tx, dag.path).get(dag.path)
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
        run_backwards=request.run_backwards and not request.mark_success,
        selected=sorted(chosen) if len(chosen) < len(spec.tasks) else None,
        conf=request.conf,
        max_failures=request.max_failures,
        start_gap=start_gap,
        max_rate=request.max_rate,
        created_at=now,
        cascade=request.cascade,
        fill_upstream=request.fill_upstream,
        windows_per_run=max(1, min(request.windows_per_run or most_windows, most_windows)),
        mark_success=request.mark_success,
        note=check_note(request.note),
    )
    drafted = Draft(backfill, dag, spec)
    if not request.mark_success:
        _note_surprises(ws, drafted, file)
        if on_past:
            _note_stale_runs(ws, backfill)
    if request.cascade or request.fill_upstream:
        plan_parts(ws, drafted, request.windows_per_run)
    check_windows_per_run([part.spec for part in drafted.parts], request.windows_per_run)
    if not request.mark_success:
        note_neighbours(ws, drafted)
    return drafted


def _note_surprises(ws: Workspace, drafted: Draft, file: DagFile | None) -> None:
    start, end = drafted.spec.start_date, drafted.spec.end_date
    if start and drafted.backfill.first_point < start:
        ws.note(f"The range begins before the DAG's start_date, {start.isoformat()}. Its tasks run all the same.")
    if end and drafted.backfill.last_point > end:
        ws.note(f"The range goes on after the DAG's end_date, {end.isoformat()}. Its tasks run all the same.")
    for finding in file.findings if file else ():
        if drafted.dag.dag_id in finding["dag_ids"]:
            ws.note(f"Warning: {finding['file']}:{finding['line']}: {finding['message']}")


def _points(ws: Workspace, request: Request, spec: DagSpec, now: datetime) -> tuple[datetime, datetime, int]:
    points = timetable(spec.schedule)
    first, asked, closed = points.ceiling(request.first.at), points.floor(request.last.at), points.last_closed(now)
    last = min(asked, closed.start)
    bare = left_out_by_bare_date(spec, request.last, request.to_field)
    span = f"from {request.first.at.isoformat()} to {request.last.at.isoformat()}"
    _check_known(spec, request.first.at, min(request.last.at, now))
    if first > asked:
        nearest = " and ".join(point.isoformat() for point in (asked, first) if point not in ALL_TIME)
        hint = f" The nearest points are {nearest}." if nearest else ""
        raise Invalid(f"DAG {spec.dag_id!r} has no point {span}.{hint}", *((" ", *bare) if bare else ()))
    if first > last:
        closes = f"The window of {first.isoformat()} closes at {points.due(points.window(first)).isoformat()}"
        nearest = "" if last in ALL_TIME else f", and the nearest point with a closed window is {last.isoformat()}"
        raise Invalid(f"DAG {spec.dag_id!r} has no closed window {span}. {closes}{nearest}.")
    if (total := points.count(first, last, POINTS_IN_BACKFILL)) > POINTS_IN_BACKFILL:
        raise Invalid(f"DAG {spec.dag_id!r} has more than {POINTS_IN_BACKFILL:,} points {span}. Split the range.")
    if bare and asked < closed.start:
        ws.notify(bare)
    if asked > last:
        ws.note(
            f"The points from {points.after(last).isoformat()} on are left out, because their windows are still open."
        )
    return first, last, total


def _check_known(spec: DagSpec, first: datetime, last: datetime) -> None:
    """A date that is typed bare may fall up to a day outside."""
    since, until = spec.schedule.known_from, spec.schedule.known_until
    if since and first <= since - DAY:
        raise Invalid(
            f"The schedule of DAG {spec.dag_id!r} is known only from {since.isoformat()}. Give a later ",
            Field.FROM_DATE,
            ", or give the DAG an earlier start_date.",
        )
    if until and last >= until + DAY:
        raise Invalid(f"The schedule of DAG {spec.dag_id!r} is known only until {until.isoformat()}. End there.")


def _note_stale_runs(ws: Workspace, backfill: Backfill) -> None:
    with ws.db.read() as tx:
        later = [run for run in runs.search(tx, backfill.dag_id, first=backfill.last_point + TICK) if run.on_point]
    if later := [run for run in later if run.start_date]:
        first = max(later[-1].logical_date, timetable(backfill.schedule).after(backfill.last_point))
        restate = NewBackfill(backfill.dag_id, first, max(run.last_date for run in later), Reprocess.COMPLETED)
        ws.note(
            f"This DAG uses depends_on_past, so what the backfill runs leaves {len(later)} later run(s) stale, "
            f"{later[-1].run_id} to {later[0].run_id}. To restate them too, afterwards ",
            restate,
            ".",
        )
