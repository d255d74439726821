"""Stores what reading a DAG file found."""

from collections.abc import Callable, Container
from copy import copy
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from operator import attrgetter

from sqlalchemy import Connection

from scheduler.assets import store as assets
from scheduler.catalog.readers import Declared, Reading, id_taken
from scheduler.catalog.versions import Versioner, counted_fingerprints, version_fields
from scheduler.common.project import Project
from scheduler.common.records import DagFile
from scheduler.common.waits import MovingStart
from scheduler.core.model.records import Dag
from scheduler.core.model.spec import DagSpec, Json
from scheduler.core.model.states import DagStatus
from scheduler.core.runs import schedule
from scheduler.core.runs import store as runs
from scheduler.deadlines import store as deadlines
from scheduler.store import dags
from scheduler.store.database import OUTAGE_ERRORS, touch

MISSING_GRACE = timedelta(minutes=5)


@dataclass
class Publisher:
    tx: Connection
    project: Project
    files: dict[str, DagFile]  # what is stored; kept in step here
    now: datetime
    log: Callable[..., None]

    def publish(self, reading: Reading, dag_files: Container[str]) -> None:
        """Store a file's DAGs. If that fails for what they hold, it is that file's import error."""
        files = dict(self.files)
        try:
            with self.tx.begin_nested():
                self._publish(reading, dag_files)
        except OUTAGE_ERRORS:
            raise  # the database's trouble, not this file's
        except Exception as error:
            self.files |= files
            self.files.pop(reading.path, None)
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            failed = f"{reading.path}: what it declares can't be stored: {cause}"
            self._publish(Reading(reading.path, reading.stamps, error=failed), dag_files)

    def _publish(self, reading: Reading, dag_files: Container[str]) -> None:
        own = reading.own_dags(self.project.dags_folder, dag_files)
        stored = {declared.spec.dag_id: dags.find(self.tx, declared.spec.dag_id) for declared in own}
        error = reading.error
        wanted_ids = []
        for declared in own:
            other = stored[declared.spec.dag_id]
            if other and other.path != reading.path and other.status in (DagStatus.OK, DagStatus.BROKEN):
                error = f"{reading.path}:{declared.line}: {id_taken(other.dag_id, other.path)}"
                wanted_ids.append(other.dag_id)
        before = dags.of_file(self.tx, reading.path)
        file = DagFile(path=reading.path, stamps=reading.stamps, findings=reading.findings)
        self._save_file(replace(file, error=error, wanted_ids=wanted_ids))
        if not error:
            self._publish_version(reading, own, stored)
        for dag in before:
            if reading.error or (error and dag.dag_id in stored):
                if dag.status == DagStatus.OK:
                    self._change(dag, status=DagStatus.BROKEN)
            elif dag.dag_id not in stored:
                self._miss(dag, self.now if own else self.now + MISSING_GRACE)

    @cached_property
    def _versioner(self) -> Versioner:
        return Versioner(self.tx, self.project, self.now)

    def _publish_version(self, reading: Reading, own: list[Declared], stored: dict[str, Dag | None]) -> None:
        counted = {one.spec.dag_id: counted_fingerprints(self.tx, reading, one, stored[one.spec.dag_id]) for one in own}
        version = self._versioner.store(reading, counted)
        for declared in own:
            dag_id = declared.spec.dag_id
            dag, before = stored[dag_id], copy(stored[dag_id])
            dag = self._publish_dag(reading, declared, dag, version_fields(declared, version, counted[dag_id]))
            self._versioner.note(reading, before or dag, version, counted[dag_id])

    def vanish(self, path: str) -> None:
        """Deploys remove files for a moment, so a file's DAGs are given up only after a while."""
        declared = dags.of_file(self.tx, path)
        for dag in declared:
            self._miss(dag, self.now + MISSING_GRACE)
        error = f"{path}: the file has vanished." if declared else None
        self._save_file(DagFile(path=path, stamps={}, error=error))

    def tidy(self) -> None:
        """Give up the DAGs that have been missing too long, and forget vanished files that have none."""
        for dag in dags.overdue(self.tx, self.now):
            self._change(dag, status=DagStatus.GONE, gone_at=None)
            self.log("dag_gone", level="warning", dag_id=dag.dag_id)
        for path in [path for path, file in self.files.items() if not file.stamps]:
            if not dags.of_file(self.tx, path):
                dags.forget_file(self.tx, path)
                del self.files[path]

    def _save_file(self, file: DagFile) -> None:
        old = self.files.get(file.path)
        file.error_since = ((old and old.error_since) or self.now) if file.error else None
        if file != old:
            dags.save_file(self.tx, file)
            self.files[file.path] = file
        if file.error and file.error != (old and old.error):
            self.log("import_error", level="error", error=file.error)
        elif old and old.error and not file.error and file.stamps:
            self.log("file_mended", path=file.path)

    def _miss(self, dag: Dag, gone_at: datetime) -> None:
        if dag.status == DagStatus.MISSING:
            return
        self._change(dag, status=DagStatus.MISSING, gone_at=gone_at)
        for file in list(self.files.values()):
            if file.stamps and dag.dag_id in file.wanted_ids:
                # It has moved there. With stamps that match nothing, that file is read again.
                self._save_file(replace(file, stamps=dict.fromkeys(file.stamps, "stale")))

    def _publish_dag(self, reading: Reading, declared: Declared, dag: Dag | None, current: Json) -> Dag:
        old = dag and dags.spec(self.tx, dag.spec_id)
        start = declared.spec.start_date
        moves = bool(start and start.microsecond)
        if dag and old and old.start_date and start:
            same_source = dag.source_hash == reading.source_hash
            moves |= same_source and (dag.start_date_moves or start != old.start_date)
            if moves and (same_source or dag.start_date_moves):
                start = min(start, old.start_date)
        spec = schedule.starting_at(declared.spec, start)
        if moves and not (dag and dag.start_date_moves):
            self.log("dag_warning", level="warning", dag_id=spec.dag_id, warning=MovingStart())
        for warning in spec.warnings:
            if not (old and warning in old.warnings):
                self.log("dag_warning", level="warning", dag_id=spec.dag_id, warning=warning)
        for asset in spec.input_assets + spec.output_assets:
            if asset.kind == "asset":
                assets.register(self.tx, asset, self.now)
        current |= {"path": reading.path, "source_hash": reading.source_hash, "start_date_moves": moves}
        if dag and old:
            self._redefine(dag, old, spec, current | {"status": DagStatus.OK, "gone_at": None})
            return dag
        paused = spec.is_paused_upon_creation
        if paused is None:
            paused = self.project.settings.dags_are_paused_at_creation
        key = dags.save_spec(self.tx, spec)
        dags.insert(self.tx, dag := Dag(dag_id=spec.dag_id, spec_id=key, is_paused=paused, **current))
        touch(self.tx, spec.dag_id)
        self.log("dag_found", dag_id=spec.dag_id, schedule=spec.schedule.label, paused=paused)
        return dag

    def _redefine(self, dag: Dag, old: DagSpec, spec: DagSpec, values: dict[str, object]) -> None:
        values["spec_id"] = dags.save_spec(self.tx, spec)
        if (values["spec_id"], values["code_version"]) != (dag.spec_id, dag.code_version):
            self.log(
                "dag_changed", dag_id=dag.dag_id, schedule=spec.schedule.label, code_version=values["code_version"]
            )
        deciding_windows = attrgetter("schedule", "start_date", "end_date", "max_windows_per_run")
        if deciding_windows(old) != deciding_windows(spec):
            runs.withdraw_scheduled(self.tx, dag)
        if old.deadlines and not spec.deadlines:
            deadlines.start_anew(self.tx, dag)
        values |= schedule.place_after_edit(dag, old, spec, self.now)
        if any(getattr(dag, name) != value for name, value in values.items()):
            self._change(dag, **values)

    def _change(self, dag: Dag, **values: object) -> None:
        dags.change(self.tx, dag, **values)
        touch(self.tx, dag.dag_id)
