"""Step: give the free slots to ready tasks."""

from scheduler.daemon.tick import Tick
from scheduler.executors import Executor
from scheduler.model.records import Attempt, TaskInstance
from scheduler.model.states import TaskState
from scheduler.rules.active_run import ActiveRun
from scheduler.rules.dag_state import DagState
from scheduler.rules.workloads import make_workload
from scheduler.store import xcoms


def dispatch(
    tick: Tick, executor: Executor, dag_state: DagState, active: ActiveRun, task: TaskInstance, worker: str | None
) -> None:
    if task.try_number > task.tries_before and task.state != TaskState.UP_FOR_RESCHEDULE:
        xcoms.forget(tick.tx, [task])  # of the try that failed
    active.start(task, tick.now)
    attempt = Attempt(
        run=task.run,
        task_id=task.task_id,
        map_index=task.map_index,
        try_number=task.try_number,
        token=executor.new_token(),
        host=worker or executor.host,
        start_date=tick.now,
    )
    dag_state.attempts[attempt.token] = attempt
    tick.opened.append(attempt)
    copies = active.count_copies(task)
    tick.workloads.append(
        make_workload(dag_state.dag.path, active.spec, active.run, task, attempt.token, worker, copies)
    )
    if not task.reason:  # else it is the same start over again, after one that came to nothing
        tick.log_task("task_started", active.run, task, try_number=task.try_number, worker=worker)
