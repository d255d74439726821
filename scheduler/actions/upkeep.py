"""The scheduler's health, and cleaning up."""

import socket
import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from scheduler.actions import attention
from scheduler.actions.storage import prune_logs, prune_values
from scheduler.actions.workspace import Workspace
from scheduler.assets import store as assets
from scheduler.catalog.folder import ROOT
from scheduler.common.messages import Start
from scheduler.common.records import Worker, WorkerState
from scheduler.common.venvs import remove_unused
from scheduler.core.backfills import store as backfills
from scheduler.core.model.states import RunState, TaskState
from scheduler.core.runs import store as runs
from scheduler.core.windows.lineage import Lineage
from scheduler.deadlines import store as deadlines
from scheduler.executors.worker_slots import ready_slots
from scheduler.process.logs import prune
from scheduler.store import cleaning, control, dags, listing, locks, logs, versions, workers

# A scheduler notes a pass at least every ten seconds. One that holds the lock and is this silent is stuck.
SILENCE = timedelta(seconds=60)
_RUNS_AT_A_TIME = 500


@dataclass(frozen=True, kw_only=True)
class Status:
    alive: bool  # and able to make runs
    host: str | None
    pid: int | None
    started_at: datetime | None
    last_pass: datetime | None
    attempts_by_host: Counter[str]
    parallelism: int
    worker_slots: int | None  # none with the local executor
    open_backfills: int
    import_errors: int
    workers: list[Worker]

    @property
    def worker_is_here(self) -> bool:
        alive = WorkerState.READY, WorkerState.DRAINING
        return any(worker.host == socket.gethostname() and worker.state in alive for worker in self.workers)


class Cleaned(NamedTuple):
    tasks: int
    attempts: int
    logs: int
    stored_values: int
    virtualenvs: int


def status(ws: Workspace) -> Status:
    with ws.db.read() as tx:
        holds_lock = locks.scheduler_is_active(ws.db, tx)
        scheduler = control.get(tx)
        all_workers = workers.listed(tx)
        broken = {file.path: file.error for file in dags.broken_files(tx)}
        makes_passes = bool(scheduler.last_pass and ws.now() - scheduler.last_pass < SILENCE)
        found = Status(
            alive=holds_lock and makes_passes and ROOT not in broken and not locks.is_held(ws.db, tx, locks.STALLED),
            host=scheduler.host,
            pid=scheduler.pid if holds_lock else None,
            started_at=scheduler.started_at,
            last_pass=scheduler.last_pass,
            attempts_by_host=listing.count_running(tx),
            parallelism=scheduler.parallelism or ws.project.settings.parallelism,
            worker_slots=ready_slots(all_workers) if scheduler.executor == "celery" else None,
            open_backfills=len(backfills.search(tx, only_open=True)),
            import_errors=len(broken),
            workers=all_workers,
        )
    if not holds_lock:
        ws.note("No scheduler is running. To go on, ", Start("scheduler"), ".")
    elif ROOT in broken:
        ws.note(f"The scheduler can make no run. {broken[ROOT]}")
    elif not found.alive:
        ws.note("A scheduler holds the lock, but it is stopping or makes no pass. See its log.")
    elif found.worker_slots == 0:
        ws.note("No worker is ready, so no task starts. Check Redis, or ", Start("worker"), ".")
    return found


def clean(ws: Workspace, before: datetime, *, dry_run: bool) -> Cleaned:
    with ws.db.read() as tx:
        old, running = cleaning.ended_before(tx, before), runs.search(tx, states=[RunState.RUNNING])
    before_logs = min(before.timestamp(), time.time())  # runs that start from here on aren't in `running`
    counts: Counter[str] = Counter()
    if not dry_run:
        with ws.db.write() as tx:
            ws.record(tx, "db clean", target=f"before {before.isoformat()}")
    for start in range(0, len(old), _RUNS_AT_A_TIME):
        with ws.db.read() if dry_run else ws.db.write() as tx:
            counts += cleaning.clean(tx, old[start : start + _RUNS_AT_A_TIME], before, dry_run=dry_run)
        time.sleep(0 if dry_run else 0.03)  # SQLite has no queue of writers, so leave the scheduler a gap
    if not dry_run:
        with ws.db.write() as tx:
            cleaning.drop_unused_specs(tx)
            versions.drop_unused(tx)
        _clean_asset_events(ws, before)
    with ws.db.read() if dry_run or ws.db.file else ws.db.without_transaction() as tx:  # no writer waits for this
        counts["log"] = logs.prune(tx, before, None, dry_run=dry_run)
    counts["log"] += sum(prune(ws.project, before_logs, running, dry_run=dry_run))
    venvs = remove_unused(ws.project.venvs, before_logs, dry_run=dry_run)
    counts["log"] += prune_logs(ws, before, dry_run=dry_run)
    values = prune_values(ws, before if dry_run else None, dry_run=dry_run)
    return Cleaned(counts["task"], counts["attempt"], counts["log"], values, venvs)


def _clean_asset_events(ws: Workspace, before: datetime) -> None:
    while True:
        with ws.db.write() as tx:
            if not assets.clean(tx, before, _RUNS_AT_A_TIME):
                return
        time.sleep(0.03)


class Counts(NamedTuple):
    """Figures by DAG."""

    dag_ids: list[str]
    runs: dict[tuple[str, RunState], int]
    tasks: dict[tuple[str, TaskState], int]  # of running runs
    last_success: dict[str, datetime]
    missed_deadlines: dict[str, int]
    stale_windows: dict[str, int]


def counts(ws: Workspace) -> Counts:
    with ws.db.read() as tx:
        return Counts(
            [dag.dag_id for dag in dags.listed(tx)],
            listing.count_by_state(tx),
            listing.count_in_flight(tx),
            listing.last_successes(tx),
            deadlines.count_missed(tx),
            {dag_id: need.windows for dag_id, need in attention.stale(Lineage.load(tx)).items()},
        )
