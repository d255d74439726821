"""Step: take in the outcomes of attempts that have ended."""

from dataclasses import replace

from scheduler.daemon.passes import Pass
from scheduler.model.orders import Outcome, Result
from scheduler.model.records import UNMAPPED
from scheduler.model.states import TaskState
from scheduler.rules.board import DagBoard


def record(p: Pass, board: DagBoard, token: str, outcome: Outcome) -> None:
    attempt = board.attempts.pop(token)
    progress = board.runs[attempt.run]
    task = progress.tasks[attempt.task_id, attempt.map_index]
    began = outcome.result != Result.NOT_STARTED
    if began and attempt.reason:
        outcome = replace(outcome, result=Result.FAILED_FOR_GOOD, reason=attempt.reason)
    repeated = task.reason == outcome.reason
    progress.finish(task, outcome, p.now)
    p.closed.append(attempt)

    details = {"task_id": task.task_id, "map_index": None if task.map_index == UNMAPPED else task.map_index}
    details |= {"try_number": attempt.try_number, "reason": outcome.reason}
    if not began:
        if not (repeated and outcome.reason):
            p.note_run("task_not_started", progress.run, "warning", **details)
        return
    attempt.state, attempt.reason, attempt.end_date = outcome.state, outcome.reason, outcome.ended_at or p.now
    seconds = round((attempt.end_date - attempt.start_date).total_seconds(), 3)
    level = "warning" if attempt.state == TaskState.FAILED else "info"
    p.note_run(
        "task_ended", progress.run, level, state=task.state, seconds=seconds, retry_at=task.not_before, **details
    )
