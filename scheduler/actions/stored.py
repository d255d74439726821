"""All the stored data that a DAG file or a task may ask for, over a connection of its own."""

import os
from dataclasses import asdict, replace
from datetime import datetime

from scheduler.actions import clearing
from scheduler.actions import runs as run_actions
from scheduler.actions.lookups import Lookups
from scheduler.actions.secrets import SETTING
from scheduler.actions.storage import prune_logs
from scheduler.actions.workspace import Actor, Workspace, check_conf
from scheduler.assets import store as assets
from scheduler.common.assets import AssetEvent, AssetSpec, StoredAsset
from scheduler.common.errors import Conflict
from scheduler.common.instants import TypedDate
from scheduler.common.project import Project
from scheduler.core.model.spec import Json
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.store import dags
from scheduler.store.database import Database
from scheduler.store.secrets import Kind, Secrets


def _as_task(ws: Workspace) -> Workspace:
    dag_id, task_id = (os.environ.get(f"AIRFLOW_CTX_{name}_ID") for name in ("DAG", "TASK"))
    return replace(ws, actor=Actor(f"task {dag_id}.{task_id}".rstrip(".") if dag_id else "DAG file"))


class StoredData(Lookups):
    def __init__(self, project: Project) -> None:
        def workspace(project: Project) -> Workspace:
            # No connection is kept: a supervisor forks, and tasks may run for hours.
            return Workspace(project, Database(project, keeps_connections=False), lambda _: None, reads_files=False)

        self.own = workspace(project)
        self.real = workspace(replace(project, scratch=None)) if project.scratch else self.own
        self._own_then_real = [self.own, self.real] if project.scratch else [self.own]
        super().__init__(self.real.project, self.own.db, self.real.db)

    def set_secret(self, kind: Kind, name: str, body: Json | None) -> bool:
        if self.real.project.checkout or (self.real.db.file and not self.real.db.file.exists()):
            return False
        with self.real.db.write() as tx:
            secrets = Secrets(self.real.project, tx, kind)
            if body is None:
                changed = secrets.delete(name)
            elif changed := secrets.get(name) != body:
                secrets.save(name, body)
            if changed:
                _as_task(self.real).record(tx, f"{kind}s delete" if body is None else SETTING[kind], target=name)
        if changed:
            self.real.project.secrets_mark.touch()
        return True

    def asset(self, spec: AssetSpec) -> StoredAsset | None:
        for ws in self._own_then_real:
            with ws.db.read() as tx:
                if found := assets.find(tx, spec):
                    return found
        return None

    def asset_events(self, spec: AssetSpec) -> list[AssetEvent]:
        found = []
        for ws in reversed(self._own_then_real):
            with ws.db.read() as tx:
                found += assets.events_of(tx, spec)
        return found

    def consumed_events(self, dag_id: str, run_id: str) -> list[AssetEvent]:
        with self.real.db.read() as tx:
            run = runs.named(tx, dag_id, run_id)
            return assets.consumed_by(tx, run) if run else []

    def prune_stored_logs(self, before: datetime) -> None:
        prune_logs(self.real, before)

    def is_paused(self, dag_id: str) -> bool:
        with self.real.db.read() as tx:
            return dags.get(tx, dag_id).is_paused

    def run(self, dag_id: str, name: datetime | str) -> Json | None:
        for ws in self._own_then_real:
            with ws.db.read() as tx:
                if run := runs.named(tx, dag_id, name) if isinstance(name, str) else runs.at(tx, dag_id, name):
                    return asdict(run) | {"tasks": list(map(asdict, tasks.of_run(tx, run.id)))}
        return None

    def trigger(self, dag_id: str, date: datetime | None, conf: Json | None, run_id: str | None, *, reset: bool) -> str:
        conf = None if conf is None else check_conf(conf)
        ws = _as_task(self.own)
        try:
            return run_actions.trigger(ws, dag_id, TypedDate(date) if date else None, conf, run_id).run_id
        except Conflict:
            with self.own.db.read() as tx:
                run = (date and runs.at(tx, dag_id, date)) or runs.named(tx, dag_id, run_id or "")
            if not (reset and run):
                raise
        at = TypedDate(date if date and run.windows > 1 else run.logical_date)
        request = clearing.Clearing(dag_id=dag_id, first=at, last=at)
        clearing.clear(ws, request, clearing.plan_clear(self.own, request))
        with self.own.db.read() as tx:
            run = runs.at(tx, dag_id, at.at) or run  # one window of a range gets a run of its own
        return run.run_id
