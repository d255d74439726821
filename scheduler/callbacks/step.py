"""Step: run the callbacks that no attempt could, each in a child process and at most once."""

from dataclasses import replace
from datetime import datetime, timedelta

from scheduler.callbacks import store as callbacks
from scheduler.common.codec import decode, encode
from scheduler.common.limits import CALLBACK_SECONDS
from scheduler.common.records import Callback
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import TaskInstance
from scheduler.core.model.states import DagStatus, Event
from scheduler.core.runs.active_run import ActiveRun
from scheduler.core.runs.dag_state import DagState
from scheduler.executors import Executor
from scheduler.workload import make_workload

_AT_ONCE = 8  # apart from the slots, so that word of a failure never waits behind work
_RETRY_DELAY = timedelta(seconds=10)  # when its file wouldn't load


def queue_callback(
    tick: Tick,
    dag_state: DagState,
    active: ActiveRun,
    task: TaskInstance | None,
    event: Event,
    reason: str | None,
    *,
    timed_out: bool = False,
) -> None:
    """Have the task's callback run, or with no task the DAG's, if it has one for this event."""
    run, spec = active.run, active.spec
    owner = spec.tasks[task.task_id] if task else spec
    if event in owner.callbacks:
        workload = make_workload(dag_state.dag.path, spec, run, task, token="")
        queue_workload(tick, replace(workload, reason=reason, timed_out=timed_out), event, run.paced_by)


def queue_workload(tick: Tick, workload: Workload, event: Event, backfill_id: int | None) -> None:
    body = encode(replace(workload, event=event, timeout=CALLBACK_SECONDS, expand=False, wait=None))
    tick.callbacks.append(Callback(dag_id=workload.dag_id, backfill_id=backfill_id, body=body, not_before=tick.now))


class Callbacks:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._some_may_wait = True  # false spares a query in each pass
        self.running: dict[str, Callback] = {}
        self.wake_at: datetime | None = None

    def load(self, tick: Tick) -> None:
        self.running = callbacks.running(tick.tx, tick.scope.backfill_id)
        for token, callback in self.running.items():
            self._executor.adopt(token, callback.host or "", CALLBACK_SECONDS)

    def step(self, tick: Tick, *, draining: bool) -> None:
        for token in self.running.keys() & tick.outcomes.keys():
            self._record(tick, self.running.pop(token), tick.outcomes[token])
        callbacks.insert(tick.tx, tick.callbacks)
        self.wake_at = None
        if not draining and (self._some_may_wait or tick.callbacks):
            self._start_waiting(tick)

    def _record(self, tick: Tick, callback: Callback, outcome: Outcome) -> None:
        workload = decode(Workload, callback.body)
        if outcome.result == Result.NOT_STARTED and _may_come_back(
            tick.in_flight.dags[callback.dag_id], workload, outcome
        ):
            again = tick.now + _RETRY_DELAY if outcome.reason else tick.now
            callbacks.change(tick.tx, callback, token=None, host=None, not_before=again)
            self._some_may_wait = True
            return
        callbacks.delete(tick.tx, callback)
        about = {"dag_id": workload.dag_id, "run_id": workload.run_id, "task_id": workload.task_id or None}
        if outcome.result == Result.SUCCESS:
            tick.log("callback_ran", "info", **about, on=workload.event, reason=outcome.reason)
        else:
            tick.log("callback_failed", "warning", **about, on=workload.event, reason=outcome.reason)

    def _start_waiting(self, tick: Tick) -> None:
        waiting = callbacks.waiting(tick.tx, tick.scope.backfill_id, _AT_ONCE + 1)
        self._some_may_wait = bool(waiting)
        for callback in waiting[: _AT_ONCE - len(self.running)]:
            if callback.not_before > tick.now:
                self.wake_at = callback.not_before
                break
            token = self._executor.new_token()
            callbacks.change(tick.tx, callback, token=token, host=self._executor.host)
            self.running[token] = callback
            dag, workload = tick.in_flight.dags[callback.dag_id].dag, decode(Workload, callback.body)
            if workload.dag_id != dag.dag_id or not workload.code_version:  # It has been renamed, or has no run yet.
                workload = replace(workload, dag_id=dag.dag_id, path=dag.path, code_version=dag.code_version)
            tick.workloads.append(replace(workload, token=token))


def _may_come_back(dag_state: DagState, workload: Workload, outcome: Outcome) -> bool:
    """Say whether a callback that couldn't be started is worth another try."""
    return not (
        outcome.reason and (dag_state.has_replaced(workload.code_version) or dag_state.dag.status == DagStatus.GONE)
    )
