"""Step: create the scheduled runs that are due, and start live runs under the DAG's own cap."""

import shlex

from scheduler.daemon.admit import next_queued, start_run, take_place
from scheduler.daemon.passes import POINTS_IN_A_PASS, RUNS_IN_A_PASS, Pass
from scheduler.daemon.settle import queue_the_rest
from scheduler.model.instants import TICK, Window
from scheduler.model.records import new_run
from scheduler.model.states import OPEN_RUN, RunState, RunType
from scheduler.rules.board import DagBoard
from scheduler.rules.schedule import cursor_after, next_window
from scheduler.rules.timetable import timetable
from scheduler.store import dags, runs


def start_live_runs(p: Pass, board: DagBoard) -> None:
    for _ in range(RUNS_IN_A_PASS):
        if not (board.dag.is_paused or _queue_due_run(p, board)):
            break
        run = next_queued(p, board, None)
        if not (run and take_place(p, board, None, run.logical_date)):
            return
        start_run(p, board, run)
    p.wake_at(board, p.now)


def _queue_due_run(p: Pass, board: DagBoard) -> bool:
    """Move the schedule on until one run of its own is queued. Return false if that takes another pass."""
    dag = board.dag
    for _ in range(POINTS_IN_A_PASS // 5):
        found = next_window(dag, board.spec, p.now)
        if not found or found.window.end > p.now:
            p.wake_at(board, found.window.end if found else None)
            return True
        if None in board.queues and runs.queued_by_schedule(p.tx, dag.dag_id):
            return True
        if found.skipped:
            _tell_skipped(p, board, found.skipped)
        window, cursor = found.window, cursor_after(board.spec, found.window)
        if not (run := runs.at(p.tx, dag.dag_id, window.start)):
            runs.insert(p.tx, dag, new_run(dag.dag_id, RunType.SCHEDULED, window))
            board.queues.add(None)
        else:
            if run.on_point and run.data_interval_end > window.start and board.spec.schedule.span is None:
                cursor = run.data_interval_end  # an earlier schedule's window may end elsewhere than today's
            elif not run.on_point and board.spec.schedule.repeats:
                reason = "the point has a manual run from before it was one, which had another window"
                p.note_run("window_passed_over", run, "warning", reason=reason)
            if run.state == RunState.PARTIAL:
                queue_the_rest(p, board, run)
            elif run.state in OPEN_RUN and run.selected is not None:
                runs.change(p.tx, board.runs[run.id].run if run.id in board.runs else run, owed=True)
        dags.change(p.tx, dag, cursor=cursor)
    return False


def _tell_skipped(p: Pass, board: DagBoard, skipped: Window) -> None:
    points = timetable(board.spec.schedule)
    first, last = points.floor(skipped.start), points.before(skipped.end)
    command = ["minisched", "backfill", "create", "--dag-id", board.dag.dag_id]
    command += ["--from-date", first.isoformat(), "--to-date", last.isoformat()]
    p.note(
        "windows_skipped",
        "warning",
        dag_id=board.dag.dag_id,
        count=points.count(first, skipped.end - TICK, 10**7),
        reason="they closed before its catchup_window" if board.spec.catchup else "catchup is off",
        to_fill_them=shlex.join(command),
    )
