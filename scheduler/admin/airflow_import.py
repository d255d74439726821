"""Brings runs, pause flags and each schedule's place over from Airflow's database."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import Enum

from sqlalchemy import Connection

from scheduler.actions.views import all_dags
from scheduler.actions.workspace import Workspace
from scheduler.admin import airflow_tables as airflow
from scheduler.admin import imported
from scheduler.admin.airflow_tables import AirflowDatabase, AirflowRun, AirflowTask
from scheduler.admin.airflow_windows import check_windows
from scheduler.common.errors import NotFound, suggest
from scheduler.common.instants import ALL_TIME, Window
from scheduler.common.messages import counted, some
from scheduler.core.model.records import Dag, Run, TaskInstance, new_run
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import ENDED_TASK, RunState, RunType, TaskState
from scheduler.core.runs import store as runs
from scheduler.core.runs.schedule import cursor_after
from scheduler.deadlines import store as deadlines
from scheduler.store import audit, dags
from scheduler.store.address import parse_url
from scheduler.timetables.points import timetable

_TYPES = {"scheduled": RunType.SCHEDULED, "backfill": RunType.BACKFILL}
_TYPES |= dict.fromkeys(["asset_triggered", "dataset_triggered"], RunType.ASSET_TRIGGERED)
_MOST_NAMED = 5


class Omission(Enum):
    IN_FLIGHT = "can't be imported until Airflow has ended the work, so import again then"
    TAKEN = "can't be imported, since the date or the id has another run here"
    CONF = "will lack the conf, which is not plain data"


@dataclass
class Report:
    dag_id: str
    is_paused: bool
    goes_on_from: datetime | None = None
    imported: int = 0
    already_here: int = 0
    omitted: dict[Omission, list[str]] = field(default_factory=lambda: defaultdict(list))  # run ids

    @property
    def left_out(self) -> int:
        return sum(len(run_ids) for why, run_ids in self.omitted.items() if why != Omission.CONF)


def import_airflow(ws: Workspace, url: str, dag_ids: Collection[str], *, dry_run: bool) -> list[Report]:
    address = parse_url(replace(ws.project, settings=replace(ws.project.settings, database_url=url.strip())))
    ours = {dag.dag_id: spec for dag, spec in all_dags(ws)}
    with airflow.opened(address) as source:
        flags = source.pause_flags()
        for dag_id in dag_ids:
            if dag_id not in flags:
                raise NotFound(f"Airflow has no DAG {dag_id!r}.{suggest(dag_id, flags)}")
            ws.dag_to_run(dag_id)
        if not dag_ids and (unknown := sorted(flags.keys() - ours.keys())):
            counts = source.count_runs()
            names = some([f"{dag_id} ({counts.get(dag_id, 0):,} runs)" for dag_id in unknown], 50)
            ws.note(f"These DAGs are left out, since no file here declares them: {names}.")
        specs = [ours[dag_id] for dag_id in sorted(set(dag_ids) or flags.keys() & ours.keys())]
        check_windows(source, specs)
        reports = []
        for spec in specs:
            reports.append(report := Report(spec.dag_id, flags[spec.dag_id]))
            _DagImport(ws, source, spec, report, dry_run).run(source.latest(spec.dag_id, "scheduled"))
            for why, run_ids in report.omitted.items():
                ws.note(f"{counted(len(run_ids), 'run')} of {spec.dag_id} {why.value}: {some(run_ids, _MOST_NAMED)}.")
    ws.note("Logs, XComs, earlier tries and asset events stay in Airflow.")
    return reports


@dataclass
class _DagImport:
    ws: Workspace
    source: AirflowDatabase
    spec: DagSpec
    report: Report
    dry_run: bool

    def run(self, latest: AirflowRun | None) -> None:
        """The schedule's place comes first and the pause flag last, so that a kill in between repeats no window."""
        with self._transaction() as tx:
            self._move_cursor(tx, dags.get(tx, self.spec.dag_id), latest)
        for number, batch in enumerate(self.source.runs(self.spec.dag_id)):
            tasks = self.source.tasks(self.spec.dag_id, [run.run_id for run in batch])
            with self._transaction() as tx:
                self._store(tx, dags.get(tx, self.spec.dag_id), batch, tasks)
                if number.bit_count() == 1 and not self.dry_run:  # each time that the DAG's runs have doubled
                    imported.update_statistics(tx)
            time.sleep(0 if self.dry_run else 0.01)  # SQLite has no queue of writers, so leave a scheduler a gap
        with self._transaction() as tx:
            self._set_pause_flag(tx, dags.get(tx, self.spec.dag_id))

    def _transaction(self) -> AbstractContextManager[Connection]:
        return self.ws.db.read() if self.dry_run else self.ws.change(self.spec.dag_id)

    def _move_cursor(self, tx: Connection, dag: Dag, latest: AirflowRun | None) -> None:
        """It goes past runs in flight too, since Airflow finishes those."""
        theirs = latest and latest.window and cursor_after(self.spec, latest.window)
        self.report.goes_on_from = max(filter(None, [theirs, dag.cursor]), default=None)
        if self.dry_run:
            return
        self.ws.record(tx, "db import-airflow", dag.dag_id)
        if theirs and theirs > (dag.cursor or ALL_TIME.start):
            runs.withdraw_scheduled(tx, dag)
            deadlines.start_anew(tx, dag)
            dags.change(tx, dag, cursor=theirs)

    def _set_pause_flag(self, tx: Connection, dag: Dag) -> None:
        """Once it has been set here, by a person or by an import, it stays."""
        if audit.search(tx, dag.dag_id, actions=["dags pause", "dags unpause"], limit=1):
            self.report.is_paused = dag.is_paused
        elif not self.dry_run:
            dags.change(tx, dag, is_paused=self.report.is_paused)
            if dag.is_paused:
                runs.withdraw_scheduled(tx, dag)
            self.ws.record(tx, "dags pause" if dag.is_paused else "dags unpause", dag.dag_id, "as in Airflow")

    def _store(self, tx: Connection, dag: Dag, batch: list[AirflowRun], tasks: dict[str, list[AirflowTask]]) -> None:
        ended = list(self._ended(dag, batch))
        by_date = imported.runs_at(tx, dag.dag_id, [run.logical_date for _, run in ended])
        taken_ids = imported.ids_of(tx, dag.dag_id, [run.run_id for _, run in ended])
        new = []
        for theirs, run in ended:
            stored = by_date.get(run.logical_date)
            if stored and (stored.run_id, stored.state, stored.end_date) == (run.run_id, run.state, run.end_date):
                self.report.already_here += 1
                continue
            has_changed = stored and stored.run_id == run.run_id and imported.is_untouched(tx, stored)
            if not has_changed and (stored or run.run_id in taken_ids):
                self.report.omitted[Omission.TAKEN].append(theirs.run_id)
                continue
            if theirs.conf is None:
                self.report.omitted[Omission.CONF].append(theirs.run_id)
            self.report.imported += 1
            its_tasks = [_task(task, run) for task in tasks[theirs.run_id] if task.state != "removed"]
            if not stored:
                by_date[run.logical_date] = run
                new.append((run, its_tasks))
            elif not self.dry_run:
                imported.replace(tx, stored, run, its_tasks)
        if not self.dry_run:
            imported.insert(tx, dag, new)

    def _ended(self, dag: Dag, batch: list[AirflowRun]) -> Iterator[tuple[AirflowRun, Run]]:
        for theirs in batch:
            if theirs.state in (RunState.SUCCESS, RunState.FAILED):
                yield theirs, _run(dag, self.spec, theirs)
            else:
                self.report.omitted[Omission.IN_FLIGHT].append(theirs.run_id)


def _run(dag: Dag, spec: DagSpec, theirs: AirflowRun) -> Run:
    date = theirs.logical_date or theirs.run_after
    assert date
    run_type, schedule = _TYPES.get(theirs.run_type, RunType.MANUAL), spec.schedule
    by_schedule = run_type in (RunType.SCHEDULED, RunType.BACKFILL)
    is_point = schedule.repeats and timetable(schedule).floor(date) == date
    window = theirs.window or (timetable(schedule).window(date) if by_schedule and is_point else Window(date, date))
    # It gets our kind of id. Airflow 3 names a run by its window's end, which is the next run's id here.
    run = new_run(dag.dag_id, run_type, window, logical_date=date)
    if not by_schedule:
        run.run_id = theirs.run_id
        run.on_point = is_point and window == timetable(schedule).window(date)
    run.state = RunState(theirs.state)
    run.run_after = theirs.run_after or window.end
    run.start_date, run.end_date = theirs.start_date, theirs.end_date or theirs.start_date or run.run_after
    run.conf = theirs.conf or {}
    run.spec_id, run.code_version = dag.spec_id, dag.code_version
    run.reason = "imported from Airflow"
    return run


def _task(theirs: AirflowTask, run: Run) -> TaskInstance:
    """A task can be left unfinished in a run that someone marked."""
    unfinished = TaskState.SKIPPED if run.state == RunState.SUCCESS else TaskState.FAILED
    task = TaskInstance(run=0, task_id=theirs.task_id, map_index=theirs.map_index)
    task.state = TaskState(theirs.state) if theirs.state in ENDED_TASK else unfinished
    task.try_number = task.tries_before = theirs.try_number or 0
    task.start_date, task.end_date = theirs.start_date, theirs.end_date or run.end_date
    return task
