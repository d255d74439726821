"""Step: give the free slots to ready tasks."""

from datetime import timedelta

from scheduler.common.project import Settings
from scheduler.core.backfills.blockers import shortage
from scheduler.core.engine.quarantine import blame
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import Attempt, TaskInstance
from scheduler.core.model.states import TaskState
from scheduler.core.runs.slots import Grant, Slots
from scheduler.store import xcoms
from scheduler.workload import make_workload

_LOOK_AT_OTHERS = timedelta(seconds=1)


def start_tasks(tick: Tick, settings: Settings) -> None:
    in_flight = tick.in_flight
    _warn_of_shortages(tick)
    # A DAG in quarantine was loaded but not advanced, so none of its tasks is ready.
    dag_states = in_flight.active_dags.values()
    slots = Slots(dag_states, settings, in_flight.pools, in_flight.workers, tick.scope, _ended_unrecorded(tick))
    for grant in slots.deal(tick.turns):
        with blame(grant.dag_state):
            _start(tick, grant)


def _warn_of_shortages(tick: Tick) -> None:
    in_flight = tick.in_flight
    for dag_id in filter(tick.scope.has_dag, sorted(tick.due.intersection(in_flight.active_dags))):
        dag_state = in_flight.dags[dag_id]
        lack = shortage(dag_state.dag, dag_state.spec, in_flight.pools, in_flight.workers)
        if lack and tick.is_news(dag_id, lack):
            tick.log("dag_warning", "warning", dag_id=dag_id, warning=lack)


def _ended_unrecorded(tick: Tick) -> set[TaskInstance]:
    """Return the tasks outside our scope that have ended, with no scheduler to record it. They hold no slot."""
    if tick.scope.is_everything:
        return set()
    others = list(tick.in_flight.attempts(ours=False))
    for dag_state in tick.in_flight.active_dags.values() if others else ():
        if any(active.ready and tick.scope.has_run(active.run) for active in dag_state.runs.values()):
            tick.wake_at(dag_state, tick.now + _LOOK_AT_OTHERS)  # nothing tells us when they end
    return {
        dag_state.runs[attempt.run].tasks[attempt.task_id, attempt.map_index]
        for dag_state, attempt in others
        if tick.executor.is_over(attempt.token)
    }


def _start(tick: Tick, grant: Grant) -> None:
    dag_state, active, task, worker = grant
    is_retry = task.try_number > task.tries_before and task.state != TaskState.UP_FOR_RESCHEDULE
    if is_retry:
        xcoms.forget(tick.tx, [task])
    active.start(task, tick.now)
    attempt = Attempt(
        run=task.run,
        task_id=task.task_id,
        map_index=task.map_index,
        try_number=task.try_number,
        token=tick.executor.new_token(),
        host=worker or tick.executor.host,
        start_date=tick.now,
    )
    dag_state.attempts[attempt.token] = attempt
    tick.opened.append(attempt)
    copies = active.count_copies(task)
    tick.workloads.append(
        make_workload(dag_state.dag.path, active.spec, active.run, task, attempt.token, worker, copies)
    )
    if not task.reason:  # or else it is the same start over again, after one that came to nothing
        tick.log_task("task_started", active.run, task, try_number=task.try_number, worker=worker)
