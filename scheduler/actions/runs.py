"""Listing, finding and triggering runs."""

from datetime import datetime

from sqlalchemy import Connection

from scheduler.actions.dates import check_order, note_bare_dates, one_date
from scheduler.actions.workspace import Workspace, check_allowed, check_params
from scheduler.common.errors import Conflict, Invalid, NotFound
from scheduler.common.instants import DAY, TICK, TypedDate, parse_date
from scheduler.common.limits import ID_LENGTH
from scheduler.common.messages import ClearRun, Field, See
from scheduler.core.model.records import Run
from scheduler.core.model.spec import DagSpec, Json
from scheduler.core.model.states import RunState, RunType
from scheduler.core.runs import store as runs
from scheduler.core.runs.schedule import manual_run
from scheduler.deadlines import store as deadlines
from scheduler.store import dags


def list_runs(
    ws: Workspace,
    dag_id: str | None = None,
    *,
    state: RunState | None = None,
    with_backfills: bool = True,
    first: TypedDate | None = None,
    last: TypedDate | None = None,
    limit: int | None = None,
) -> list[Run]:
    check_order(first, last)
    if dag_id is not None:
        note_bare_dates(ws, ws.dag(dag_id)[1], first, last, Field.END_DATE)
    states = [state] if state else []
    span = {"first": first.at if first else None, "last": last.at if last else None}
    with ws.db.read() as tx:
        return runs.search(tx, dag_id, states=states, with_backfills=with_backfills, limit=limit, **span)


def find_run(tx: Connection, spec: DagSpec, name: str) -> Run:
    """Find a run by its id or its logical date."""
    if run := runs.named(tx, spec.dag_id, name):
        return run
    missing = f"DAG {spec.dag_id!r} has no run {name!r}. For those that it has, ", See("runs", spec.dag_id), "."
    try:
        typed = parse_date(name)
    except Invalid as error:
        meant_as_date = name[:1].isdigit()
        raise NotFound(*missing, f" {error}" if meant_as_date else "") from None
    if run := runs.at(tx, spec.dag_id, one_date(spec, typed)):
        return run
    that_day = runs.search(tx, spec.dag_id, first=typed.at, last=typed.at + DAY - TICK, limit=2) if typed.bare else []
    if len(that_day) == 1:
        return that_day[0]
    if that_day:
        raise NotFound(f"DAG {spec.dag_id!r} has several runs on {name}. Add the time.")
    raise NotFound(*missing)


def trigger(
    ws: Workspace, dag_id: str, date: TypedDate | None = None, conf: Json | None = None, run_id: str | None = None
) -> Run:
    if run_id is not None:
        _check_run_id(run_id)
    _, spec = ws.dag_to_run(dag_id)
    check_allowed(spec, "operator_triggered" if ws.actor.via.startswith("task") else RunType.MANUAL)
    check_params(spec, conf or {})
    with ws.change(dag_id) as tx:
        now = ws.now()
        run = manual_run(spec, one_date(spec, date) if date else now.replace(microsecond=0), now)
        if not date and (run.on_point or runs.at(tx, dag_id, run.logical_date)):
            run = manual_run(spec, now, now)  # "now" is no point, and is never taken
        run.conf, run.run_id = conf or {}, run_id or run.run_id
        if other := runs.at(tx, dag_id, run.logical_date) or runs.named(tx, dag_id, run.run_id):
            at = run.logical_date if other.windows > 1 else other.logical_date
            taken = f"DAG {dag_id!r} already has the run {other.run_id} for {at.isoformat()}."
            raise Conflict(f"{taken} To run it again, ", ClearRun(dag_id, at, at), ".")
        runs.insert(tx, dags.get(tx, dag_id), run)
        deadlines.add(tx, spec, run.logical_date, run.run_after, now)
        ws.record(tx, "dags trigger", dag_id, run.run_id)
    if run.run_after > now:
        ws.note(f"The run waits until {run.run_after.isoformat()}, when its window has closed.")
    ws.mention_scheduler()
    return run


def can_be_cancelled(run: Run, now: datetime) -> bool:
    """Once its window has closed, the schedule may have gone past it and counts on it."""
    is_unstarted = run.state == RunState.QUEUED and not (run.spec_id or run.clear_number or run.owed)
    return run.run_type == RunType.MANUAL and is_unstarted and (run.run_after > now or not run.on_point)


def cancel(ws: Workspace, dag_id: str, name: str) -> Run:
    """Take back a triggered run that has not started, as if it had never been asked for."""
    _, spec = ws.dag(dag_id)
    with ws.change(dag_id) as tx:
        if not can_be_cancelled(run := find_run(tx, spec, name), ws.now()):
            rule = "Only a triggered run that has not started can be, and on a schedule only while its window is open."
            raise Conflict(f"Run {run.run_id} can't be cancelled. {rule}")
        runs.withdraw(tx, run)
        deadlines.forget(tx, run)
        ws.record(tx, "dags cancel", dag_id, run.run_id)
    return run


def _check_run_id(run_id: str) -> None:
    if not (run_id.strip() and run_id.isprintable() and len(run_id) <= ID_LENGTH):
        raise Invalid(f"The run id {run_id[:60]!r} must be 1 to {ID_LENGTH} printable characters.")
    if run_id in (".", "..", "~"):
        raise Invalid(f"The run id {run_id!r} has another meaning in the API's paths. Choose another.")
    if run_id.startswith((f"{RunType.SCHEDULED}__", f"{RunType.BACKFILL}__", f"{RunType.ASSET_TRIGGERED}__")):
        raise Invalid(f"The run id {run_id!r} begins like those that the scheduler makes. Choose another.")
