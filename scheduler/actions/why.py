"""`dags why`: loads what the scheduler would, and asks its rules."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Connection

from scheduler.actions.runs import find_run
from scheduler.actions.workspace import Workspace
from scheduler.model import waits
from scheduler.model.errors import NotFound
from scheduler.model.messages import See
from scheduler.model.records import Run
from scheduler.model.states import OPEN_BACKFILL, OPEN_RUN, RunState, TaskState
from scheduler.model.waits import Wait
from scheduler.rules import assets as asset_rules
from scheduler.rules.lineage import Lineage
from scheduler.rules.slots import Slots
from scheduler.rules.why import Why
from scheduler.store import (
    assets,
    control,
    dags,
    deadlines,
    inputs,
    locks,
    pools,
    runs,
    snapshots,
    tasks,
    windows,
    workers,
)

_MOST_RUNS = 5
_MOST_FAILURES = 5


def why(ws: Workspace, dag_id: str, run_name: str | None = None) -> list[Wait]:
    _, spec = ws.dag(dag_id)
    with ws.db.read() as tx:
        try:
            run = None if run_name is None else find_run(tx, spec, run_name)
        except NotFound as error:
            hint = " A run is made only when it can start. For what holds that up, ", See("waits", dag_id), "."
            raise NotFound(*error.message, *hint) from None
        answers = _ended(tx, run) if run and run.state not in OPEN_RUN else _waiting(ws, tx, dag_id, run)
        return list(dict.fromkeys([*_lateness(tx, dag_id, run), *answers]))


def _lateness(tx: Connection, dag_id: str, run: Run | None) -> list[Wait]:
    if not run:
        return [Wait(waits.Late(latest, count)) for _, latest, count in deadlines.late(tx, [dag_id])]
    due = deadlines.missed_at(tx, run)
    return [Wait(waits.RunWasLate(due), run_id=run.run_id)] if due else []


def _ended(tx: Connection, run: Run) -> Iterator[Wait]:
    yield Wait(waits.RunEnded(run.state, run.reason), run_id=run.run_id)
    own = windows.of_run(tx, run)
    if len(own) < run.windows:
        yield Wait(waits.Replaced(run.windows - len(own), run.windows), run_id=run.run_id)
    if run.state == RunState.SUCCESS and (stale := [found.logical_date for found in own if found.stale]):
        yield Wait(waits.Stale(run.dag_id, stale[0], stale[-1]), run_id=run.run_id)
    failed = [task for task in tasks.of_run(tx, run.id) if task.state == TaskState.FAILED and task.try_number]
    for task in failed[:_MOST_FAILURES]:
        yield Wait(waits.TaskFailed(run.ref, task.task_id, task.map_index))


def _waiting(ws: Workspace, tx: Connection, dag_id: str, run: Run | None) -> Iterator[Wait]:
    has_scheduler = locks.scheduler_is_active(ws.db, tx)
    if not has_scheduler:
        yield Wait(waits.NoScheduler())
    rules = _rules(ws, tx, dag_id, has_scheduler)
    dag_state = rules.dag_state
    file = dags.files(tx, dag_state.dag.path).get(dag_state.dag.path)
    yield from rules.file(file.error if file else None)
    if run:
        yield from rules.running(dag_state.runs[run.id]) if run.id in dag_state.runs else rules.queued(run)
        return

    yield from rules.schedule()
    yield from asset_rules.why(dag_state, assets.pending(tx, dag_id))
    running = sorted(dag_state.runs.values(), key=lambda active: active.run.logical_date)
    for active in running[:_MOST_RUNS]:
        yield from rules.running(active)
    if len(running) > _MOST_RUNS:
        yield Wait(waits.MoreRuns(len(running) - _MOST_RUNS))
    next_live = runs.first_queued(tx, dag_state.dag, None, rules.now)
    for queued in [next_live] if next_live else runs.search(tx, dag_id, states=[RunState.QUEUED], limit=1):
        yield from rules.queued(queued)
    set_aside, count = runs.set_aside(tx, dag_id, _MOST_RUNS)
    for queued in set_aside:
        yield from rules.queued(queued)
    if count > _MOST_RUNS:
        yield Wait(waits.MoreWaiting(count - _MOST_RUNS))
    for backfill in dag_state.backfills.values():
        if backfill.state in OPEN_BACKFILL:
            yield from rules.backfill(backfill)


def _rules(ws: Workspace, tx: Connection, dag_id: str, has_scheduler: bool) -> Why:
    now = ws.now()
    settings = ws.project.settings
    scheduler = control.get(tx)
    if has_scheduler and scheduler.parallelism and scheduler.reserved_live_slots is not None:
        settings = replace(
            settings, parallelism=scheduler.parallelism, reserved_live_slots=scheduler.reserved_live_slots
        )
    dag_states = snapshots.dag_states(tx)
    dag_state = dag_states[dag_id]
    for active in sorted(dag_state.runs.values(), key=lambda active: active.run.logical_date):
        snapshots.advance(tx, dag_state, active, now)
    pool_sizes = pools.sizes(tx)
    workers_in_use = workers.in_use(tx)
    slots = Slots(dag_states.values(), settings, pool_sizes, workers_in_use)
    lineage = Lineage(other.spec for other in dag_states.values())

    def lacks_of(run: Run) -> list[waits.Lack]:
        backfill = dag_state.backfills.get(run.paced_by or 0)
        return inputs.Lookup(tx, lineage, dag_states).inputs(run, backfill).lacks

    return Why(dag_state, slots, pool_sizes, workers_in_use, now, lacks_of)
