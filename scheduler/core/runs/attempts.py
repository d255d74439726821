"""Steps: give the free slots to ready tasks, and take in the outcomes of attempts that have ended."""

from dataclasses import replace
from datetime import timedelta

from scheduler.assets.step import emit_asset_events
from scheduler.callbacks.step import queue_callback
from scheduler.common.alerts import HeldUp
from scheduler.common.project import Settings
from scheduler.common.workloads import Outcome, Result
from scheduler.core.backfills.blockers import shortage
from scheduler.core.engine.quarantine import blame
from scheduler.core.engine.tick import Level, Tick
from scheduler.core.model.records import Attempt, TaskInstance
from scheduler.core.model.spec import DagSpec, Json
from scheduler.core.model.states import MID_TRY, Event, Stop, TaskState
from scheduler.core.runs.advance import stop_run
from scheduler.core.runs.dag_state import DagState
from scheduler.core.runs.slots import Grant, Slots
from scheduler.core.windows import changes
from scheduler.store import xcoms
from scheduler.waiting.step import start_trigger
from scheduler.workload import make_workload

_LOOK_AT_OTHERS = timedelta(seconds=1)
_EVENTS = {
    TaskState.FAILED: Event.FAILURE,
    TaskState.UP_FOR_RETRY: Event.RETRY,
    TaskState.SUCCESS: Event.SUCCESS,
    TaskState.SKIPPED: Event.SKIPPED,
}


def start_tasks(tick: Tick, settings: Settings) -> None:
    in_flight = tick.in_flight
    _warn_of_shortages(tick)
    # A DAG in quarantine was loaded but not advanced, so none of its tasks is ready.
    dag_states = in_flight.active_dags.values()
    slots = Slots(dag_states, settings, in_flight.pools, in_flight.workers, tick.scope, _ended_unrecorded(tick))
    for grant in slots.deal(tick.turns):
        with blame(grant.dag_state):
            _start(tick, grant)
    for active, task, jam in slots.jams():
        if tick.is_news(active.run.dag_id, jam.pool, jam.first[1].run_id if jam.pool else None):
            tick.log("dag_warning", "warning", dag_id=active.run.dag_id, task_id=task.task_id, warning=jam)
            tick.troubles.append(HeldUp(active.run.dag_id, task.name, jam))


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
    over = ((dag_state, attempt) for dag_state, attempt in others if tick.executor.is_over(attempt.token))
    return {dag_state.runs[attempt.run].tasks[attempt.key] for dag_state, attempt in over}


def _start(tick: Tick, grant: Grant) -> None:
    dag_state, active, task, worker, may_sleep = grant
    is_retry = task.try_number > task.tries_before and task.state not in MID_TRY
    if is_retry:
        xcoms.forget(tick.tx, [task])
    ready_at, waited_for = active.waited(task)
    active.start(task, tick.now)
    key: Json = {"run": task.run, "task_id": task.task_id, "map_index": task.map_index, "try_number": task.try_number}
    attempt = Attempt(**key, token=tick.executor.new_token(), host=worker or tick.executor.host, start_date=tick.now)
    attempt.code_version, attempt.run_began = active.run.code_version, active.run.start_date
    attempt.ready_at, attempt.waited_for = ready_at, waited_for
    dag_state.attempts[attempt.token] = attempt
    tick.opened.append(attempt)
    copies = active.copies_of(task)
    workload = make_workload(dag_state.dag.path, active.spec, active.run, task, attempt.token, worker, copies)
    if not may_sleep or (task.wait and task.wait.is_deferral):
        waited = (tick.now - (task.start_date or tick.now)).total_seconds()
        workload = replace(workload, may_sleep=may_sleep, waited=waited if task.wait and task.wait.is_deferral else 0)
    tick.workloads.append(workload)
    if not task.reason:  # or else it is the same start over again, after one that came to nothing
        tick.log_task("task_started", active.run, task, try_number=task.try_number, worker=worker)


def record_outcomes(tick: Tick) -> None:
    tick.outcomes = dict(tick.executor.outcomes)
    recorded = []
    for dag_id, dag_state in tick.in_flight.active_dags.items() if tick.outcomes else ():
        for token in [token for token in tick.outcomes if token in dag_state.attempts]:
            attempt = dag_state.attempts[token]
            if dag_id in tick.skipped:
                del tick.outcomes[token]
            elif tick.scope.has_run(dag_state.runs[attempt.run].run):
                tick.due.add(dag_id)
                with blame(dag_state):
                    recorded.append((attempt, _take_in(tick, dag_state, attempt, tick.outcomes[token])))
    xcoms.store(tick.tx, recorded, tick.now)


def _take_in(tick: Tick, dag_state: DagState, attempt: Attempt, outcome: Outcome) -> Outcome:
    """Return the outcome as it counts. One that leaves a trigger to run ends nothing, even if it was to be stopped."""
    active = dag_state.runs[attempt.run]
    task, counted = active.tasks[attempt.key], _after_stop(active.spec, attempt, outcome)
    active.name_copy(task, outcome)
    wait = outcome.wait if outcome.result == Result.RESCHEDULED else task.wait
    if wait and wait.trigger:
        if not task.has_trigger:
            tick.log_task("task_deferred", active.run, task, try_number=attempt.try_number, waits_for=wait.words)
        active.defer(task, wait)
        start_trigger(tick, dag_state, attempt)
    else:
        _record(tick, dag_state, attempt, counted)
    return counted


def _after_stop(spec: DagSpec, attempt: Attempt, outcome: Outcome) -> Outcome:
    """An attempt that was to be stopped ends as was asked, whatever became of its process."""
    if not attempt.stop:
        return outcome
    # A setup that got through before its run was stopped has made its resource, and its teardown must know.
    if attempt.stop == Stop.RUN_STOPPED and outcome.result == Result.SUCCESS and attempt.task_id in spec.teardowns_of:
        return outcome
    result = Result.SUCCESS if attempt.stop == Stop.MARKED_SUCCESS else Result.FAILED_FOR_GOOD
    return Outcome(result, attempt.reason, outcome.ended_at, called_back=outcome.called_back)


def _record(tick: Tick, dag_state: DagState, attempt: Attempt, outcome: Outcome) -> None:
    del dag_state.attempts[attempt.token]
    active = dag_state.runs[attempt.run]
    task = active.tasks[attempt.key]
    same_trouble_again = outcome.reason and outcome.reason == task.reason
    if outcome.result == Result.NOT_STARTED and same_trouble_again and dag_state.has_replaced(attempt.code_version):
        # No edit can mend an old version, so the task can't wait for one. It has its retries, as the trouble may pass.
        outcome = Outcome(Result.FAILED, f"its version no longer loads, so clear it: {outcome.reason}")
    active.finish(task, outcome, attempt.start_date, tick.now)
    tick.closed.append(attempt)

    def log(event: str, level: Level = "info", **details: object) -> None:
        tick.log_task(event, active.run, task, level, try_number=attempt.try_number, reason=outcome.reason, **details)

    if outcome.result == Result.EXPANDED:
        log("task_expanded", copies=outcome.copies)
    elif outcome.result == Result.RESCHEDULED:
        if outcome.again_at or not (outcome.wait and outcome.wait.event):
            log("task_rescheduled", until=outcome.again_at, waits_for=task.waits_for)
    elif outcome.result == Result.NOT_STARTED:
        if not same_trouble_again:
            log("task_not_started", "warning")
    else:
        tick.ended.add(task)
        attempt.state = outcome.state
        attempt.reason = outcome.reason
        attempt.imports = outcome.imports
        attempt.end_date = outcome.ended_at or tick.now
        seconds = round((attempt.end_date - attempt.start_date).total_seconds(), 3)
        level: Level = "warning" if attempt.state == TaskState.FAILED else "info"
        log("task_ended", level, state=task.state, seconds=seconds, retry_at=task.not_before)
        if outcome.changed_file and attempt.state != TaskState.FAILED:
            changes.note_changed_file(tick.lineage, active.run, task.task_id, outcome.changed_file)
        if task.state == TaskState.SUCCESS:
            emit_asset_events(tick, active, task, outcome)
        if not outcome.called_back and task.state in _EVENTS:
            event = _EVENTS[task.state]
            queue_callback(tick, dag_state, active, task, event, outcome.reason, timed_out=outcome.timed_out)
        if task.state == TaskState.FAILED and active.spec.fail_fast and not active.run.stopping:
            stop_run(tick, dag_state, active, f"{task.task_id} failed, and the DAG has fail_fast: {outcome.reason}")
