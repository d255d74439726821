"""Steps: look at the runs that tasks wait for, and keep each deferred task's trigger running somewhere.

A trigger counts as its task's running attempt, so it is stored, stopped and handed to a worker as any other is. But it
takes no slot, and may be started any number of times: whenever it ends without an event, it is simply started again.
"""

from dataclasses import replace
from functools import partial

from scheduler.common.records import WORKER_PREFIX
from scheduler.common.workloads import Workload
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import Attempt
from scheduler.core.runs.active_run import ActiveRun
from scheduler.core.runs.dag_state import DagState
from scheduler.executors.worker_slots import serving
from scheduler.waiting.runs import look
from scheduler.workload import make_workload


def look_at_awaited_runs(tick: Tick, active: ActiveRun) -> None:
    while active.to_look:
        task = active.to_look.pop()
        awaited = active.sensing[task]
        tick.in_flight.awaited.add(awaited.dag_id)
        upstream = tick.in_flight.dags.get(awaited.dag_id)
        active.learn(task, look(tick.tx, awaited, upstream.plans.values() if upstream else (), lambda: tick.lineage))


def wake_sensors(tick: Tick) -> None:
    """This comes when all of a pass is stored. The tasks whose runs have moved in it look again in the next."""
    if tick.in_flight.awaited.isdisjoint(tick.moved):
        return
    for dag_state in tick.in_flight.active_dags.values():
        for active in dag_state.runs.values():
            for task, awaited in active.sensing.items():
                if (spans := tick.moved.get(awaited.dag_id)) and any(date in spans for date in awaited.dates):
                    active.to_look.add(task)
                    tick.wake_at(dag_state, tick.now)


def place(tick: Tick, queue: str, path: str, last: str | None) -> str | None:
    """Return where a trigger is to run: where it or its task last did, if that can be."""
    if tick.in_flight.workers is None:
        return tick.executor.host
    able = [worker.name for worker in serving(tick.in_flight.workers, queue) if path not in worker.lacks]
    return last if last in able else next(iter(able), None)


def start_trigger(tick: Tick, dag_state: DagState, ended: Attempt) -> None:
    """Put a new attempt in the place of one that has ended. With no worker for it, it has no host yet."""
    host = _place(tick, dag_state, ended)
    attempt = replace(ended, token=tick.executor.new_token(), host=host or "")
    del dag_state.attempts[ended.token]
    dag_state.attempts[attempt.token] = attempt
    tick.closed.append(ended)
    tick.opened.append(attempt)
    if host:
        tick.workloads.append(_workload(dag_state, attempt))
        tick.stops += [attempt] if attempt.stop else ()
    else:
        dag_state.unplaced.append(attempt)


def place_triggers(tick: Tick, dag_state: DagState) -> None:
    unplaced, dag_state.unplaced = dag_state.unplaced, []
    for attempt in unplaced:
        if tick.scope.has_run(dag_state.runs[attempt.run].run) and _place(tick, dag_state, attempt):
            start_trigger(tick, dag_state, attempt)
        else:
            dag_state.unplaced.append(attempt)


def adopt_trigger(tick: Tick, dag_state: DagState, attempt: Attempt) -> None:
    if attempt.host.startswith(WORKER_PREFIX):
        tick.executor.adopt(attempt.token, attempt.host, None)
    elif attempt.host:
        tick.executor.adopt_trigger(attempt.token, partial(_workload, dag_state, attempt))


def _place(tick: Tick, dag_state: DagState, attempt: Attempt) -> str | None:
    return place(tick, dag_state.runs[attempt.run].spec.tasks[attempt.task_id].queue, dag_state.dag.path, attempt.host)


def _workload(dag_state: DagState, attempt: Attempt) -> Workload:
    active, worker = dag_state.runs[attempt.run], attempt.host if attempt.host.startswith(WORKER_PREFIX) else None
    return make_workload(dag_state.dag.path, active.spec, active.run, active.tasks[attempt.key], attempt.token, worker)
