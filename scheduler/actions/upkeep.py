"""The scheduler's health, and cleaning up."""

import socket
import time
from collections import Counter
from datetime import datetime, timedelta

from scheduler.actions.workspace import Workspace
from scheduler.model.instants import whole_seconds
from scheduler.model.records import Worker
from scheduler.model.spec import Json
from scheduler.model.states import RunState, TaskState, WorkerState
from scheduler.process.logs import prune
from scheduler.rules.workers import ready_slots
from scheduler.store import backfills, cleaning, control, dags, locks, logs, runs, tasks, workers

# A scheduler notes a pass at least every ten seconds. One that holds the lock and is this silent is stuck.
SILENCE = timedelta(seconds=60)
_RUNS_AT_A_TIME = 500


def status(ws: Workspace) -> Json:
    with ws.db.read() as tx:
        active, last = locks.scheduler_is_active(ws.db, tx), control.get(tx)
        alive = active and bool(last.last_pass and ws.now() - last.last_pass < SILENCE)
        busy, staff = tasks.count_running(tx), workers.listed(tx)
        row = {
            "alive": alive,
            "host": last.host,
            "pid": last.pid if active else None,
            "started_at": whole_seconds(last.started_at),
            "last_pass": whole_seconds(last.last_pass),
            "slots_in_use": busy.total(),
            "parallelism": last.parallelism or ws.project.settings.parallelism,
            "worker_slots": ready_slots(staff) if last.executor == "celery" else None,
            "open_backfills": len(backfills.search(tx, only_open=True)),
            "import_errors": sum(bool(file.error) for file in dags.files(tx).values()),
            "workers": [_worker_row(worker, busy[worker.name]) for worker in staff],
        }
    if alive and row["worker_slots"] == 0:
        ws.note("No worker is ready, so no task starts. Start one with `minisched worker`, or check Redis.")
    if not alive:
        stuck = "A scheduler holds the lock but makes no pass. See its log."
        ws.note(stuck if active else "No scheduler is running. Start one with `minisched scheduler`.")
    return row


def worker_is_here(row: Json) -> bool:
    alive = WorkerState.READY, WorkerState.DRAINING
    return any(worker["host"] == socket.gethostname() and worker["state"] in alive for worker in row["workers"])


def _worker_row(worker: Worker, running: int) -> Json:
    row = {name: getattr(worker, name) for name in ("name", "host", "pid", "state", "queues", "concurrency")}
    return row | {
        "running": running,
        "heartbeat": whole_seconds(worker.heartbeat),
        "warnings": [*worker.lacks.values()],
    }


def clean(ws: Workspace, before: datetime, *, dry_run: bool) -> Json:
    with ws.db.read() as tx:
        old, running = cleaning.ended_before(tx, before), runs.search(tx, states=[RunState.RUNNING])
    before_logs = min(before.timestamp(), time.time())  # runs that start from here on aren't in `running`
    counts: Counter[str] = Counter()
    for start in range(0, len(old), _RUNS_AT_A_TIME):
        with ws.db.read() if dry_run else ws.db.write() as tx:
            counts += cleaning.clean(tx, old[start : start + _RUNS_AT_A_TIME], before, dry_run=dry_run)
        time.sleep(0 if dry_run else 0.03)  # SQLite has no queue of writers, so leave the scheduler a gap
    if not dry_run:
        with ws.db.write() as tx:
            cleaning.drop_unused_specs(tx)
    with ws.db.read() if dry_run or ws.db.file else ws.db.without_transaction() as tx:  # no writer waits for this
        counts["log"] = logs.prune(tx, before, None, dry_run=dry_run)
    counts["log"] += sum(prune(ws.project, before_logs, running, dry_run=dry_run))
    return {"tasks": counts["task"], "attempts": counts["attempt"], "logs": counts["log"]}


def counts(ws: Workspace) -> tuple[dict[tuple[str, RunState], int], dict[tuple[str, TaskState], int]]:
    """Count all runs, and the tasks of running runs, by DAG and state."""
    with ws.db.read() as tx:
        return runs.count_by_state(tx), tasks.count_in_flight(tx)
