"""Step: take in the outcomes of attempts that have ended."""

from functools import partial

from scheduler.daemon.steps.callbacks import call_back
from scheduler.daemon.tick import Tick
from scheduler.model.states import Event, TaskState
from scheduler.model.workloads import Outcome, Result
from scheduler.rules.dag_state import DagState

_EVENTS = {
    TaskState.FAILED: Event.FAILURE,
    TaskState.UP_FOR_RETRY: Event.RETRY,
    TaskState.SUCCESS: Event.SUCCESS,
    TaskState.SKIPPED: Event.SKIPPED,
}


def record(tick: Tick, dag_state: DagState, token: str, outcome: Outcome) -> None:
    attempt = dag_state.attempts.pop(token)
    active = dag_state.runs[attempt.run]
    task = active.tasks[attempt.task_id, attempt.map_index]
    # A setup that got through before its run was stopped has made its resource, and its teardown must know.
    is_done_setup = outcome.result == Result.SUCCESS and task.task_id in active.spec.teardowns_of
    if attempt.reason and not (is_done_setup and attempt.reason == active.run.reason):
        result = Result.SUCCESS if attempt.state == TaskState.SUCCESS else Result.FAILED_FOR_GOOD
        outcome = Outcome(result, attempt.reason, outcome.ended_at, called_back=outcome.called_back)
    repeated = task.reason == outcome.reason
    active.finish(task, outcome, attempt.start_date, tick.now)
    tick.closed.append(attempt)
    if outcome.xcoms:
        tick.pushed.append((attempt, outcome))

    note = partial(tick.log_task, run=active.run, task=task, try_number=attempt.try_number, reason=outcome.reason)
    if outcome.result == Result.EXPANDED:
        note("task_expanded", copies=outcome.copies)
    elif outcome.result == Result.RESCHEDULED:
        note("task_rescheduled", until=outcome.again_at, waits_for=outcome.waits_for)
    elif outcome.result == Result.NOT_STARTED:
        if not (repeated and outcome.reason):
            note("task_not_started", level="warning")
    else:
        attempt.state, attempt.reason, attempt.end_date = outcome.state, outcome.reason, outcome.ended_at or tick.now
        seconds = round((attempt.end_date - attempt.start_date).total_seconds(), 3)
        level = "warning" if attempt.state == TaskState.FAILED else "info"
        note("task_ended", level=level, state=task.state, seconds=seconds, retry_at=task.not_before)
        if not outcome.called_back and (event := _EVENTS.get(task.state)):
            call_back(tick, dag_state, active, task, event, outcome.reason, timed_out=outcome.timed_out)
