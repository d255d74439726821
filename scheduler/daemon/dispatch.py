"""Step: give the free slots to ready tasks."""

from scheduler.daemon.passes import Pass
from scheduler.executors import Executor
from scheduler.model.records import Attempt, Task
from scheduler.model.states import TaskState
from scheduler.rules.board import DagBoard
from scheduler.rules.orders import make_order
from scheduler.rules.progress import Progress
from scheduler.store import xcoms


def dispatch(p: Pass, executor: Executor, board: DagBoard, progress: Progress, task: Task, worker: str | None) -> None:
    if task.try_number > task.tries_before and task.state != TaskState.UP_FOR_RESCHEDULE:
        xcoms.forget(p.tx, [task])  # of the try that failed
    progress.start(task, p.now)
    attempt = Attempt(
        run=task.run,
        task_id=task.task_id,
        map_index=task.map_index,
        try_number=task.try_number,
        token=executor.new_token(),
        host=worker or executor.host,
        start_date=p.now,
    )
    board.attempts[attempt.token] = attempt
    p.opened.append(attempt)
    copies = progress.count_copies(task)
    p.orders.append(make_order(board.dag.path, progress.spec, progress.run, task, attempt.token, worker, copies))
    if not task.reason:  # else it is the same start over again, after one that came to nothing
        p.note_task("task_started", progress.run, task, try_number=task.try_number, worker=worker)
