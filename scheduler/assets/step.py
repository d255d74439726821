"""Step: queue a run for a DAG whose assets have been updated. A task's success is what updates them."""

from functools import partial

from scheduler.assets import rules
from scheduler.assets import store as assets
from scheduler.common.assets import AssetEvent, AssetUpdate
from scheduler.common.workloads import Outcome
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import Run, TaskInstance
from scheduler.core.runs import store as runs
from scheduler.core.runs.active_run import ActiveRun
from scheduler.core.runs.dag_state import DagState
from scheduler.deadlines import store as deadlines


def emit_asset_events(tick: Tick, active: ActiveRun, task: TaskInstance, outcome: Outcome) -> None:
    for update in outcome.asset_updates or rules.declared_updates(active.spec.tasks[task.task_id]):
        event = emit(tick, update, (active.run, task))
        tick.log_task("asset_updated", active.run, task, asset=event.name, alias=event.alias)


def emit(tick: Tick, update: AssetUpdate, source: tuple[Run, TaskInstance] | None) -> AssetEvent:
    """Store an event, and have its consumers looked at in this pass."""
    consumers = rules.consumers((dag_state.dag, dag_state.spec) for dag_state in tick.in_flight.dags.values())
    event, dag_ids = assets.emit(tick.tx, update, source, consumers, tick.now)
    tick.due.update(dag_ids)
    return event


def queue_asset_run(tick: Tick, dag_state: DagState) -> None:
    """While the DAG is paused or at its cap, its events gather, and one run then takes them all."""
    dag, condition = dag_state.dag, dag_state.spec.asset_condition
    if not condition or not tick.scope.is_everything:
        return
    if dag.is_paused or not dag_state.can_start or dag_state.free_run_slots(None) <= 0:
        return
    if rules.lacking(condition, assets.pending(tick.tx, dag.dag_id)):
        return
    window = assets.pending_window(tick.tx, dag.dag_id)
    run = rules.triggered_run(dag_state.spec, window, tick.now, partial(runs.at, tick.tx, dag.dag_id))
    runs.insert(tick.tx, dag, run)
    deadlines.add(tick.tx, dag_state.spec, run.logical_date, tick.now, tick.now)
    dag_state.queues.add(None)
    tick.log_run("run_triggered", run, asset_events=assets.consume_pending(tick.tx, run))
