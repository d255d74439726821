"""Step: run the callbacks that no attempt could, each in a child process and at most once."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from scheduler.daemon.passes import Pass
from scheduler.executors import Executor
from scheduler.model.limits import CALLBACK_SECONDS
from scheduler.model.orders import Order, Outcome, Result
from scheduler.model.records import Callback, Task
from scheduler.model.spec import to_json
from scheduler.model.states import DagStatus, Event
from scheduler.rules.board import DagBoard
from scheduler.rules.orders import make_order
from scheduler.rules.progress import Progress
from scheduler.store import callbacks

_AT_ONCE = 8  # apart from the slots, so that word of a failure never waits behind work
_AGAIN = timedelta(seconds=10)  # when its file wouldn't load


def call_back(
    p: Pass,
    board: DagBoard,
    progress: Progress,
    task: Task | None,
    event: Event,
    reason: str | None,
    *,
    timed_out: bool = False,
) -> None:
    run, spec = progress.run, progress.spec
    if event in (spec.tasks[task.task_id] if task else spec).callbacks:
        order = make_order(board.dag.path, spec, run, task, "")
        body = to_json(
            replace(order, event=event, reason=reason, timed_out=timed_out, timeout=CALLBACK_SECONDS, expand=False)
        )
        p.callbacks.append(Callback(dag_id=run.dag_id, backfill_id=run.paced_by, body=body, not_before=p.now))


def _may_come_back(board: DagBoard, callback: Callback) -> bool:
    """Say whether a callback that couldn't be started is worth another try."""
    task_id = callback.body["task_id"]
    if board.can_start and task_id:
        return task_id in board.spec.tasks
    return board.dag.status != DagStatus.GONE


class Callbacks:
    def __init__(self, executor: Executor, only: int | None) -> None:
        self._executor, self._only = executor, only
        self.running: dict[str, Callback] = {}
        self.wake_at: datetime | None = None
        self._may_wait = True

    def load(self, p: Pass) -> None:
        self.running = callbacks.running(p.tx, self._only)
        for token, callback in self.running.items():
            self._executor.adopt(token, callback.host or "", CALLBACK_SECONDS)

    def step(self, p: Pass, boards: Mapping[str, DagBoard], outcomes: Mapping[str, Outcome], *, draining: bool) -> None:
        for token in self.running.keys() & outcomes.keys():
            callback, outcome = self.running.pop(token), outcomes[token]
            if outcome.result == Result.NOT_STARTED and _may_come_back(boards[callback.dag_id], callback):
                again = p.now + _AGAIN if outcome.reason else p.now
                callbacks.change(p.tx, callback, token=None, host=None, not_before=again)
                self._may_wait = True
                continue
            callbacks.delete(p.tx, callback)
            about = {name: callback.body[name] or None for name in ("dag_id", "run_id", "task_id")}
            good = outcome.result == Result.SUCCESS
            event, level = ("callback_ran", "info") if good else ("callback_failed", "warning")
            p.note(event, level, **about, on=callback.body["event"], reason=outcome.reason)
        callbacks.insert(p.tx, p.callbacks)
        self.wake_at = None
        if draining or not (self._may_wait or p.callbacks):
            return
        waiting = callbacks.waiting(p.tx, self._only, _AT_ONCE + 1)
        self._may_wait = bool(waiting)
        for callback in waiting[: _AT_ONCE - len(self.running)]:
            if callback.not_before > p.now:
                self.wake_at = callback.not_before
                break
            token = self._executor.new_token()
            callbacks.change(p.tx, callback, token=token, host=self._executor.host)
            self.running[token] = callback
            p.orders.append(Order.from_json(callback.body | {"token": token, "path": boards[callback.dag_id].dag.path}))
