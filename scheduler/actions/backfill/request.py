"""A request for a backfill, and the checks on what it says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from scheduler.actions.dates import check_order, left_out_by_bare_dates, local_range
from scheduler.actions.workspace import Workspace
from scheduler.common.errors import Invalid
from scheduler.common.instants import ALL_TIME, DAY, TypedDate
from scheduler.common.limits import LARGEST_NUMBER, POINTS_IN_BACKFILL
from scheduler.common.messages import Field, SteerDag
from scheduler.core.model.spans import Spans
from scheduler.core.model.spec import DagSpec, Json
from scheduler.core.model.states import Reprocess
from scheduler.core.windows.grid import grid_of

_RATE = re.compile(r"(?P<runs>\d+(\.\d+)?)\s*(runs?\s*)?(/|per)\s*(?P<units>\d*)\s*(?P<unit>[a-z]+?)s?")
_UNITS = {"s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
_UNITS |= {"h": 3600, "hr": 3600, "hour": 3600, "d": 86400, "day": 86400}


@dataclass(frozen=True, kw_only=True)
class Request:
    dag_id: str
    first: TypedDate
    last: TypedDate
    local_days: bool = False
    reprocess: Reprocess = Reprocess.NONE
    only_failed_tasks: bool = False
    max_active_runs: int | None = None
    run_backwards: bool = False
    task_regex: str | None = None
    upstream: bool = False
    downstream: bool = False
    map_key: str | None = None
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
        own = f"max_windows_per_run={spec.max_windows_per_run}"
        raise Invalid(Field.WINDOWS_PER_RUN, f" is {count}, but DAG {spec.dag_id!r} has {own}.")
    raise Invalid(
        Field.WINDOWS_PER_RUN,
        f" needs max_windows_per_run on DAG {spec.dag_id!r}. A task that reads only `ds` would fill one window, and "
        f"{count} would count as done. Add it once all its tasks read data_interval_start and data_interval_end.",
    )


def check_request(request: Request) -> None:
    """Refuse what is wrong whatever the DAG is."""
    check_order(request.first, request.last)
    check_count(Field.MAX_ACTIVE_RUNS, request.max_active_runs)
    check_count(Field.MAX_FAILURES, request.max_failures)
    check_count(Field.WINDOWS_PER_RUN, request.windows_per_run)
    parse_rate(request.max_rate)
    if (request.upstream or request.downstream) and request.task_regex is None:
        raise Invalid(Field.UPSTREAM, " and ", Field.DOWNSTREAM, " widen ", Field.TASK_REGEX, ". Give that too.")
    if request.map_key and request.reprocess not in (Reprocess.NONE, Reprocess.FAILED, Reprocess.COMPLETED):
        raise Invalid(Field.MAP_KEY, " goes with ", Field.REPROCESS, f" failed or completed, not {request.reprocess}.")
    for name in Field.CASCADE, Field.FILL_UPSTREAM, Field.TASK_REGEX, Field.WINDOWS_PER_RUN, Field.MAP_KEY:
        if request.mark_success and getattr(request, name.value):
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
    raise Invalid(Field.MAX_RATE, f" is {text!r}. Write runs per second, minute, hour or day, as in 30/hour.")


def points_of(ws: Workspace, request: Request, spec: DagSpec, now: datetime) -> tuple[datetime, datetime, Spans]:
    """Return the instants that the request's dates stand for, and the closed windows between them."""
    if not spec.schedule.repeats:
        fact = f"DAG {spec.dag_id!r} has no repeating schedule (it has {spec.schedule.label}), so it has no windows"
        remedy = " To run it for one date, ", SteerDag("trigger", spec.dag_id), " with that logical date."
        raise Invalid(f"{fact} to backfill.", *remedy)
    dates = request.first, request.last
    start, end = local_range(spec, *dates) if request.local_days else (request.first.at, request.last.at)
    grid = grid_of(spec.schedule)
    points = grid.points
    first, asked, closed = points.ceiling(start), points.floor(end), points.last_closed(now).start
    last = min(asked, closed)
    bare = () if request.local_days else left_out_by_bare_dates(spec, *dates, request.to_field, closed)
    if bare:
        bare += ("\n", "For whole days in the DAG's zone, use ", Field.LOCAL_DAYS, ".")
    span = f"from {start.isoformat()} to {end.isoformat()}"
    _check_known(spec, start, min(end, now))
    if first > asked:
        nearest = " and ".join(point.isoformat() for point in (asked, first) if point not in ALL_TIME)
        hint = f" The nearest points are {nearest}." if nearest else ""
        raise Invalid(f"DAG {spec.dag_id!r} has no point {span}.{hint}", *((" ", *bare) if bare else ()))
    if first > last:
        closes = f"The window of {first.isoformat()} closes at {points.due(points.window(first)).isoformat()}"
        nearest = "" if last in ALL_TIME else f", and the nearest point with a closed window is {last.isoformat()}"
        raise Invalid(f"DAG {spec.dag_id!r} has no closed window {span}. {closes}{nearest}.")
    if points.count(first, last, POINTS_IN_BACKFILL) > POINTS_IN_BACKFILL:
        raise Invalid(f"DAG {spec.dag_id!r} has more than {POINTS_IN_BACKFILL:,} points {span}. Split the range.")
    if bare:
        ws.notify(bare)
    if asked > last:
        since = points.after(last).isoformat()
        ws.note(f"The points from {since} on are left out, because their windows are still open.")
    return start, end, grid.between(first, last)


def _check_known(spec: DagSpec, first: datetime, last: datetime) -> None:
    """A date that is typed bare may fall up to a day outside."""
    since, until = spec.schedule.known_from, spec.schedule.known_until
    if since and first <= since - DAY:
        fact = f"The schedule of DAG {spec.dag_id!r} is known only from {since.isoformat()}."
        raise Invalid(fact, " Give a later ", Field.FROM_DATE, ", or give the DAG an earlier start_date.")
    if until and last >= until + DAY:
        raise Invalid(f"The schedule of DAG {spec.dag_id!r} is known only until {until.isoformat()}. End there.")
