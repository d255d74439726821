"""`dags why`: loads what the scheduler would, and asks its rules."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import Connection

from scheduler.actions.lateness import critical_path
from scheduler.actions.runs import find_run
from scheduler.actions.staleness import periods_of, why_stale
from scheduler.actions.versions import why_outdated
from scheduler.actions.waiting import Why
from scheduler.actions.workspace import Workspace
from scheduler.assets import rules as asset_rules
from scheduler.assets import store as assets
from scheduler.common import waits
from scheduler.common.errors import NotFound
from scheduler.common.messages import See
from scheduler.common.waits import Wait
from scheduler.core.engine import snapshots
from scheduler.core.model.records import Run
from scheduler.core.model.spans import Spans
from scheduler.core.model.states import OPEN_BACKFILL, OPEN_RUN, RunState, TaskState
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.slots import Slots
from scheduler.core.windows import store as windows
from scheduler.core.windows.gate import Gate
from scheduler.core.windows.lineage import Lineage
from scheduler.deadlines import store as deadlines
from scheduler.store import control, dags, listing, locks, pools, workers

_MOST_RUNS = 5
_MOST_FAILURES = 5
_WORTH_TELLING = timedelta(seconds=1)


def why(ws: Workspace, dag_id: str, run_name: str | None = None) -> list[Wait]:
    _, spec = ws.dag(dag_id)
    with ws.db.read() as tx:
        try:
            run = None if run_name is None else find_run(tx, spec, run_name)
        except NotFound as error:
            hint = " A run is made only when it can start. For what holds that up, ", See("waits", dag_id), "."
            raise NotFound(*error.message, *hint) from None
        answers = _ended(ws, tx, run) if run and run.state not in OPEN_RUN else _waiting(ws, tx, dag_id, run)
        missed = _missed_deadlines(tx, dag_id, run)
        path = run and (missed or run.state not in OPEN_RUN) and critical_path(Lineage.load(tx), run, ws.now())
        took = (
            [Wait(path, run_id=run.run_id)]
            if run and path and path.steps[-1].end - path.since >= _WORTH_TELLING
            else []
        )
        return list(dict.fromkeys([*missed, *took, *answers] if missed else [*answers, *took]))


def _missed_deadlines(tx: Connection, dag_id: str, run: Run | None) -> list[Wait]:
    if not run:
        return [Wait(waits.Late(latest, count)) for _, latest, count in deadlines.late(tx, [dag_id])]
    due = deadlines.missed_at(tx, run)
    return [Wait(waits.RunWasLate(due), run_id=run.run_id)] if due else []


def path_of(ws: Workspace, run: Run) -> waits.CriticalPath | None:
    with ws.db.read() as tx:
        return critical_path(Lineage.load(tx), run, ws.now())


def awaited_assets(ws: Workspace, dag_id: str) -> list[Wait]:
    with ws.db.read() as tx:
        return list(asset_rules.why(snapshots.dag_states(tx, dag_id=dag_id)[dag_id], assets.pending(tx, dag_id)))


def _ended(ws: Workspace, tx: Connection, run: Run) -> Iterator[Wait]:
    yield Wait(waits.RunEnded(run.state, run.reason), run_id=run.run_id)
    if replaced := run.windows - windows.count_of_run(tx, run):
        yield Wait(waits.Replaced(replaced, run.windows), run_id=run.run_id)
    if run.state == RunState.SUCCESS:
        lineage = Lineage.load(tx)
        found = why_stale(ws, lineage, run.dag_id, run), why_outdated(lineage, run.dag_id, periods_of(lineage, run))
        yield from (Wait(cause, run_id=run.run_id) for cause in found if cause)
    failed = [task for task in tasks.of_run(tx, run.id) if task.state == TaskState.FAILED and task.try_number]
    for task in failed[:_MOST_FAILURES]:
        yield Wait(waits.TaskFailed(run.ref, task.task_id, task.map_index, task.map_key))


def _waiting(ws: Workspace, tx: Connection, dag_id: str, run: Run | None) -> Iterator[Wait]:
    has_scheduler = locks.scheduler_is_active(ws.db, tx)
    if not has_scheduler:
        yield Wait(waits.NoScheduler())
    lineage = Lineage.load(tx)
    rules = _rules(ws, lineage, dag_id, has_scheduler)
    dag_state = rules.dag_state
    file = dags.files(tx, dag_state.dag.path).get(dag_state.dag.path)
    yield from rules.file(file.error if file else None)
    lags = (lineage.graph.needless_wait(edge, rules.now) for edge in lineage.graph.into(dag_id))
    yield from (Wait(lag) for lag in lags if lag and not (run and run.start_date))
    if run:
        yield from rules.running(dag_state.runs[run.id]) if run.id in dag_state.runs else rules.queued(run)
        return

    yield from rules.schedule()
    if dag_state.dag.restate_from:
        yield Wait(waits.LateDataOwed(dag_state.dag.restate_from))
    yield from asset_rules.why(dag_state, assets.pending(tx, dag_id))
    watchers = assets.watchers(tx) if dag_state.spec.watchers else {}
    for watcher in filter(None, map(watchers.get, dag_state.spec.watchers)):
        yield Wait(waits.Watching(watcher.asset, watcher.name, watcher.trouble, bool(watcher.token or watcher.trouble)))
    running = sorted(dag_state.runs.values(), key=lambda active: active.run.logical_date)
    for active in running[:_MOST_RUNS]:
        yield from rules.running(active)
    if len(running) > _MOST_RUNS:
        yield Wait(waits.MoreRuns(len(running) - _MOST_RUNS))
    next_live = runs.first_queued(tx, dag_state.dag, None, rules.now)
    for queued in [next_live] if next_live else runs.search(tx, dag_id, states=[RunState.QUEUED], limit=1):
        yield from rules.queued(queued)
    set_aside, count = listing.set_aside(tx, dag_id, _MOST_RUNS)
    for queued in set_aside:
        yield from rules.queued(queued)
    if count > _MOST_RUNS:
        yield Wait(waits.MoreWaiting(count - _MOST_RUNS))
    for plan in dag_state.plans.values():
        if plan.state in OPEN_BACKFILL:
            yield from rules.backfill(plan)
    yield from map(Wait, filter(None, [why_stale(ws, lineage, dag_id), why_outdated(lineage, dag_id, Spans.of())]))


def _rules(ws: Workspace, lineage: Lineage, dag_id: str, has_scheduler: bool) -> Why:
    tx, now = lineage.tx, ws.now()
    settings = ws.project.settings
    active = control.get(tx)
    if has_scheduler and active.parallelism and active.reserved_live_slots is not None:
        settings = replace(settings, parallelism=active.parallelism, reserved_live_slots=active.reserved_live_slots)
    dag_states = snapshots.dag_states(tx)
    dag_state = dag_states[dag_id]
    for run in sorted(dag_state.runs.values(), key=lambda one: one.run.logical_date):
        snapshots.advance(tx, run, now)
    pool_sizes = pools.sizes(tx)
    workers_in_use = workers.in_use(tx)
    slots = Slots(dag_states.values(), settings, pool_sizes, workers_in_use)

    def lacks_of(run: Run) -> list[waits.Lack]:
        return Gate(lineage, dag_states).lacks_of_run(run, dag_state.plans.get(run.paced_by or 0))

    return Why(dag_state, slots, pool_sizes, workers_in_use, now, lacks_of)
