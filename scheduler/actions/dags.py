"""Listing, pausing and unpausing DAGs."""

import math
from datetime import datetime
from itertools import islice

from scheduler.actions.views import DagView, all_dags, describe_dags
from scheduler.actions.workspace import Workspace
from scheduler.assets import store as assets
from scheduler.assets.rules import lacking
from scheduler.common.messages import See, SteerBackfill, SteerDag, counted
from scheduler.common.records import DagFile
from scheduler.core.backfills import store as backfills
from scheduler.core.model.records import Dag
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import BackfillState
from scheduler.core.runs import schedule
from scheduler.core.runs import store as runs
from scheduler.deadlines import store as deadlines
from scheduler.store import dags, listing
from scheduler.store.schema import is_set_up
from scheduler.timetables.points import timetable


def list_dags(ws: Workspace) -> list[DagView]:
    with ws.snapshot() as still:
        views, broken = describe_dags(still, all_dags(still)), import_errors(still)
    if broken:
        ws.note(f"{counted(len(broken), 'file')} could not be read. For why, ", See("import errors"), ".")
    elif not views:
        ws.note(f"There are no DAGs in {ws.project.dags_folder}.")
    return views


def import_errors(ws: Workspace) -> list[DagFile]:
    ws.refresh()
    with ws.db.read() as tx:
        return dags.broken_files(tx)


def pause(ws: Workspace, dag_id: str) -> None:
    ws.dag(dag_id)
    with ws.change(dag_id) as tx:
        dags.change(tx, dag := dags.get(tx, dag_id), is_paused=True)
        ws.record(tx, "dags pause", dag_id)
        runs.withdraw_scheduled(tx, dag)
        going = [plan.backfill_id for plan in backfills.open_plans(tx, dag_id) if plan.state != BackfillState.PAUSED]
    for backfill_id in going:
        ws.note(f"Backfill {backfill_id} goes on. To stop it too, ", SteerBackfill("pause", backfill_id), ".")


def unpause(ws: Workspace, dag_id: str, *, skip_missed: bool = False) -> None:
    _, spec = ws.dag_to_run(dag_id)
    with ws.change(dag_id) as tx:
        dag = dags.get(tx, dag_id)
        if dag.is_paused or skip_missed:
            deadlines.start_anew(tx, dag)
        dags.change(tx, dag, is_paused=False)
        ws.record(tx, "dags unpause", dag_id, "skipping the missed windows" if skip_missed else None)
        dropped = assets.drop_pending(tx, dag_id) if skip_missed else 0
        if skip_missed and spec.schedule.repeats:
            runs.withdraw_scheduled(tx, dag)
            cursor = schedule.cursor_after(spec, timetable(spec.schedule).last_closed(ws.now()))
            dags.change(tx, dag, cursor=max(cursor, dag.cursor or cursor))
    if skip_missed and spec.schedule.repeats:
        ws.note("It starts from the next window. For what was skipped, ", See("gaps", dag_id), ".")
    if dropped:
        ws.note(f"It skips the {counted(dropped, 'asset event')} that it had yet to run for.")
    due = runs_due(ws, dag, spec)
    ws.note(f"{counted(due, 'run is', 'runs are')} now due.")
    ws.mention_scheduler()


def runs_due(ws: Workspace, dag: Dag, spec: DagSpec) -> int:
    """Return how many runs the DAG's schedule would start now, unless it is paused."""
    with ws.db.read() as tx:
        due = int(bool(spec.asset_condition and not lacking(spec.asset_condition, assets.pending(tx, dag.dag_id))))
        if span := schedule.due_span(dag, spec, ws.now()):
            first, last, points = span
            unfilled = max(0, points - listing.count_filled(tx, dag.dag_id, first, last))
            due += math.ceil(unfilled / spec.max_windows_per_run)
    return due


def next_executions(ws: Workspace, dag_id: str, count: int) -> list[datetime]:
    """Return the next instants at which the DAG fires, from now on."""
    dag, spec = ws.dag(dag_id)
    now = ws.now()
    if dag.is_paused:
        ws.note(f"DAG {dag_id!r} is paused, so it won't fire until you ", SteerDag("unpause", dag_id), ".")
    found = list(islice(schedule.coming_starts(dag, spec, now), count))
    if len(found) < count and (until := spec.schedule.known_until) and until != spec.end_date:
        ws.note(f"The schedule of {dag_id!r} is known only as far as {until.isoformat()}.")
    if not found:
        why = "its schedule has run out" if spec.schedule.label else "it has no schedule"
        if spec.asset_condition:
            why = f"it runs on updates to {spec.asset_condition}"
        ws.note(f"DAG {dag_id!r} has no coming run: {why}.")
    return found


def stored_ids(ws: Workspace) -> list[str]:
    if (ws.db.file and not ws.db.file.exists()) or not is_set_up(ws.db):
        return []
    with ws.db.read() as tx:
        return sorted(dags.ids(tx))
