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
from scheduler.assets import store as assets
from scheduler.common.assets import AssetEvent, AssetSpec, StoredAsset
from scheduler.common.errors import Conflict
from scheduler.common.instants import TypedDate
from scheduler.common.project import Project
from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.history import windows_to_run
from scheduler.core.model.records import Read, TaskKey
from scheduler.core.model.spec import Edge, Json
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.windows import changes, reads
from scheduler.core.windows import store as windows
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.state import states
from scheduler.store import dags, task_api
from scheduler.store.database import Database, touch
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
                task_api.set_waits_for(tx, run.id, key, began, waits_for)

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

    def backfills_to_come(self, dag_id: str, dates: Collection[datetime], own: datetime | None) -> dict[datetime, int]:
        with self.own.db.read() as tx:
            plans = [plan for plan in backfills.open_plans(tx, dag_id) if not (own and plan.overlaps(own, own))]
            lineage = Lineage.load(tx) if plans else None
            found: dict[datetime, int] = {}
            for plan in plans:
                spans = plan.unreached & grid_of(plan.schedule).at(dates)
                if lineage and spans and plan.spares_successes:
                    spans = windows_to_run(lineage, plan, spans)
                found |= {date: plan.backfill_id for date in dates if date in spans}
        return found

    def note_reads(
        self, dag_id: str, run_id: str, key: TaskKey, try_number: int, seen: Mapping[Read, tuple[int, int] | None]
    ) -> None:
        with self.own.db.write() as tx:
            if not (run := runs.named(tx, dag_id, run_id)):
                return
            reads.record(tx, run, key, try_number, seen)
            sensed = {read: Edge(read.upstream_id, read.dag_id, "sensor", task_id=key[0]) for read in seen}
            edges = {read: e if read.dag_id == dag_id else replace(e, kind="marker") for read, e in sensed.items()}
            for edge in set(edges.values()):
                if reads.learn_edge(tx, edge):
                    touch(tx, dag_id)
            for read, version in seen.items():
                found = runs.at(tx, read.upstream_id, read.upstream_date) if version else None
                if found and found.id != run.id and (found.id, found.clear_number) != version:
                    changes.note_overtaken(Lineage.load(tx), edges[read], read.logical_date, read.upstream_date)

    def is_paused(self, dag_id: str) -> bool:
        with self.real.db.read() as tx:
            return dags.get(tx, dag_id).is_paused

    def has_scheduler(self) -> bool:
        return self.own is not self.real or self.real.scheduler_is_active()

    def run(self, dag_id: str, name: datetime | str) -> Json | None:
        for ws in self._own_then_real:
            with ws.db.read() as tx:
                if run := runs.named(tx, dag_id, name) if isinstance(name, str) else runs.at(tx, dag_id, name):
                    return asdict(run) | {"tasks": list(map(asdict, tasks.of_run(tx, run.id)))}
        return None

    def window_state(self, dag_id: str, date: datetime) -> str | None:
        with self.real.db.read() as tx:
            if not (dag := dags.find(tx, dag_id)):
                return None
            grid = grid_of(dags.spec(tx, dag.spec_id).schedule)
            spans = grid.at([date])
            return next((state for _, state in states(grid, spans, windows.outlines(tx, dag, spans)).stretches()), None)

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
