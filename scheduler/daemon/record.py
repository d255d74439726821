"""Step: take in the outcomes of attempts that have ended."""

from functools import partial

from scheduler.daemon.callbacks import call_back
from scheduler.daemon.passes import Pass
from scheduler.model.orders import Outcome, Result
from scheduler.model.states import Event, TaskState
from scheduler.rules.board import DagBoard

_EVENTS = {
    TaskState.FAILED: Event.FAILURE,
    TaskState.UP_FOR_RETRY: Event.RETRY,
    TaskState.SUCCESS: Event.SUCCESS,
    TaskState.SKIPPED: Event.SKIPPED,
}


def record(p: Pass, board: DagBoard, token: str, outcome: Outcome) -> None:
    attempt = board.attempts.pop(token)
    progress = board.runs[attempt.run]
    task = progress.tasks[attempt.task_id, attempt.map_index]
    # A setup that got through before its run was stopped has made its resource, and its teardown must know.
    is_done_setup = outcome.result == Result.SUCCESS and task.task_id in progress.spec.teardowns_of
    if attempt.reason and not (is_done_setup and attempt.reason == progress.run.reason):
        result = Result.SUCCESS if attempt.state == TaskState.SUCCESS else Result.FAILED_FOR_GOOD
        outcome = Outcome(result, attempt.reason, outcome.ended_at, called_back=outcome.called_back)
    repeated = task.reason == outcome.reason
    progress.finish(task, outcome, attempt.start_date, p.now)
    p.closed.append(attempt)
    if outcome.xcoms:
        p.pushed.append((attempt, outcome))

    note = partial(p.note_task, run=progress.run, task=task, try_number=attempt.try_number, reason=outcome.reason)
    if outcome.result == Result.EXPANDED:
        note("task_expanded", copies=outcome.copies)
    elif outcome.result == Result.RESCHEDULED:
        note("task_rescheduled", until=outcome.again_at, waits_for=outcome.waits_for)
    elif outcome.result == Result.NOT_STARTED:
        if not (repeated and outcome.reason):
            note("task_not_started", level="warning")
    else:
        attempt.state, attempt.reason, attempt.end_date = outcome.state, outcome.reason, outcome.ended_at or p.now
        seconds = round((attempt.end_date - attempt.start_date).total_seconds(), 3)
        level = "warning" if attempt.state == TaskState.FAILED else "info"
        note("task_ended", level=level, state=task.state, seconds=seconds, retry_at=task.not_before)
        if not outcome.called_back and (event := _EVENTS.get(task.state)):
            call_back(p, board, progress, task, event, outcome.reason, timed_out=outcome.timed_out)
