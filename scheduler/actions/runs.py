"""Listing, finding, triggering and clearing runs."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.dates import check_order, note_bare_date, one_date
from scheduler.actions.workspace import Workspace, check_params, select_tasks
from scheduler.model.errors import Conflict, Invalid, NotFound
from scheduler.model.instants import DAY, TICK, TypedDate, parse_date
from scheduler.model.limits import ID_LENGTH
from scheduler.model.messages import ClearRun, Field, See, SteerBackfill
from scheduler.model.records import Run, TaskKey
from scheduler.model.spec import DagSpec, Json
from scheduler.model.states import BUSY_TASK, FAILED_TASK, BackfillState, RunState, RunType, TaskState
from scheduler.rules import clearing
from scheduler.rules.schedule import manual_run
from scheduler.store import backfills, dags, reads, runs, snapshots, staleness, tasks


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
        note_bare_date(ws, ws.dag(dag_id)[1], last, Field.END_DATE)
    with ws.db.read() as tx:
        span = {"first": first.at if first else None, "last": last.at if last else None}
        found = runs.search(
            tx, dag_id, states=[state] if state else (), with_backfills=with_backfills, limit=limit, **span
        )
    return found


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
    check_params(spec, conf or {})
    with ws.change(dag_id) as tx:
        now = ws.now()
        run = manual_run(spec, one_date(spec, date) if date else now.replace(microsecond=0), now)
        if not date and (run.on_point or runs.at(tx, dag_id, run.logical_date)):
            run = manual_run(spec, now, now)  # "now" is no point, and is never taken
        run.conf, run.run_id = conf or {}, run_id or run.run_id
        if other := runs.at(tx, dag_id, run.logical_date) or runs.named(tx, dag_id, run.run_id):
            at = other.logical_date.isoformat()
            raise Conflict(
                f"DAG {dag_id!r} already has the run {other.run_id} for {at}. To run it again, ",
                ClearRun(dag_id, other.logical_date),
                ".",
            )
        runs.insert(tx, dags.get(tx, dag_id), run)
    if run.run_after > now:
        ws.note(f"The run waits until {run.run_after.isoformat()}, when its window has closed.")
    ws.mention_scheduler()
    return run


def _check_run_id(run_id: str) -> None:
    if not (run_id.strip() and run_id.isprintable() and len(run_id) <= ID_LENGTH):
        raise Invalid(f"The run id {run_id[:60]!r} must be 1 to {ID_LENGTH} printable characters.")
    if run_id in (".", "..", "~"):
        raise Invalid(f"The run id {run_id!r} has another meaning in the API's paths. Choose another.")
    if run_id.startswith((f"{RunType.SCHEDULED}__", f"{RunType.BACKFILL}__", f"{RunType.ASSET_TRIGGERED}__")):
        raise Invalid(f"The run id {run_id!r} begins like those that the scheduler makes. Choose another.")


@dataclass(frozen=True, kw_only=True)
class Clearing:
    dag_id: str
    first: TypedDate | None = None
    last: TypedDate | None = None
    task_regex: str | None = None
    upstream: bool = False
    downstream: bool = False
    only_failed: bool = False
    only_running: bool = False

    @property
    def states(self) -> set[TaskState]:
        """Return the states that a task must be in to be cleared. With none, any will do."""
        return {*(FAILED_TASK if self.only_failed else ()), *(BUSY_TASK if self.only_running else ())}


class RunToClear(NamedTuple):
    run: Run
    keys: set[TaskKey]
    instances: int  # how many task instances the keys stand for


def plan_clear(ws: Workspace, request: Clearing) -> list[RunToClear]:
    """Return the runs that the request concerns, oldest first, each with the tasks that it clears."""
    check_order(request.first, request.last)
    _, spec = ws.dag_to_run(request.dag_id, settled=True)
    chosen = select_tasks(spec, request.task_regex, upstream=request.upstream, downstream=request.downstream)
    first, last = (typed.at if typed else None for typed in (request.first, request.last))
    if request.first and request.first == request.last:
        first = last = one_date(spec, request.first)  # the same date twice names one run
    if request.last and last == request.last.at:
        note_bare_date(ws, spec, request.last, Field.END_DATE)
    with ws.db.read() as tx:
        found = runs.search(tx, request.dag_id, first=first, last=last)[::-1]
        states = tasks.states(tx, [run.id for run in found])
        specs = dags.specs(tx, {run.spec_id for run in found if run.spec_id})
    planned = []
    for run in found:
        had, earlier = states.get(run.id, {}), specs.get(run.spec_id or "", spec)
        if request.states:
            keys = clearing.in_states(had, chosen, request.states)
        else:
            keys = clearing.whole_tasks(chosen if had or run.end_date else ())
        # A running run keeps its graph, and one that has ended takes today's.
        if keys := clearing.widen(earlier if run.state == RunState.RUNNING else spec, had, keys):
            planned.append(RunToClear(run, keys, clearing.count(had, keys)))
    return planned


def clear(ws: Workspace, request: Clearing, planned: Collection[RunToClear]) -> None:
    dag_id = request.dag_id
    paused: set[int] = set()
    with ws.change(dag_id) as tx:
        open_ = {b.id: b for b in backfills.search(tx, dag_id, only_open=True)}
        for seen, keys, _ in planned:
            run = runs.at(tx, dag_id, seen.logical_date)
            if not run or (request.states and run.clear_number != seen.clear_number):
                continue  # someone else has cleared it meanwhile, so these tasks are no longer in those states
            paced_by = run.paced_by if run.paced_by in open_ else None
            _clear_run(tx, run, keys, paced_by)
            if paced_by and open_[paced_by].state == BackfillState.PAUSED:
                paused.add(paced_by)
    for backfill_id in paused:
        ws.note(
            f"Backfill {backfill_id} is paused, so its runs wait until you ", SteerBackfill("unpause", backfill_id), "."
        )
    ws.mention_scheduler()


def _clear_run(tx: Connection, run: Run, keys: set[TaskKey], paced_by: int | None) -> None:
    tasks.clear(tx, run, keys)
    selected = None if run.selected is None else sorted(clearing.task_ids_of(keys).union(run.selected))
    if run.state == RunState.RUNNING:
        runs.change(tx, run, selected=selected, clear_number=run.clear_number + 1)
        if reads.fresh_readers(tx, run):  # a sensor has read one of its tasks. For other runs, their start does this.
            all_dags, lineage = snapshots.lineage(tx)
            staleness.mark_readers(tx, lineage, all_dags.__getitem__, run)
    else:
        runs.requeue(tx, run, selected=selected, paced_by=paced_by, owed=False)
