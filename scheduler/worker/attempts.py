"""The attempts that one worker has claimed: it starts and stops them, and stores their logs and outcomes."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from scheduler.executors.local import LocalExecutor
from scheduler.model.limits import REMOTE_LOG_BYTES
from scheduler.model.orders import Order, Outcome, Result
from scheduler.model.project import Project
from scheduler.model.records import Worker
from scheduler.runtime.stamps import stamp
from scheduler.store import logs, workers

_LACK_SECONDS = 60  # until a file that didn't load is tried again, though it hasn't changed


@dataclass
class _Attempt:
    order: Order  # with a token of this machine's own
    base: int  # where its output begins in the stored log, which a sensor's earlier pokes have written to
    stored: int = 0
    stopped_for: str | None = None


class Attempts:
    def __init__(self, project: Project, me: Worker, executor: LocalExecutor, log: Any) -> None:
        self._project, self._me, self._executor, self._log = project, me, executor, log
        self.running: dict[str, _Attempt] = {}
        self._lacking: dict[str, tuple[str, float]] = {}  # a file's stamp, and when to try it again

    def follow(self, tx: Connection) -> None:
        """Make what runs here what the database says should. So a claim whose answer was lost still runs, once."""
        claimed = workers.claimed(tx, self._me)
        for token, (stop, body) in claimed.items():
            if token not in self.running:
                order = replace(Order.from_json(body), token=self._executor.new_token())
                self.running[token] = _Attempt(order, (logs.span(tx, order.log) or (0, 0))[1])
                self._executor.start(order)
                self._note("task_started", order)
            if stop:
                order = self.running[token].order
                self._executor.stop(order.token, workers.stop_reason(tx, token, order))
        for token in self.running.keys() - claimed:
            self._executor.stop(self.running[token].order.token, "the scheduler has given the attempt up")

    def stop_all(self, reason: str) -> None:
        for attempt in self.running.values():
            if attempt.order.token not in self._executor.outcomes:
                attempt.stopped_for = attempt.stopped_for or reason
                self._executor.stop(attempt.order.token, reason)

    def store_logs(self, tx: Connection) -> None:
        for attempt in self.running.values():
            self._store_log(tx, attempt)

    def _store_log(self, tx: Connection, attempt: _Attempt, *, ended: bool = False) -> None:
        with suppress(FileNotFoundError), self._project.log_file(*attempt.order.log).open("rb") as file:
            start = file.seek(max(attempt.stored, os.fstat(file.fileno()).st_size - REMOTE_LOG_BYTES))
            if (data := file.read(REMOTE_LOG_BYTES)) or (ended and not start):  # an empty log is a log too
                logs.append(tx, attempt.order.log, attempt.base + start, data)
                attempt.stored = start + len(data)

    def report(self, tx: Connection) -> None:
        for token, attempt in list(self.running.items()):
            order = attempt.order
            if not (outcome := self._executor.outcomes.get(order.token)):
                continue
            self._store_log(tx, attempt, ended=True)
            if attempt.stopped_for and outcome.result == Result.FAILED and not outcome.called_back:
                outcome = replace(outcome, reason=attempt.stopped_for)
            if outcome.result == Result.NOT_STARTED and outcome.reason:
                outcome = self._lack(order, outcome.reason)
                workers.beat(tx, self._me)  # first, or the task would be sent straight back here
            if workers.report(tx, token, outcome):
                self._note("task_ended", order, result=outcome.result, reason=outcome.reason)
            else:
                self._note("result_refused", order, "warning", reason="the scheduler had given the attempt up")
            del self.running[token]
            self._executor.forget(order.token)
            with suppress(OSError):
                (path := self._project.log_file(*order.log)).unlink()
                if not any(other.order.run_id == order.run_id for other in self.running.values()):
                    path.parent.rmdir()

    def _lack(self, order: Order, error: str) -> Outcome:
        file = self._project.dags_folder / order.path
        reason = f"worker {self._me.name} can't run {order.path}: {error}"
        if not file.exists():
            reason = f"worker {self._me.name} lacks the DAG file {file}. Deploy the same DAG folder to every worker."
        self._lacking[order.path] = stamp(str(file)), time.monotonic() + _LACK_SECONDS
        self._me.lacks[order.path] = reason
        return Outcome(Result.NOT_STARTED, reason)

    def review_lacks(self) -> None:
        for path, (seen, until) in list(self._lacking.items()):
            if time.monotonic() > until or stamp(str(self._project.dags_folder / path)) != seen:
                del self._lacking[path], self._me.lacks[path]

    def _note(self, event: str, order: Order, level: str = "info", **details: object) -> None:
        about = order.log._asdict() | {"map_index": None if order.map_index < 0 else order.map_index} | details
        getattr(self._log, level)(event, **{name: value for name, value in about.items() if value is not None})
