"""Step: carry each running run forward, and end those whose tasks have all ended."""

from datetime import timedelta

from scheduler.daemon.callbacks import call_back
from scheduler.daemon.passes import Pass
from scheduler.model.limits import SETTLE_SECONDS
from scheduler.model.records import Run
from scheduler.model.states import BackfillState, DagStatus, Event, RunState, RunType, TaskState
from scheduler.rules import clearing
from scheduler.rules.board import DagBoard
from scheduler.rules.holds import CANCELLED_WHILE_STUCK, clear_command
from scheduler.rules.progress import Progress
from scheduler.store import backfills, dags, runs, snapshots, tasks

GONE = "its DAG is no longer in the DAG folder"


def await_settled_file(p: Pass, board: DagBoard) -> None:
    """Let a DAG go on once its file has stood unchanged for long enough."""
    if not (until := board.dag.settles_at):
        return
    if p.now < until <= p.now + timedelta(seconds=SETTLE_SECONDS):
        p.wake_at(board, until)
    elif until > p.now:
        dags.change(p.tx, board.dag, settles_at=p.now + timedelta(seconds=SETTLE_SECONDS))  # the clock was set back
        p.wake_at(board, board.dag.settles_at)
    elif not board.unread:
        dags.change(p.tx, board.dag, settles_at=None)


def settle_runs(p: Pass, board: DagBoard) -> None:
    if board.dag.status == DagStatus.GONE and p.only is None:
        runs.withdraw_scheduled(p.tx, board.dag)
        while board.queues:
            for run in runs.fail_queued(p.tx, board.dag.dag_id, board.queues.pop(), GONE, p.now, begun=False):
                p.note_run("run_ended", run, "warning", state=run.state, reason=GONE)
    # Oldest first, so that a run that depends on its past sees what this pass did to it.
    for progress in sorted(p.runs(board), key=lambda progress: progress.run.logical_date):
        if progress.may_change or progress.spec.run_timeout or board.dag.status == DagStatus.GONE:
            settle(p, board, progress)


def settle(p: Pass, board: DagBoard, progress: Progress) -> None:
    if board.dag.status == DagStatus.GONE:
        progress.give_up(GONE, p.now)
    _stop_if_doomed(p, board, progress)
    snapshots.advance(p.tx, board, progress, p.now, lambda: p.save_tasks(*board.runs.values()))
    run = progress.run
    if cause := board.dead_end(progress):
        if run.paced_by and board.backfills[run.paced_by].state == BackfillState.CANCELLED:
            runs.change(p.tx, run, reason=CANCELLED_WHILE_STUCK)
            return settle(p, board, progress)
        elif not run.paced_by and p.is_news(run.id, cause.id, cause.clear_number):
            p.note_run("run_stuck", run, "warning", waits_for=cause.run_id, to_mend_it=clear_command(cause))
    if progress.added:
        p.save_tasks(progress)
    p.wake_at(board, progress.wake_at)

    if ending := progress.ending():
        state, reason = ending
        p.save_tasks(progress)
        del board.runs[run.id]
        owed = run.owed and state == RunState.PARTIAL
        runs.change(p.tx, run, state=state, end_date=p.now, reason=reason, owed=False)
        p.note_run("run_ended", run, "warning" if state == RunState.FAILED else "info", state=state, reason=reason)
        if state == RunState.FAILED and run.paced_by:
            backfills.change(p.tx, backfill := board.backfills[run.paced_by], failures=backfill.failures + 1)
        if state != RunState.PARTIAL:
            call_back(p, board, progress, None, Event.FAILURE if state == RunState.FAILED else Event.SUCCESS, reason)
        if owed:
            queue_the_rest(p, board, run)


def _stop_if_doomed(p: Pass, board: DagBoard, progress: Progress) -> None:
    run, limit = progress.run, progress.spec.run_timeout
    if limit and run.start_date and not run.reason and not progress.ending():
        if (deadline := run.start_date + timedelta(seconds=limit)) > p.now:
            p.wake_at(board, deadline)
        else:
            reason = f"timed out: the run went past its dagrun_timeout of {limit:g} seconds"
            runs.stop(p.tx, run, reason)
            for attempt in board.attempts.values():
                if attempt.run == run.id and attempt.task_id not in progress.spec.teardowns:
                    attempt.reason, attempt.state = reason, TaskState.FAILED
                    p.stops.append(attempt)
    if run.reason:
        progress.give_up(run.reason, p.now, spare=progress.spec.teardowns)


def queue_the_rest(p: Pass, board: DagBoard, run: Run) -> None:
    """Have the schedule run the tasks that a partial run left out."""
    states = tasks.states(p.tx, [run.id]).get(run.id, {})
    rest = clearing.left_out(board.spec, states, set(board.spec.tasks))
    tasks.clear(p.tx, run, clearing.widen(board.spec, states, rest))
    runs.requeue(p.tx, run, run_type=RunType.SCHEDULED, backfill_id=None, paced_by=None, selected=None, owed=True)
    board.queues.add(None)
