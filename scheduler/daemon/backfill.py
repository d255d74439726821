"""Step: advance each open backfill: refill its places, pause it if it can't go on, end it when it is done."""

from datetime import datetime
from itertools import islice

from scheduler.daemon.admit import next_queued, start_run, step_back, take_place
from scheduler.daemon.passes import POINTS_IN_A_PASS, RUNS_IN_A_PASS, Pass
from scheduler.model.instants import Window
from scheduler.model.records import Backfill, Run, new_run
from scheduler.model.states import OPEN_BACKFILL, BackfillState, PointOutcome, RunState, RunType
from scheduler.rules import holds
from scheduler.rules.board import DagBoard
from scheduler.rules.clearing import task_ids_of
from scheduler.rules.plan import Step, plan_point, windows_ahead
from scheduler.rules.timetable import timetable
from scheduler.store import backfills, runs, snapshots, tasks
from scheduler.store.backfills import Point


def advance_backfill(p: Pass, board: DagBoard, backfill: Backfill) -> None:
    if backfill.state not in OPEN_BACKFILL:
        if not board.paced(backfill.id):
            del board.backfills[backfill.id]
        return
    if backfill.state == BackfillState.QUEUED:
        backfills.change(p.tx, backfill, state=BackfillState.RUNNING)
        p.note("backfill_started", backfill_id=backfill.id, dag_id=backfill.dag_id, points=backfill.total)
    board.held_by.pop(backfill.id, None)
    if backfill.state == BackfillState.RUNNING and board.can_start and not holds.must_stop(board, backfill):
        _refill(p, board, backfill)

    if backfill.reached_all and not board.paced(backfill.id) and not _has_queued(p, board, backfill):
        failed = backfills.tally(p.tx, backfill.id)[RunState.FAILED]
        state, reason = (BackfillState.FAILED, f"{failed} run(s) failed") if failed else (BackfillState.SUCCESS, None)
        backfills.change(p.tx, backfill, state=state, reason=reason, ended_at=p.now)
        p.note("backfill_ended", backfill_id=backfill.id, dag_id=backfill.dag_id, state=state, reason=reason)
        return
    if backfill.state == BackfillState.RUNNING:
        if reason := holds.backfill_obstacle(board, backfill):
            backfills.change(p.tx, backfill, state=BackfillState.PAUSED, reason=reason)
            p.note("backfill_paused", "warning", backfill_id=backfill.id, dag_id=backfill.dag_id, reason=reason)
        elif (reason := holds.backfill_wait(board, backfill, p.pools, p.workers)) != backfill.reason:
            backfills.change(p.tx, backfill, reason=reason)
    # These would hold their places for good, and live runs may share those.
    for progress in [progress for progress in board.paced(backfill.id) if board.dead_end(progress)]:
        step_back(p, board, progress)
        p.wake_at(board, p.now)


def _has_queued(p: Pass, board: DagBoard, backfill: Backfill) -> bool:
    return backfill.id in board.queues and bool(runs.queue_opens_at(p.tx, backfill.dag_id, backfill.id))


def _refill(p: Pass, board: DagBoard, backfill: Backfill) -> None:
    runs_left, points_left = RUNS_IN_A_PASS, POINTS_IN_A_PASS
    while runs_left > 0 and points_left > 0:
        again = _point_to_retry(p, backfill)
        if (run := next_queued(p, board, backfill.id)) and not (again and again.start < run.logical_date):
            if not _take_turn(p, board, backfill, run.logical_date):
                return
            start_run(p, board, run)
            runs_left -= 1
            continue
        if backfill.reached_all or not _may_reach_further(board, backfill):
            return
        # Look as far as there are places, and further for as long as points are only passed over.
        ahead = max(min(board.free_places(backfill.id), runs_left), 1, 4 * (POINTS_IN_A_PASS - points_left))
        windows = [again] if again else list(islice(windows_ahead(backfill), min(ahead, points_left)))
        history = snapshots.history(p.tx, board.dag, windows)
        points, blocked = [], False
        for window in windows:
            step = plan_point(backfill, board.spec, window, history)
            blocked = not (runs_left and _may_reach_further(board, backfill))
            if step.runs and not blocked:
                blocked = _held_by_past(p, board, backfill, step) or not _take_turn(p, board, backfill, window.start)
            if blocked:
                break
            run = _start(p, board, backfill, step) if step.runs else step.run
            found = (run.run_id, run.state) if run else (None, RunState.SUCCESS)
            points.append(Point(window.start, step.outcome, *found))
            runs_left -= step.runs or bool(again)
            points_left -= not step.runs
        backfills.reach(p.tx, backfill, points)
        if blocked and runs_left:
            return
    p.wake_at(board, p.now)


def _point_to_retry(p: Pass, backfill: Backfill) -> Window | None:
    if backfill.retrying:
        for point in backfills.points(p.tx, backfill, PointOutcome.NOT_REACHED, 1):
            return timetable(backfill.schedule).window(point.logical_date)
        backfills.change(p.tx, backfill, retrying=False)
    return None


def _may_reach_further(board: DagBoard, backfill: Backfill) -> bool:
    """A point is decided when there is a place for it. Behind a run that waits on its past, the next would too."""
    own = board.paced(backfill.id)
    if any(progress.stuck for progress in own):
        return backfill.retrying  # which may be what it waits for
    return not own or board.free_places(backfill.id) > 0


def _take_turn(p: Pass, board: DagBoard, backfill: Backfill, logical_date: datetime) -> bool:
    """Take a place for one run, if the backfill's rate allows a start now."""
    if backfill.last_start and backfill.last_start > p.now:
        backfills.change(p.tx, backfill, last_start=p.now)  # the clock was set back
    if backfill.next_start and backfill.next_start > p.now:
        p.wake_at(board, backfill.next_start)
        return False
    if (taken := take_place(p, board, backfill.id, logical_date)) and backfill.start_gap:
        backfills.change(p.tx, backfill, last_start=p.now)
    return taken


def _held_by_past(p: Pass, board: DagBoard, backfill: Backfill, step: Step) -> bool:
    """Say whether the run could only wait. If so it is left as it is, so that a cancel costs no old success."""
    spec = board.spec
    wanted = spec.tasks.keys() & (task_ids_of(step.clear) or backfill.selected or spec.tasks)
    first = [name for name in wanted if wanted.isdisjoint(spec.tasks[name].upstream)]
    if not all(spec.tasks[name].depends_on_past for name in first):
        return False
    p.save_tasks(*board.runs.values())
    past = snapshots.past(p.tx, spec, step.window.start, first)
    if past and all(past.holds(spec.past_tasks(name)) for name in first):
        board.held_by[backfill.id] = past.run
    return backfill.id in board.held_by


def _start(p: Pass, board: DagBoard, backfill: Backfill, step: Step) -> Run:
    marks = {"run_type": RunType.BACKFILL, "backfill_id": backfill.id, "paced_by": backfill.id}
    if step.outcome == PointOutcome.CREATED:
        run = new_run(backfill.dag_id, RunType.BACKFILL, step.window)
        run.backfill_id = run.paced_by = backfill.id
        run.selected, run.conf = backfill.selected, backfill.conf or {}
    else:
        assert step.run
        run = step.run
        tasks.clear(p.tx, run, step.clear)
        # A run from an earlier schedule takes today's window, which is the one that was asked for.
        window = {"data_interval_start": step.window.start, "data_interval_end": step.window.end, "on_point": True}
        conf = run.conf if backfill.conf is None else backfill.conf
        runs.requeue(p.tx, run, conf=conf, selected=backfill.selected, **marks, **window)
        runs.note_window(p.tx, board.dag, step.window)
    start_run(p, board, run)
    return run
