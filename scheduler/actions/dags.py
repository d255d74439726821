"""Listing, pausing and unpausing DAGs."""

from datetime import datetime
from itertools import islice

from scheduler.actions.workspace import Workspace
from scheduler.model.records import MOVING_START, Dag, Worker
from scheduler.model.spec import DagSpec, Json
from scheduler.model.states import BackfillState, DagStatus
from scheduler.rules import schedule
from scheduler.rules.blockers import lacking
from scheduler.rules.timetables.points import timetable
from scheduler.store import backfills, dags, pools, runs, workers


def list_dags(ws: Workspace) -> list[Json]:
    ws.refresh()
    with ws.db.read() as tx:
        listed = dags.listed(tx)
        specs = dags.specs(tx, (dag.spec_id for dag in listed))
        sizes, staff = pools.sizes(tx), workers.in_use(tx)
        broken = sum(bool(file.error) for file in dags.files(tx).values())
    if broken:
        ws.note(f"{broken} file(s) could not be read. See `minisched dags list-import-errors`.")
    elif not listed:
        ws.note(f"There are no DAGs in {ws.project.dags_folder}.")
    return [dag_row(ws, dag, specs[dag.spec_id], sizes, staff) for dag in listed]


def dag_row(ws: Workspace, dag: Dag, spec: DagSpec, sizes: dict[str, int], staff: list[Worker] | None) -> Json:
    lack = lacking(dag, spec, sizes, staff or None)  # that there is no worker at all is not one DAG's trouble
    warnings = [*spec.warnings, *filter(None, [dag.start_date_moves and MOVING_START, lack])]
    if dag.status != DagStatus.OK:
        warnings.append(f"its file is {dag.status}, so it starts no run or task")
    return {
        "dag_id": dag.dag_id,
        "fileloc": str(ws.project.dags_folder / dag.path),
        "is_paused": dag.is_paused,
        "schedule": spec.schedule.label,
        "timezone": str(spec.schedule.zone),
        "warnings": warnings,
    }


def import_errors(ws: Workspace) -> list[Json]:
    ws.refresh()
    with ws.db.read() as tx:
        files = sorted(dags.files(tx).items())
    return [{"filepath": str(ws.project.dags_folder / path), "error": file.error} for path, file in files if file.error]


def pause(ws: Workspace, dag_id: str) -> Json:
    ws.dag(dag_id)
    with ws.change(dag_id) as tx:
        dags.change(tx, dag := dags.get(tx, dag_id), is_paused=True)
        runs.withdraw_scheduled(tx, dag)
        going = [b.id for b in backfills.search(tx, dag_id, only_open=True) if b.state != BackfillState.PAUSED]
    for backfill_id in going:
        ws.note(f"Backfill {backfill_id} goes on. To stop it too, run `minisched backfill pause {backfill_id}`.")
    return {"dag_id": dag_id, "is_paused": True}


def unpause(ws: Workspace, dag_id: str, *, skip_missed: bool = False) -> Json:
    _, spec = ws.dag_to_run(dag_id)
    with ws.change(dag_id) as tx:
        dags.change(tx, dag := dags.get(tx, dag_id), is_paused=False)
        if skip_missed and spec.schedule.repeats:
            runs.withdraw_scheduled(tx, dag)
            place = schedule.cursor_after(spec, timetable(spec.schedule).last_closed(ws.now()))
            dags.change(tx, dag, cursor=max(place, dag.cursor or place))
    if skip_missed and spec.schedule.repeats:
        ws.note(f"It starts from the next window. `minisched dags gaps {dag_id}` shows what was skipped.")
    due = 0
    if span := schedule.due_span(dag, spec, ws.now()):
        first, last, points = span
        with ws.db.read() as tx:
            due = max(0, points - runs.count_filled(tx, dag_id, first, last))
    ws.note(f"{due:,} run{' is' if due == 1 else 's are'} now due.")
    ws.mention_scheduler()
    return {"dag_id": dag_id, "is_paused": False}


def next_executions(ws: Workspace, dag_id: str, count: int) -> list[datetime]:
    """Return the next instants at which the DAG fires, from now on."""
    dag, spec = ws.dag(dag_id)
    now = ws.now()
    if dag.is_paused:
        ws.note(f"DAG {dag_id!r} is paused, so it won't fire until `minisched dags unpause {dag_id}`.")
    found = [window.end for window in islice(schedule.coming_windows(dag, spec, now), count)]
    if not found:
        why = "its schedule has run out" if spec.schedule.label else "it has no schedule"
        ws.note(f"DAG {dag_id!r} has no coming run: {why}.")
    return found
