"""The attempts that one worker has claimed: it starts and stops them, and stores their logs and outcomes."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from scheduler.executors.local import LocalExecutor
from scheduler.model.codec import decode
from scheduler.model.limits import REMOTE_LOG_BYTES
from scheduler.model.project import Project
from scheduler.model.records import Worker
from scheduler.model.workloads import Outcome, Result, Workload
from scheduler.process.fingerprints import fingerprint
from scheduler.store import logs, workers

_LACK_SECONDS = 60  # until a file that didn't load is tried again, though it hasn't changed


@dataclass
class _Attempt:
    workload: Workload  # with a token of this machine's own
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
                workload = replace(decode(Workload, body), token=self._executor.new_token())
                self.running[token] = _Attempt(workload, (logs.span(tx, workload.log) or (0, 0))[1])
                self._executor.start(workload)
                self._note("task_started", workload)
            if stop:
                workload = self.running[token].workload
                self._executor.stop(workload.token, workers.stop_reason(tx, token, workload))
        for token in self.running.keys() - claimed:
            self._executor.stop(self.running[token].workload.token, "the scheduler has given the attempt up")

    def stop_all(self, reason: str) -> None:
        for attempt in self.running.values():
            if attempt.workload.token not in self._executor.outcomes:
                attempt.stopped_for = attempt.stopped_for or reason
                self._executor.stop(attempt.workload.token, reason)

    def store_logs(self, tx: Connection) -> None:
        for attempt in self.running.values():
            self._store_log(tx, attempt)

    def _store_log(self, tx: Connection, attempt: _Attempt, *, ended: bool = False) -> None:
        with suppress(FileNotFoundError), self._project.log_file(*attempt.workload.log).open("rb") as file:
            start = file.seek(max(attempt.stored, os.fstat(file.fileno()).st_size - REMOTE_LOG_BYTES))
            if (data := file.read(REMOTE_LOG_BYTES)) or (ended and not start):  # an empty log is a log too
                logs.append(tx, attempt.workload.log, attempt.base + start, data)
                attempt.stored = start + len(data)

    def report(self, tx: Connection) -> None:
        for token, attempt in list(self.running.items()):
            workload = attempt.workload
            if not (outcome := self._executor.outcomes.get(workload.token)):
                continue
            self._store_log(tx, attempt, ended=True)
            if attempt.stopped_for and outcome.result == Result.FAILED and not outcome.called_back:
                outcome = replace(outcome, reason=attempt.stopped_for)
            if outcome.result == Result.NOT_STARTED and outcome.reason:
                outcome = self._lack(workload, outcome.reason)
                workers.beat(tx, self._me)  # first, or the task would be sent straight back here
            if workers.report(tx, token, outcome):
                self._note("task_ended", workload, result=outcome.result, reason=outcome.reason)
            else:
                self._note("result_refused", workload, "warning", reason="the scheduler had given the attempt up")
            del self.running[token]
            self._executor.forget(workload.token)
            with suppress(OSError):
                (path := self._project.log_file(*workload.log)).unlink()
                if not any(other.workload.run_id == workload.run_id for other in self.running.values()):
                    path.parent.rmdir()

    def _lack(self, workload: Workload, error: str) -> Outcome:
        file = self._project.dags_folder / workload.path
        reason = f"worker {self._me.name} can't run {workload.path}: {error}"
        if not file.exists():
            reason = f"worker {self._me.name} lacks the DAG file {file}. Deploy the same DAG folder to every worker."
        self._lacking[workload.path] = fingerprint(str(file)), time.monotonic() + _LACK_SECONDS
        self._me.lacks[workload.path] = reason
        return Outcome(Result.NOT_STARTED, reason)

    def review_lacks(self) -> None:
        for path, (seen, until) in list(self._lacking.items()):
            if time.monotonic() > until or fingerprint(str(self._project.dags_folder / path)) != seen:
                del self._lacking[path], self._me.lacks[path]

    def _note(self, event: str, workload: Workload, level: str = "info", **details: object) -> None:
        about = workload.log._asdict() | {"map_index": None if workload.map_index < 0 else workload.map_index} | details
        getattr(self._log, level)(event, **{name: value for name, value in about.items() if value is not None})
