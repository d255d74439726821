"""All the stored data that a DAG file or a task may ask for, over a connection of its own."""

import os
from collections.abc import Collection, Mapping
from dataclasses import asdict, replace
from datetime import datetime

from scheduler.actions import clearing
from scheduler.actions import runs as run_actions
from scheduler.actions.lookups import Lookups
from scheduler.actions.secrets import SETTING
from scheduler.actions.workspace import Actor, Workspace, check_conf
from scheduler.model.assets import AssetEvent, AssetSpec, StoredAsset
from scheduler.model.errors import Conflict
from scheduler.model.instants import TypedDate
from scheduler.model.project import Project
from scheduler.model.records import Read, TaskKey
from scheduler.model.spec import Json
from scheduler.rules.lineage import window_at
from scheduler.store import assets, backfills, dags, inputs, reads, runs, snapshots, tasks
from scheduler.store import windows as run_windows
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
        super().__init__(self.real.project, self.own.db, self.real.db)

    def set_secret(self, kind: Kind, name: str, body: Json | None) -> None:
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

    def task_ids(self, dag_id: str, group_id: str | None) -> list[str] | None:
        with self.real.db.read() as tx:
            if not (dag := dags.find(tx, dag_id)):
                return None
            declared = dags.spec(tx, dag.spec_id).tasks.values()
        return [task.task_id for task in declared if group_id is None or task.is_in_group(group_id)]

    def note_wait(self, dag_id: str, run_id: str, key: TaskKey, began: datetime, waits_for: str) -> None:
        with self.own.db.write() as tx:
            if run := runs.named(tx, dag_id, run_id):
                tasks.set_waits_for(tx, run.id, key, began, waits_for)

    def asset(self, spec: AssetSpec) -> StoredAsset | None:
        for ws in (self.own, self.real):
            with ws.db.read() as tx:
                if found := assets.find(tx, spec):
                    return found
        return None

    def asset_events(self, spec: AssetSpec) -> list[AssetEvent]:
        found = []
        for ws in [self.own] if self.own is self.real else [self.real, self.own]:
            with ws.db.read() as tx:
                found += assets.events_of(tx, spec)
        return found

    def consumed_events(self, dag_id: str, run_id: str) -> list[AssetEvent]:
        with self.real.db.read() as tx:
            run = runs.named(tx, dag_id, run_id)
            return assets.consumed_by(tx, run) if run else []

    def backfills_to_come(self, dag_id: str, dates: Collection[datetime], own: datetime | None) -> dict[datetime, int]:
        with self.own.db.read() as tx:
            plans = backfills.search(tx, dag_id, only_open=True)
            plans = [plan for plan in plans if not (own and plan.overlaps(own, own))]
            if not (dates and plans):
                return {}
            dag = dags.get(tx, dag_id)
            spec = dags.spec(tx, dag.spec_id)
            windows = [window_at(spec.schedule, date) for date in sorted(dates)]
            history = snapshots.history(tx, dag, windows)
            planned = inputs.planned(tx, spec, plans, windows, history)
        return {date: plan.backfill.main_id for date, plan in planned.items()}

    def note_reads(
        self, dag_id: str, run_id: str, key: TaskKey, try_number: int, seen: Mapping[Read, tuple[int, int] | None]
    ) -> None:
        with self.own.db.write() as tx:
            if not (run := runs.named(tx, dag_id, run_id)):
                return
            reads.record(tx, run, key, try_number, seen)
            for read, version in seen.items():
                found = version and run_windows.at(tx, read.upstream_id, read.upstream_date)
                if (
                    found
                    and found.run.id != run.id
                    and (found.stale or (found.run.id, found.run.clear_number) != version)
                ):
                    run_windows.make_stale(tx, dag_id, [read.logical_date])

    def is_paused(self, dag_id: str) -> bool:
        with self.real.db.read() as tx:
            return dags.get(tx, dag_id).is_paused

    def has_scheduler(self) -> bool:
        return self.own is not self.real or self.real.scheduler_is_active()

    def run(self, dag_id: str, name: datetime | str) -> Json | None:
        for ws in [self.own] if self.own is self.real else [self.own, self.real]:
            with ws.db.read() as tx:
                if run := runs.named(tx, dag_id, name) if isinstance(name, str) else runs.at(tx, dag_id, name):
                    return asdict(run) | {"tasks": list(map(asdict, tasks.of_run(tx, run.id)))}
        return None

    def trigger(self, dag_id: str, date: datetime | None, conf: Json | None, run_id: str | None, *, reset: bool) -> str:
        conf = None if conf is None else check_conf(conf)
        try:
            return run_actions.trigger(
                _as_task(self.own), dag_id, TypedDate(date) if date else None, conf, run_id
            ).run_id
        except Conflict:
            with self.own.db.read() as tx:
                run = (date and runs.at(tx, dag_id, date)) or runs.named(tx, dag_id, run_id or "")
            if not (reset and run):
                raise
        at = TypedDate(date if date and run.windows > 1 else run.logical_date)
        request = clearing.Clearing(dag_id=dag_id, first=at, last=at)
        clearing.clear(_as_task(self.own), request, clearing.plan_clear(self.own, request))
        with self.own.db.read() as tx:
            run = runs.at(tx, dag_id, at.at) or run  # one window of a range gets a run of its own
        return run.run_id
