"""The attempts that one worker has claimed: it starts and stops them, and stores their logs and outcomes."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from scheduler.common.codec import decode
from scheduler.common.limits import REMOTE_LOG_BYTES
from scheduler.common.project import Project
from scheduler.common.records import Worker
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.core.model.records import UNMAPPED
from scheduler.executors.local import LocalExecutor
from scheduler.store import logs, workers

_RETRY_FILE_SECONDS = 5  # until a file that didn't load here is tried again


@dataclass
class _Attempt:
    workload: Workload  # with a token of this machine's own
    stored_bytes: int = 0
    stopped_for: str | None = None


class Attempts:
    def __init__(self, project: Project, me: Worker, executor: LocalExecutor, log: Any) -> None:
        self._project = project
        self._me = me
        self._executor = executor
        self._log = log
        self.running: dict[str, _Attempt] = {}
        self._broken_files: dict[str, float] = {}  # when each is tried again

    def follow(self, tx: Connection) -> None:
        """Make what runs here what the database says should. So a claim whose answer was lost still runs, once."""
        claimed = workers.claimed(tx, self._me)
        for token, body in workers.bodies(tx, claimed.keys() - self.running.keys()):
            workload = decode(Workload, body)
            _, stored_log_end = logs.span(tx, workload.log) or (0, 0)
            workload = replace(workload, token=self._executor.new_token(), log_offset=stored_log_end)
            self.running[token] = _Attempt(workload)
            self._executor.start(workload)
            self._log.info("trigger_started" if workload.is_trigger else "task_started", **_log_fields(workload))
        for token in (token for token, stop in claimed.items() if stop and token in self.running):
            workload = self.running[token].workload
            self._executor.stop(workload.token, workers.stop_reason(tx, token, workload))
        for token in self.running.keys() - claimed:
            if self.running[token].workload.is_trigger:
                self._executor.triggers.hand_back()  # It has given this worker up, and they go on elsewhere.
            self._executor.stop(self.running[token].workload.token, "the scheduler has given the attempt up")

    def stop_all(self, reason: str) -> None:
        self._executor.triggers.hand_back()
        for attempt in self.running.values():
            if attempt.workload.token not in self._executor.outcomes:
                attempt.stopped_for = attempt.stopped_for or reason
                self._executor.stop(attempt.workload.token, reason)

    def store_logs(self, tx: Connection) -> None:
        for attempt in self.running.values():
            self._store_log(tx, attempt)

    def _store_log(self, tx: Connection, attempt: _Attempt, *, ended: bool = False) -> None:
        with suppress(FileNotFoundError), self._project.log_file(*attempt.workload.log).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            start = max(attempt.stored_bytes, size - REMOTE_LOG_BYTES)
            file.seek(start)
            data = file.read(REMOTE_LOG_BYTES)
            if data or (ended and start == 0):  # An empty log is stored too.
                logs.append(tx, attempt.workload.log, attempt.workload.log_offset + start, data)
                attempt.stored_bytes = start + len(data)

    def report(self, tx: Connection) -> None:
        """Store the log and the outcome of each attempt that has ended."""
        for token, attempt in list(self.running.items()):
            workload = attempt.workload
            outcome = self._executor.outcomes.get(workload.token)
            if not outcome:
                continue
            self._store_log(tx, attempt, ended=True)
            if attempt.stopped_for and outcome.result == Result.FAILED and not outcome.called_back:
                outcome = replace(outcome, reason=attempt.stopped_for)
            if outcome.result == Result.NOT_STARTED and outcome.reason:
                outcome = self._avoid_file(workload, outcome.reason)
                workers.beat(tx, self._me)  # This comes first, or the task would be sent straight back here.
            if workers.report(tx, token, outcome):
                self._log.info("task_ended", **_log_fields(workload, result=outcome.result, reason=outcome.reason))
            else:
                reason = "the scheduler had given the attempt up"
                self._log.warning("result_refused", **_log_fields(workload, reason=reason))
            del self.running[token]
            self._executor.forget(workload.token)
            self._remove_log_file(workload)

    def _remove_log_file(self, workload: Workload) -> None:
        path = self._project.log_file(*workload.log)
        with suppress(OSError):
            path.unlink()
            if not any(other.workload.run_id == workload.run_id for other in self.running.values()):
                path.parent.rmdir()

    def _avoid_file(self, workload: Workload, error: str) -> Outcome:
        """Have the scheduler send no more of this file's tasks here for a while."""
        reason = f"worker {self._me.name} can't run {workload.path}: {error}"
        self._broken_files[workload.path] = time.monotonic() + _RETRY_FILE_SECONDS
        self._me.lacks[workload.path] = reason
        return Outcome(Result.NOT_STARTED, reason)

    def review_broken_files(self) -> None:
        for path, retry_at in list(self._broken_files.items()):
            if time.monotonic() > retry_at:
                del self._broken_files[path]
                del self._me.lacks[path]


def _log_fields(workload: Workload, **details: object) -> dict[str, object]:
    fields = workload.log._asdict() | details
    if workload.map_index == UNMAPPED:
        del fields["map_index"]
    return {name: value for name, value in fields.items() if value is not None}
