"""Step: run the callbacks that no attempt could, each in a child process and at most once."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from scheduler.daemon.tick import Tick
from scheduler.executors import Executor
from scheduler.model.codec import decode, encode
from scheduler.model.limits import CALLBACK_SECONDS
from scheduler.model.records import Callback, TaskInstance
from scheduler.model.states import DagStatus, Event
from scheduler.model.workloads import Outcome, Result, Workload
from scheduler.rules.active_run import ActiveRun
from scheduler.rules.dag_state import DagState
from scheduler.rules.workloads import make_workload
from scheduler.store import callbacks

_AT_ONCE = 8  # apart from the slots, so that word of a failure never waits behind work
_AGAIN = timedelta(seconds=10)  # when its file wouldn't load


def call_back(
    tick: Tick,
    dag_state: DagState,
    active: ActiveRun,
    task: TaskInstance | None,
    event: Event,
    reason: str | None,
    *,
    timed_out: bool = False,
) -> None:
    run, spec = active.run, active.spec
    if event in (spec.tasks[task.task_id] if task else spec).callbacks:
        workload = make_workload(dag_state.dag.path, spec, run, task, "")
        body = encode(
            replace(workload, event=event, reason=reason, timed_out=timed_out, timeout=CALLBACK_SECONDS, expand=False)
        )
        tick.callbacks.append(Callback(dag_id=run.dag_id, backfill_id=run.paced_by, body=body, not_before=tick.now))


def _may_come_back(dag_state: DagState, callback: Callback) -> bool:
    """Say whether a callback that couldn't be started is worth another try."""
    task_id = callback.body["task_id"]
    if dag_state.can_start and task_id:
        return task_id in dag_state.spec.tasks
    return dag_state.dag.status != DagStatus.GONE


class Callbacks:
    def __init__(self, executor: Executor, only: int | None) -> None:
        self._executor, self._only = executor, only
        self.running: dict[str, Callback] = {}
        self.wake_at: datetime | None = None
        self._may_wait = True

    def load(self, tick: Tick) -> None:
        self.running = callbacks.running(tick.tx, self._only)
        for token, callback in self.running.items():
            self._executor.adopt(token, callback.host or "", CALLBACK_SECONDS)

    def step(
        self, tick: Tick, dag_states: Mapping[str, DagState], outcomes: Mapping[str, Outcome], *, draining: bool
    ) -> None:
        for token in self.running.keys() & outcomes.keys():
            callback, outcome = self.running.pop(token), outcomes[token]
            if outcome.result == Result.NOT_STARTED and _may_come_back(dag_states[callback.dag_id], callback):
                again = tick.now + _AGAIN if outcome.reason else tick.now
                callbacks.change(tick.tx, callback, token=None, host=None, not_before=again)
                self._may_wait = True
                continue
            callbacks.delete(tick.tx, callback)
            about = {name: callback.body[name] or None for name in ("dag_id", "run_id", "task_id")}
            good = outcome.result == Result.SUCCESS
            event, level = ("callback_ran", "info") if good else ("callback_failed", "warning")
            tick.note(event, level, **about, on=callback.body["event"], reason=outcome.reason)
        callbacks.insert(tick.tx, tick.callbacks)
        self.wake_at = None
        if draining or not (self._may_wait or tick.callbacks):
            return
        waiting = callbacks.waiting(tick.tx, self._only, _AT_ONCE + 1)
        self._may_wait = bool(waiting)
        for callback in waiting[: _AT_ONCE - len(self.running)]:
            if callback.not_before > tick.now:
                self.wake_at = callback.not_before
                break
            token = self._executor.new_token()
            callbacks.change(tick.tx, callback, token=token, host=self._executor.host)
            self.running[token] = callback
            tick.workloads.append(
                decode(Workload, callback.body | {"token": token, "path": dag_states[callback.dag_id].dag.path})
            )
