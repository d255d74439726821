"""Step: carry each running run forward, and end those whose tasks have all ended."""

from scheduler.daemon.passes import Pass
from scheduler.model.records import Run
from scheduler.model.states import BackfillState, DagStatus, RunState, RunType
from scheduler.rules.board import DagBoard
from scheduler.rules.plan import unfilled
from scheduler.rules.progress import Progress
from scheduler.store import runs, snapshots, tasks

GONE = "its DAG is no longer in the DAG folder"


def settle_runs(p: Pass, board: DagBoard) -> None:
    if board.dag.status == DagStatus.GONE and p.only is None:
        runs.withdraw_scheduled(p.tx, board.dag)
        while board.queues:
            for run in runs.fail_queued(p.tx, board.dag.dag_id, board.queues.pop(), GONE, p.now, begun=False):
                p.note_run("run_ended", run, "warning", state=run.state, reason=GONE)
    # Oldest first, so that a run that depends on its past sees what this pass did to it.
    for progress in sorted(p.runs(board), key=lambda progress: progress.run.logical_date):
        settle(p, board, progress)


def settle(p: Pass, board: DagBoard, progress: Progress) -> None:
    today = board.spec if board.can_start else None
    if board.dag.status == DagStatus.GONE:
        progress.give_up(GONE, p.now)
    progress.advance(p.now, today)
    while progress.behind:
        p.save_tasks(*board.runs.values())
        if not progress.learn_past(snapshots.past(p.tx, progress), p.now, today):
            break
        progress.advance(p.now, today)
    run = progress.run
    if run.paced_by and board.backfills[run.paced_by].state == BackfillState.CANCELLED and board.dead_end(progress):
        progress.give_up("its backfill was cancelled while it waited on its past", p.now)
    p.wake_at(board, progress.wake_at)

    if ending := progress.ending():
        state, reason = ending
        p.save_tasks(progress)
        del board.runs[run.id]
        owed = run.owed and state == RunState.PARTIAL
        runs.change(p.tx, run, state=state, end_date=p.now, reason=reason, owed=False)
        p.note_run("run_ended", run, "warning" if state == RunState.FAILED else "info", state=state, reason=reason)
        if owed:
            queue_the_rest(p, board, run)


def queue_the_rest(p: Pass, board: DagBoard, run: Run) -> None:
    """Have the schedule run the tasks that a partial run left out."""
    states = tasks.states(p.tx, [run.id]).get(run.id, ())
    tasks.clear(p.tx, run, unfilled(board.spec, states, set(board.spec.tasks)))
    runs.requeue(p.tx, run, run_type=RunType.SCHEDULED, backfill_id=None, paced_by=None, selected=None, owed=True)
    board.queues.add(None)
