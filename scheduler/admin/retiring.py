"""Renaming and deleting a DAG that no file declares any longer."""

import shutil
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.storage import prune_logs, prune_values
from scheduler.actions.views import declared
from scheduler.actions.workspace import Workspace
from scheduler.admin import dag_history
from scheduler.common.errors import Conflict, Invalid, UserError
from scheduler.common.messages import See, SteerBackfill, SteerDag
from scheduler.core.model.records import Dag
from scheduler.core.model.states import OPEN_RUN, DagStatus
from scheduler.core.runs import store as runs
from scheduler.core.runs.rerun import rerun
from scheduler.core.runs.schedule import place_after_edit
from scheduler.core.windows import outdated
from scheduler.core.windows.lineage import Lineage
from scheduler.store import dags, versions


class History(NamedTuple):
    dag_id: str
    runs: int
    backfills: int
    logs: int  # files on this machine


def history_to_delete(ws: Workspace, dag_id: str) -> History:
    ws.refresh()
    with ws.db.read() as tx:
        _deletable(tx, dag_id)
        sizes = dag_history.sizes(tx, dag_id)
    return History(dag_id, *sizes, sum(1 for _ in ws.project.dag_logs(dag_id).glob("*/*")))


def delete(ws: Workspace, dag_id: str) -> None:
    with ws.change(None) as tx:
        dag_history.delete(tx, _deletable(tx, dag_id))
        ws.record(tx, "dags delete", dag_id)
    shutil.rmtree(ws.project.dag_logs(dag_id), ignore_errors=True)
    try:
        prune_logs(ws, None)
        prune_values(ws)
    except UserError as error:
        ws.note(f"{error} What it has of this DAG goes with the next `db clean`.")
    _name_referrers(ws, dag_id)


def rename(ws: Workspace, old_id: str, new_id: str) -> History:
    if old_id == new_id:
        raise Invalid(f"Both ids are {old_id!r}. Give the old one, then the new.")
    ws.refresh()
    with ws.change(new_id) as tx:
        old = _retired(tx, old_id, f"Change its id to {new_id!r} there first.")
        new = dags.get(tx, new_id)
        if new.status in (DagStatus.MISSING, DagStatus.GONE):
            raise Conflict(f"No file declares the DAG {new_id!r}, so it can't take the history over.")
        runs.withdraw_scheduled(tx, new)
        if any(dag_history.sizes(tx, new_id)):
            raise Conflict(
                f"DAG {new_id!r} has runs or backfills of its own, and two histories are never mixed. To drop its own, "
                "take it out of its file and delete it. Then declare it again with is_paused_upon_creation=True."
            )
        sizes = dag_history.sizes(tx, old_id)
        specs = dags.spec(tx, old.spec_id), dags.spec(tx, new.spec_id)
        dag_history.hand_over(tx, old, new_id)
        if old.code_version and new.code_version:
            todays = versions.fingerprints(tx, versions.of_dag(tx, new_id, [new.code_version]))[new.code_version]
            outdated.note_deploy(tx, replace(old, dag_id=new_id), todays)
        kept = {name: getattr(old, name) for name in ("is_paused", "longest_window", "deadline_cursor")}
        dags.change(tx, new, **kept, **place_after_edit(old, *specs, ws.now()))
        for run in runs.search(tx, new_id, states=OPEN_RUN):
            if run.spec_id:  # Its own version doesn't know the new id.
                rerun(Lineage.load(tx), new_id, run, (), run.terms, ws.now())
        for dag_id in (old_id, new_id):
            ws.record(tx, "dags rename", dag_id, f"{old_id} to {new_id}")
        logs = _move_logs(ws, old_id, new_id)  # before the commit, so that the same command completes a killed one
    _name_referrers(ws, old_id)
    if new.is_paused:
        ws.note(f"It is paused, as {old_id!r} was. To go on, ", SteerDag("unpause", new_id), ".")
    return History(new_id, *sizes, logs)


def _retired(tx: Connection, dag_id: str, advice: str) -> Dag:
    dag = dags.get(tx, dag_id)
    if dag.status == DagStatus.OK:
        raise Conflict(f"{dag.path} still declares the DAG {dag_id!r}, so it would come back. {advice}")
    if dag.status == DagStatus.BROKEN:
        raise Conflict(f"{dag.path} can't be read, and may still declare the DAG {dag_id!r}. Mend or remove it first.")
    if dag_history.is_working(tx, dag_id):
        fact = f"DAG {dag_id!r} has work running. Try again when a scheduler has seen it end."
        raise Conflict(fact, " For what it is, ", See("waits", dag_id), ".")
    return dag


def _deletable(tx: Connection, dag_id: str) -> Dag:
    dag = _retired(tx, dag_id, "Take it out of the file first.")
    if number := dag_history.open_cascade(tx, dag_id):
        raise Conflict(f"DAG {dag_id!r} is part of an open backfill. First ", SteerBackfill("cancel", number), ".")
    return dag


def _move_logs(ws: Workspace, old_id: str, new_id: str) -> int:
    source, target = ws.project.dag_logs(old_id), ws.project.dag_logs(new_id)
    if source.is_dir():
        shutil.rmtree(target, ignore_errors=True)  # it has no run, so these belong to none
        source.rename(target)
    return sum(1 for _ in target.glob("*/*"))


def _name_referrers(ws: Workspace, dag_id: str) -> None:
    with ws.db.read() as tx:
        names = ", ".join(dag.dag_id for dag, spec in declared(tx) if dag_id in spec.other_dags)
    if names:
        ws.note(f"These DAGs still refer to {dag_id!r}, and their runs wait or fail until they don't: {names}.")
